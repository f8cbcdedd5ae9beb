"""The message shown for a view with no stories: why it is empty, and what to do next."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import Label, button
from towpath.model.feeds import Feed
from towpath.model.status import Progress
from towpath.model.stories import View
from towpath.model.translation import _


class EmptyAction(Enum):
    """What the message's button does."""

    CLEAR_SEARCH = auto()
    SEARCH_RIVER = auto()
    SHOW_SEEN = auto()
    GO_TO_RIVER = auto()
    ADD_FEED = auto()
    REFRESH = auto()
    FEED_HEALTH = auto()
    RELOAD = auto()
    MANAGE_RULES = auto()


class EmptyMessage(NamedTuple):
    icon: str
    title: str
    advice: str
    label: str = ""  # of the button
    action: EmptyAction | None = None


def unreadable(cause: str) -> EmptyMessage:
    return EmptyMessage("warning", _("The stories cannot be read"), cause, _("Try again"), EmptyAction.RELOAD)


def explain(view: View, feeds: Sequence[Feed], progress: Progress) -> EmptyMessage:
    """Why `view`, which shows the stories of `feeds`, is empty."""
    if view.query:
        title = _("No stories match")
        if view != View(query=view.query):
            advice = _("Only this view was searched.")
            return EmptyMessage("search", title, advice, _("Search everything"), EmptyAction.SEARCH_RIVER)
        return EmptyMessage(
            "search", title, _("Try fewer words, or other ones."), _("Clear search"), EmptyAction.CLEAR_SEARCH
        )
    if view.starred:
        advice = _("Press S on a story to keep it here, even after you leave its feed.")
        return EmptyMessage(
            "star", _("Nothing starred yet"), advice, _("Go to the river"), EmptyAction.GO_TO_RIVER
        )
    if view.label_id is not None:
        advice = _("Press L on a story to give it this label. A labelled story is kept, like a starred one.")
        return EmptyMessage(
            "label", _("No story has this label"), advice, _("Go to the river"), EmptyAction.GO_TO_RIVER
        )
    if view.muted:
        advice = _("Stories that a mute hides are listed here. To make one, right-click a story.")
        return EmptyMessage(
            "mute", _("Nothing is muted"), advice, _("Manage rules"), EmptyAction.MANAGE_RULES
        )
    if view.favourites and feeds:
        advice = _("New stories from your favourites will wait here until you have seen them.")
        return EmptyMessage(
            "check", _("You have seen everything"), advice, _("Go to the river"), EmptyAction.GO_TO_RIVER
        )
    if view.favourites:
        advice = _("Right-click a feed or a folder and choose Favourite. Its stories will wait for you here.")
        return EmptyMessage(
            "heart", _("No favourites yet"), advice, _("Go to the river"), EmptyAction.GO_TO_RIVER
        )
    if view.river_id and not view.only_unseen:
        advice = _("Stories will appear here when they match this river’s query.")
        return EmptyMessage(
            "search", _("Nothing matches yet"), advice, _("Manage rules"), EmptyAction.MANAGE_RULES
        )
    if (
        view.feed_id is None
        and view.folder_id is None
        and view.folds
        and all(feed.effective.apart for feed in feeds)
    ):
        advice = _("Choose one in the sidebar to read it, or right-click it to let it back in.")
        return EmptyMessage("river", _("Every feed is kept out of the main river"), advice)
    if not feeds:
        advice = _("Drag feeds onto it in the sidebar, or add a new one.")
        return EmptyMessage(
            "folder", _("This folder is empty"), advice, _("Add a feed"), EmptyAction.ADD_FEED
        )
    if view.only_unseen and any(feed.fetched_at for feed in feeds):
        advice = _("New stories will appear here as they arrive.")
        return EmptyMessage(
            "check", _("You have seen everything"), advice, _("Show all stories"), EmptyAction.SHOW_SEEN
        )
    if progress.offline:
        advice = _("Stories will arrive by themselves when the connection is back.")
        return EmptyMessage("offline", _("You are offline"), advice, _("Try now"), EmptyAction.REFRESH)
    if progress.busy and any(feed.checked_at is None for feed in feeds):
        return EmptyMessage("river", _("Fetching stories…"), _("They will appear here as they arrive."))
    if all(feed.error for feed in feeds):
        title = _("This feed cannot be read") if len(feeds) == 1 else _("These feeds cannot be read")
        return EmptyMessage(
            "warning", title, feeds[0].error or "", _("See what can be done"), EmptyAction.FEED_HEALTH
        )
    advice = _("They will appear here as soon as they are published.")
    return EmptyMessage("river", _("No stories yet"), advice, _("Check now"), EmptyAction.REFRESH)


class EmptyRiver(QWidget):
    action_chosen = Signal(EmptyAction)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.notice = EmptyMessage("river", "", "")
        self._theme = theme
        self._icon = QLabel()
        self._title = Label(size=18, weight=SEMIBOLD, wrap=True)
        self._advice = Label(tone="muted", wrap=True)
        self.action = button("", lambda: self.action_chosen.emit(self.notice.action))
        middle = QWidget()
        middle.setMaximumWidth(420)
        column = QVBoxLayout(middle)
        column.setSpacing(8)
        column.addStretch(4)
        for label in (self._icon, self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(8)
        column.addWidget(self.action, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch(5)
        QHBoxLayout(self).addWidget(middle)
        theme.changed.connect(self._draw_icon)

    def show_notice(self, notice: EmptyMessage) -> None:
        if notice != self.notice:
            self.notice = notice
            self._title.setText(notice.title)
            self._advice.setText(notice.advice)
            self.action.setText(notice.label)
            self.action.setVisible(notice.action is not None)
            self._draw_icon()

    def _draw_icon(self) -> None:
        colour = self._theme.colours.outline
        self._icon.setPixmap(icon_pixmap(self.notice.icon, colour, 40, self.devicePixelRatioF()))
