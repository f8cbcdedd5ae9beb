"""Every command, with its place in the menus and its keys."""

from collections.abc import Callable
from functools import partial
from gettext import gettext as _
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QWidget

from towpath.gui.dialogs import show
from towpath.gui.view_names import FAVOURITES, MUTED, RIVER, STARRED
from towpath.model.feeds import Feed, Folder
from towpath.model.stories import View

if TYPE_CHECKING:
    from towpath.gui.window.main_window import MainWindow

Key = str | QKeySequence.StandardKey
Standard = QKeySequence.StandardKey
KEYPAD_ENTER = QKeySequence(Qt.Key.Key_Enter)


class Menus(QObject):
    def __init__(self, window: "MainWindow", menus: dict[str, QMenu]) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}
        self._menus = list(menus.values())
        self._window = window
        self._context = window.context
        self._file(menus["file"])
        self._edit(menus["edit"])
        self._view(menus["view"])
        self._go(menus["go"])
        self._story(menus["story"])
        self._feeds(menus["feeds"])
        self._help(menus["help"])
        self._context.preferences_changed.connect(self.update)
        window.view_shown.connect(self.update)
        window.panes.arranged.connect(self.update)
        window.catalogue.changed.connect(self.update)
        window.river.filled.connect(self.update)
        window.sidebar.feeds.itemSelectionChanged.connect(self.update)
        window.toast.undoable.connect(self.actions["undo"].setEnabled)
        for signal, name in (
            (window.sidebar.status.health_wanted, "health"),
            (window.header.sidebar_button.clicked, "sidebar"),
            (window.header.refresh.clicked, "refresh"),
            (window.header.add.clicked, "add"),
        ):
            signal.connect(self.actions[name].trigger)
        window.river.cards.menu_wanted.connect(self._pop_up_for_story)
        window.sidebar.menu_wanted.connect(self._pop_up_for_feeds)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)
        self.update()

    def update(self) -> None:
        window, actions, preferences = self._window, self.actions, self._context.preferences
        actions["only_unseen"].setChecked(window.only_unseen)
        actions["sidebar"].setChecked(not window.sidebar.isHidden())
        actions["compact"].setChecked(preferences.compact)
        actions["counts"].setChecked(preferences.show_counts)
        actions[preferences.theme].setChecked(True)
        of_a_story = ("open", "browser", "full_text", "star", "seen", "share")
        for name in (*of_a_story, "next", "previous", "date", "all_seen"):
            actions[name].setEnabled(bool(window.river.cards.stories or window.reading.story))
        subjects, saved = self._subjects(), window.taming.saved_river() is not None
        feeds = [each for each in subjects if isinstance(each, Feed)]
        actions["favourite"].setChecked(window.taming.is_favourite(subjects))
        actions["apart"].setChecked(bool(feeds) and all(feed.apart for feed in feeds))
        actions["apart"].setEnabled(bool(feeds) and feeds == subjects)
        for name in ("edit_saved", "delete_saved"):
            actions[name].setEnabled(saved)
        one = subjects[0] if len(subjects) == 1 else None
        actions["rename"].setEnabled(one is not None or saved)
        actions["settings"].setEnabled(isinstance(one, Feed))
        actions["list"].setEnabled(isinstance(one, Folder) and one.follows is not None)
        actions["site"].setEnabled(isinstance(one, Feed) and one.site_url is not None)
        actions["older"].setEnabled(isinstance(one, Feed) and one.has_older)
        for name in ("check", "favourite", "move", "remove"):
            actions[name].setEnabled(bool(subjects))
        folder = any(isinstance(each, Folder) for each in subjects)
        actions["remove"].setText(_("Delete and &unsubscribe") if folder else _("&Unsubscribe"))

    def key_rows(self) -> list[tuple[str, str, str]]:
        """(menu, keys, command), for the list of keys. Those for reading come first."""
        native = QKeySequence.SequenceFormat.NativeText
        reading = {self.actions["next"], self.actions["open"]}
        return [
            (
                menu.title(),
                ", ".join(keys.toString(native) for keys in action.shortcuts() if keys != KEYPAD_ENTER),
                action.iconText().rstrip("…"),
            )
            for menu in sorted(self._menus, key=lambda menu: reading.isdisjoint(menu.actions()))
            for action in menu.actions()
            if action.shortcuts()
        ]

    def _add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        do: Callable[[], object],
        *keys: Key,
        within: QWidget | None = None,
    ) -> QAction:
        """Its keys work anywhere in the window, or only `within` one widget."""
        action = self.actions[name] = QAction(text, self)
        action.setMenuRole(QAction.MenuRole.NoRole)
        sequences: list[QKeySequence] = []
        for key in keys:
            found = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)[:1]
            sequences += [each for each in found if each not in sequences]
        action.setShortcuts(sequences)
        action.triggered.connect(lambda: do())
        menu.addAction(action)
        if within:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            within.addAction(action)
        return action

    def _add_switch(
        self, menu: QMenu, name: str, text: str, do: Callable[[bool], object], *keys: Key
    ) -> QAction:
        action = self._add(menu, name, text, lambda: do(self.actions[name].isChecked()), *keys)
        action.setCheckable(True)
        return action

    def _prefer(self, **changed: object) -> None:
        self._context.save(self._context.library.settings.change(**changed))

    def _file(self, menu: QMenu) -> None:
        context, window = self._context, self._window
        self._add(menu, "add", _("&Add a feed…"), window.add_feed, "Ctrl+N", "A")
        self._add(menu, "folder", _("New &folder…"), window.sidebar.organiser.new_folder, "Ctrl+Shift+N")
        menu.addSeparator()
        self._add(menu, "import", _("&Import OPML…"), lambda: show.import_opml(context, window), "Ctrl+O")
        self._add(menu, "export", _("&Export OPML…"), lambda: show.export_opml(context, window))
        starred, export = (
            menu.addMenu(_("Export &starred stories")),
            partial(show.export_starred, context, window),
        )
        self._add(starred, "bookmarks", _("As &bookmarks…"), lambda: export(as_json=False))
        self._add(starred, "json", _("As &JSON…"), lambda: export(as_json=True))
        menu.addSeparator()
        self._add(menu, "backup", _("&Back up…"), lambda: show.back_up(context, window))
        self._add(menu, "restore", _("&Restore from a backup…"), lambda: show.restore(context, window))
        menu.addSeparator()
        self._add(menu, "close", _("&Close window"), window.close, "Ctrl+W")
        leave = self._add(menu, "quit", _("&Quit"), window.quit_wanted.emit, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        context, window = self._context, self._window
        self._add(menu, "undo", _("&Undo"), window.toast.undo, Standard.Undo).setEnabled(False)
        menu.addSeparator()
        self._add(menu, "search", _("&Search"), window.focus_search, "/", Standard.Find)
        self._add(menu, "filter", _("&Filter feeds"), window.focus_filter, "Ctrl+Shift+F")
        menu.addSeparator()
        taming = window.taming
        self._add(menu, "rules", _("&Rules…"), window.manage_rules)
        self._add(menu, "edit_saved", _("&Edit saved river…"), taming.edit_saved_river)
        self._add(menu, "delete_saved", _("&Delete saved river"), taming.delete_saved_river)
        deleting = QShortcut(QKeySequence("Del"), window.sidebar.saved)
        deleting.setContext(Qt.ShortcutContext.WidgetShortcut)
        deleting.setAutoRepeat(False)
        deleting.activated.connect(taming.delete_saved_river)
        self._add(menu, "reindex", _("Re&build search index"), taming.rebuild_index)
        menu.addSeparator()
        self._add(
            menu, "preferences", _("&Preferences…"), lambda: show.preferences(context, window), "Ctrl+,"
        ).setMenuRole(QAction.MenuRole.PreferencesRole)

    def _view(self, menu: QMenu) -> None:
        window, resize = self._window, self._window.reading.change_text_size
        self._add_switch(menu, "only_unseen", _("Only &unseen"), window.show_only_unseen, "U")
        self._add_switch(menu, "sidebar", _("&Sidebar"), window.show_sidebar, "F9")
        self._add_switch(menu, "compact", _("&Compact cards"), lambda on: self._prefer(compact=on))
        self._add_switch(menu, "counts", _("Unseen cou&nts"), lambda on: self._prefer(show_counts=on))
        themes, group = menu.addMenu(_("&Theme")), QActionGroup(self)
        for name, text in (("system", _("As the &system")), ("light", _("&Light")), ("dark", _("&Dark"))):
            group.addAction(self._add(themes, name, text, partial(self._prefer, theme=name))).setCheckable(
                True
            )
        menu.addSeparator()
        self._add(menu, "larger", _("&Larger article text"), lambda: resize(1), "Ctrl++", "Ctrl+=")
        self._add(menu, "smaller", _("S&maller article text"), lambda: resize(-1), "Ctrl+-")
        self._add(menu, "usual", _("Usual &article text"), lambda: resize(0), "Ctrl+0")

    def _go(self, menu: QMenu) -> None:
        window, reading = self._window, self._window.reading
        self._add(menu, "next", _("&Next story"), lambda: reading.step(1), "J")
        self._add(menu, "previous", _("&Previous story"), lambda: reading.step(-1), "K")
        self._add(menu, "on", _("Read &on"), reading.read_on, "Space")
        self._add(menu, "back", _("&Back"), window.go_back, "Esc")
        menu.addSeparator()
        self._add(menu, "top", _("Ne&west stories"), window.river.go_to_top, "T")
        self._add(menu, "date", _("Go to &date…"), window.go_to_date, "D")
        menu.addSeparator()
        self._add(menu, "river", _("&River"), lambda: window.go_to(RIVER), "Ctrl+1")
        self._add(menu, "favourites", _("&Favourites"), lambda: window.go_to(FAVOURITES), "Ctrl+2")
        self._add(menu, "starred", _("&Starred"), lambda: window.go_to(STARRED), "Ctrl+3")
        self._add(menu, "muted", _("&Muted"), lambda: window.go_to(MUTED))

    def _story(self, menu: QMenu) -> None:
        window, reading = self._window, self._window.reading
        self._add(menu, "open", _("&Open"), reading.open, "Return", "Enter", within=window.river.cards)
        self._add(menu, "browser", _("Open in &browser"), reading.open_in_browser, "O", "V")
        self._add(menu, "full_text", _("&Full text"), reading.switch_text, "F").setAutoRepeat(False)
        self._add(menu, "share", _("S&hare…"), self._pop_up_sharing, "Shift+S")
        self._add(menu, "fold", _("Op&en or close the fold"), window.taming.toggle_fold, "E").setAutoRepeat(
            False
        )
        menu.addSeparator()
        self._add(menu, "star", _("&Star or unstar"), reading.toggle_star, "S").setAutoRepeat(False)
        self._add(menu, "seen", _("&Mark seen or unseen"), reading.toggle_seen, "M").setAutoRepeat(False)
        selection = window.sidebar.selection
        self._add(
            menu, "all_seen", _("Mark &all seen"), lambda: reading.mark_all_seen(selection()), "Shift+A"
        )

    def _feeds(self, menu: QMenu) -> None:
        context, window = self._context, self._window
        organiser, selection, tree = window.sidebar.organiser, window.sidebar.selection, window.sidebar.feeds
        self._add(menu, "refresh", _("&Refresh"), window.refresh, "R", Standard.Refresh).setAutoRepeat(False)
        self._add(menu, "health", _("Feed &health…"), lambda: show.feed_health(context, window))
        menu.addSeparator()
        self._add(menu, "check", _("&Check now"), lambda: window.refresh(selection()))
        self._add(menu, "older", _("Load &older stories"), window.river.footer.load_older)
        self._add(menu, "site", _("Open &website"), lambda: context.open_url(self._feed().site_url or ""))
        self._add_switch(
            menu, "favourite", _("&Favourite"), lambda on: organiser.set_favourite(self._subjects(), on)
        )
        self._add_switch(
            menu,
            "apart",
            _("&Keep out of the main river"),
            lambda on: organiser.set_apart([each for each in self._subjects() if isinstance(each, Feed)], on),
        )
        self._add(menu, "rename", _("Re&name…"), lambda: organiser.rename(selection()[0]), "F2")
        moving = menu.addMenu(_("&Move to"))
        moving.aboutToShow.connect(lambda: organiser.fill_move_menu(moving, selection()))
        self.actions["move"] = moving.menuAction()
        self._add(
            menu,
            "settings",
            _("Feed &settings…"),
            lambda: show.feed_settings(context, window, self._feed()),
        )
        self._add(menu, "list", _("Reading &list…"), self._show_reading_list)
        menu.addSeparator()
        self._add(
            menu, "remove", _("&Unsubscribe"), lambda: organiser.remove(selection()), "Del", within=tree
        ).setAutoRepeat(False)

    def _help(self, menu: QMenu) -> None:
        context, window = self._context, self._window
        self._add(
            menu,
            "keys",
            _("&Keyboard shortcuts"),
            lambda: show.show_keys(context, window, self.key_rows()),
            "?",
        )
        self._add(menu, "tips", _("&Search tips"), lambda: show.search_tips(context, window))
        about = self._add(menu, "about", _("&About Towpath"), lambda: show.about(context, window))
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _subjects(self) -> list[Feed | Folder]:
        window = self._window
        return [each for view in window.sidebar.selection() if (each := window.catalogue.subject(view))]

    def _feed(self) -> Feed:
        feed = self._window.catalogue.subject(self._window.sidebar.selection()[0])
        assert isinstance(feed, Feed)
        return feed

    def _show_reading_list(self) -> None:
        folder = self._window.catalogue.subject(self._window.sidebar.selection()[0])
        assert isinstance(folder, Folder)
        show.reading_list(self._context, self._window, folder)

    def _focus_moved(self, _old: QWidget | None, new: QWidget | None) -> None:
        # Space belongs to a button that has the focus.
        self.actions["on"].setEnabled(not isinstance(new, QAbstractButton))

    def _context_menu(self, *groups: str) -> QMenu:
        self.update()
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in groups:
            menu.addSeparator()
            menu.addActions([self.actions[name] for name in group.split() if self.actions[name].isEnabled()])
        return menu

    def _add_reworded(self, menu: QMenu, name: str, text: str) -> None:
        keys = self.actions[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        menu.addAction(f"{text}\t{keys}", self.actions[name].trigger)

    def _pop_up_for_story(self, point: QPoint) -> None:
        window, story = self._window, self._window.river.cards.current
        menu = self._context_menu("open full_text browser")
        if story:
            menu.addSeparator()
            self._add_reworded(menu, "star", _("Un&star") if story.starred else _("&Star"))
            self._add_reworded(menu, "seen", _("&Mark as unseen") if story.seen else _("&Mark as seen"))
        if sharing := window.reading.share_menu(menu):
            sharing.setTitle(_("S&hare"))
            menu.addSeparator()
            menu.addMenu(sharing)
        if story and story.feed_id in window.catalogue.feeds and story.feed_id != window.river.view.feed_id:
            menu.addAction(_("Go to its &feed"), lambda: window.show_view(View(feed_id=story.feed_id)))
        if story:
            window.taming.fill_story_menu(menu, story)
        menu.popup(point)

    def _pop_up_for_feeds(self, point: QPoint) -> None:
        window = self._window
        menu = self._context_menu(
            "all_seen check site",
            "favourite apart",
            "rename edit_saved move settings list",
            "remove delete_saved",
            "add folder",
        )
        if window.river.view.muted:
            menu.addAction(self.actions["rules"])
        if isinstance(folder := window.catalogue.subject(window.sidebar.selection()[0]), Folder):
            menu.addAction(_("New folder &inside…"), lambda: window.sidebar.organiser.new_folder(folder))
        menu.popup(point)

    def _pop_up_sharing(self) -> None:
        if menu := self._window.reading.share_menu(self._window):
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self._place_for_sharing(menu))

    def _place_for_sharing(self, menu: QMenu) -> QPoint:
        """Under the open story's button, or else on the card."""
        reading, cards = self._window.reading, self._window.river.cards
        if reading.article and reading.story and reading.at_hand() is reading.story:
            under = reading.article.top_row.share
            return under.mapToGlobal(under.rect().bottomRight()) - QPoint(menu.sizeHint().width(), 0)
        return cards.viewport().mapToGlobal(cards.card_rect(cards.currentIndex().row()).center())
