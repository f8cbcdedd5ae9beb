"""Which view is shown, and which pane has the focus."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.context import Context
from towpath.gui.dialogs.go_to_date import DateDialog
from towpath.gui.river.header import Header
from towpath.gui.river.pane import RiverPane
from towpath.gui.sidebar.sidebar import Sidebar
from towpath.gui.view_names import ONLY_UNSEEN, RIVER, VIEW, filtered, key_of, view_of
from towpath.gui.widgets.panes import Panes
from towpath.model.stories import View


class ViewChoice(NamedTuple):
    """What the user has chosen in the sidebar, the search box and the View menu."""

    base: View
    query: str
    only_unseen: bool


class Navigation(QObject):
    leaving = Signal()  # another view is about to be shown
    view_shown = Signal()

    def __init__(
        self,
        context: Context,
        panes: Panes,
        sidebar: Sidebar,
        header: Header,
        river: RiverPane,
        stories: StoryActions,
    ) -> None:
        super().__init__(panes)
        self._context = context
        self._settings = context.library.settings
        self._panes = panes
        self._sidebar = sidebar
        self._header = header
        self._river = river
        self._stories = stories
        self._only_unseen: bool = self._settings.remembered(ONLY_UNSEEN, False)
        self.base_view = view_of(self._settings.remembered(VIEW, ""))  # without search and "Only unseen"
        self.choice = ViewChoice(self.base_view, "", self._only_unseen)  # as the river shows it
        self._typing = False  # whether the search on show is still being typed
        header.search.editingFinished.connect(self._finish_typing)
        sidebar.view_chosen.connect(self.show_view)
        sidebar.river_wanted.connect(self.focus_river)
        sidebar.clicked_one.connect(lambda: self.focus_river() if panes.crowded else None)
        header.searched.connect(self.update)
        header.search.returnPressed.connect(self.focus_river)
        header.only_unseen.clicked.connect(lambda: self.set_only_unseen(False))

    def selection(self) -> list[View]:
        return self._sidebar.selection()

    def only_unseen(self) -> bool:
        return self._only_unseen

    def sidebar_shown(self) -> bool:
        return not self._sidebar.isHidden()

    def update(self) -> None:
        """Show the base view, narrowed by the search box and "Only unseen"."""
        before = self.choice
        choice = ViewChoice(self.base_view, self._header.search.text().lstrip(), self._only_unseen)
        view = filtered(*choice)
        if view != filtered(*before):
            if not (self._typing and choice.query and choice.base == before.base):
                self.leaving.emit()
            self._typing = bool(choice.query) and self._header.search.hasFocus()
        self.choice = choice
        if key_of(view) != key_of(self._river.view):
            self._stories.close()
        self._river.show_view(view)
        self._sidebar.show_view(view)
        self._header.only_unseen.setVisible(view.only_unseen)
        self.view_shown.emit()

    def show_view(self, view: View) -> None:
        self.base_view = view
        self._header.search.clear()
        self._context.save(self._settings.remember(VIEW, key_of(view)))
        self.update()

    def restore(self, choice: ViewChoice) -> None:
        self.base_view, query, self._only_unseen = choice
        self._header.search.setText(query)
        self._context.save(self._settings.remember(VIEW, key_of(self.base_view)))
        self._context.save(self._settings.remember(ONLY_UNSEEN, self._only_unseen))
        self.focus_river()
        self._finish_typing()

    def go_to(self, view: View) -> None:
        """Show `view` and focus the river, so that the reading keys work at once."""
        self.show_view(view)
        self.focus_river()

    def go_to_date(self) -> None:
        DateDialog(self._context, self._panes.window(), self._river.go_to_day).present()

    def close_or_clear(self) -> None:
        search, filter_box = self._header.search, self._sidebar.filter
        article = self._stories.article
        if article and not (search.hasFocus() or filter_box.hasFocus()) and article.step_back():
            return
        if filter_box.hasFocus():
            filter_box.clear()
        elif self._stories.story and not search.hasFocus():
            self._stories.close()
        else:
            search.clear()
        self.focus_river()

    def search_everything(self) -> None:
        self.base_view = RIVER
        self.update()

    def clear_search(self) -> None:
        self._header.search.clear()
        self.focus_river()

    def set_only_unseen(self, only: bool) -> None:
        self._only_unseen = only
        self._context.save(self._settings.remember(ONLY_UNSEEN, only))
        self.update()

    def show_sidebar(self, shown: bool) -> None:
        self._panes.show_sidebar(shown)
        if shown:
            self._sidebar.focus_views()
        elif not self._stories.story:
            self._river.setFocus()

    def focus_river(self) -> None:
        self.update()
        self._panes.dismiss_sidebar()
        self._river.setFocus()

    def focus_search(self) -> None:
        if not self._header.isVisible():
            self._panes.dismiss_sidebar()
            self._stories.close()
        self._header.search.setFocus()
        self._header.search.selectAll()

    def find(self) -> None:
        """Find in the open article or, if none is open, search the river."""
        if self._stories.story and self._stories.article:
            self._stories.article.find_bar.present()
        else:
            self.focus_search()

    def find_again(self, direction: int) -> None:
        if self._stories.story and self._stories.article:
            self._stories.article.find_bar.step(direction)

    def focus_filter(self) -> None:
        self._panes.show_sidebar(True)
        self._sidebar.focus_filter()

    def _finish_typing(self) -> None:
        self._typing = False
