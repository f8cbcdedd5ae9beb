"""The icon in the tray, and its menu."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from towpath.formats.text import shorten
from towpath.gui.actions.refresh import refresh
from towpath.gui.context import Context
from towpath.gui.desktop.notification_text import Message, headline
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.icons import icon_pixmap
from towpath.gui.widgets.basic import no_mnemonic
from towpath.model.status import Change
from towpath.model.stories import Story, View
from towpath.model.translation import _

HEADLINES = 5
SEARCHED_FOR_NEWS = 30  # more than the headlines, as a new subscription's stories may be above the news
SIZES = (16, 20, 22, 24, 32, 44, 48, 64)


class Tray(QSystemTrayIcon):
    """The tray icon, which has a dot while there are stories that came after the window was last in front."""

    show_wanted = Signal()
    quit_wanted = Signal()
    story_chosen = Signal(Story)

    def __init__(self, context: Context, parent: QObject, in_front: Callable[[], bool]) -> None:
        super().__init__(parent)
        self.has_news = False
        self.menu = QMenu()
        self._context = context
        self._in_front = in_front
        self._stories: list[Story] = []
        self._message: Message | None = None
        self._fill_menu()
        self.setContextMenu(self.menu)
        self._show_state()
        self.activated.connect(self._activated)
        self.messageClicked.connect(lambda: self._message and self._message.clicked())
        self.destroyed.connect(self.menu.deleteLater)
        context.preferences_changed.connect(self._show_state)
        changes = (Change.STORIES, Change.SEEN, Change.STARS, Change.RULES)
        self.reloader = Reloader(context, self, self._load, *changes, rest=0.5)
        self.reloader.request()

    def show_message(self, message: Message) -> None:
        self._message = message
        self.showMessage(message.title, message.body, tray_icon(dot=False))

    def _fill_menu(self) -> None:
        context, menu = self._context, self.menu
        self._headlines = [menu.addAction("", partial(self._choose, row)) for row in range(HEADLINES)]
        for action in self._headlines:
            action.setVisible(False)
        menu.addSeparator()
        menu.addAction(_("&Show Towpath"), lambda: self.show_wanted.emit())
        menu.addAction(_("&Refresh"), lambda: context.run(refresh(context)))
        self._pause = menu.addAction(_("&Pause notifications"))
        self._pause.setCheckable(True)
        self._pause.triggered.connect(self._pause_chosen)
        menu.addSeparator()
        menu.addAction(_("&Quit"), lambda: self.quit_wanted.emit())

    def _pause_chosen(self, paused: bool) -> None:
        self._context.save(self._context.library.settings.change(notifications_paused=paused))

    def _choose(self, row: int) -> None:
        self.story_chosen.emit(self._stories[row])

    def _activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS that click opens the menu.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.show_wanted.emit()

    async def _load(self) -> None:
        library, in_front = self._context.library, self._in_front()
        looked = library.settings.remembered("looked-up-to", 0)
        if in_front and looked != (last := await library.stories.last_stored()):
            looked = last
            self._context.save(library.settings.remember("looked-up-to", last))
        latest = await library.stories.older(View(), limit=SEARCHED_FOR_NEWS)
        self._show_headlines(latest[:HEADLINES])
        has_news = not in_front and any(s.id > looked and not (s.seen or s.history) for s in latest)
        if has_news != self.has_news:
            self.has_news = has_news
            self._show_state()

    def _show_headlines(self, stories: list[Story]) -> None:
        self._stories = stories
        for action, story in zip(self._headlines, stories, strict=False):
            line = _("{feed}: {title}").format(feed=shorten(story.feed_title, 24), title=headline(story, 56))
            action.setText(no_mnemonic(line))
        for row, action in enumerate(self._headlines):
            action.setVisible(row < len(stories))

    def _show_state(self) -> None:
        paused = self._context.preferences.notifications_paused
        self._pause.setChecked(paused)
        self.setIcon(tray_icon(dot=self.has_news))
        lines = [_("Towpath: new stories") if self.has_news else "Towpath"]
        self.setToolTip("\n".join([*lines, _("Notifications are paused")] if paused else lines))


def tray_icon(*, dot: bool) -> QIcon:
    """The icon in colour. The dot has a white ring, because the colour of the panel cannot be known."""
    icon = QIcon()
    for size in SIZES:
        pixmap = icon_pixmap("towpath", "", size)
        if dot:
            diameter, ring = size // 2, max(1, round(size / 20))
            whole = QRectF(size - diameter, 0, diameter, diameter)
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor("white"))
                painter.drawEllipse(whole)
                painter.setBrush(QColor("#f0521e"))
                painter.drawEllipse(whole.adjusted(ring, ring, -ring, -ring))
        icon.addPixmap(pixmap)
    return icon
