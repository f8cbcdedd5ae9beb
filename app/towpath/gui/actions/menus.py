"""The menus' contents: every command, with its label, its keys and the conditions on it.

To add a command, write a method in one of the action classes and one `add` line here.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QWidget

from towpath.gui.actions.bulk_marking import BulkMarking
from towpath.gui.actions.command_registry import Commands
from towpath.gui.actions.feed_actions import FeedActions
from towpath.gui.actions.history import History
from towpath.gui.actions.label_actions import LabelActions
from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.next_unseen import NextUnseen
from towpath.gui.actions.rule_actions import RuleActions
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.context import Context
from towpath.gui.dialogs.backups import choose_and_back_up, choose_and_restore
from towpath.gui.dialogs.file_choosers import export_kept, export_markdown, export_opml
from towpath.gui.dialogs.help.about import AboutDialog
from towpath.gui.dialogs.help.search_tips import SearchTipsDialog
from towpath.gui.dialogs.help.shortcuts import show_shortcuts
from towpath.gui.dialogs.imports.import_dialog import start_import
from towpath.gui.dialogs.preferences.dialog import show_preferences
from towpath.gui.dialogs.sync_review import review_sync
from towpath.gui.river.layouts.choice import LayoutKind
from towpath.gui.river.pane import RiverPane
from towpath.gui.river.story_list import StoryList
from towpath.gui.view_names import FAVOURITES, MUTED, RIVER, STARRED
from towpath.gui.widgets.toast import Toast
from towpath.model.status import SyncState
from towpath.model.translation import _

Standard = QKeySequence.StandardKey
Role = QAction.MenuRole


def add_file_menu(
    commands: Commands, context: Context, parent: QWidget, feeds: FeedActions, quit_app: Callable[[], None]
) -> None:
    menu = commands.menus["file"]
    add = partial(commands.add, menu)
    add("add", _("&Add a feed…"), feeds.add_feed, "Ctrl+N", "A")
    add("folder", _("New &folder…"), feeds.new_folder, "Ctrl+Shift+N")
    menu.addSeparator()
    add("import", _("&Import…"), lambda: start_import(context, parent), "Ctrl+O")
    add("export", _("&Export OPML…"), lambda: export_opml(context, parent))
    kept = menu.addMenu(_("Export &kept stories"))
    export = partial(export_kept, context, parent)
    commands.add(kept, "bookmarks", _("As &bookmarks…"), lambda: export(as_json=False))
    commands.add(kept, "json", _("As &JSON…"), lambda: export(as_json=True))
    commands.add(kept, "markdown", _("As &Markdown files…"), lambda: export_markdown(context, parent))
    menu.addSeparator()
    sync = add("sync", _("S&ync…"), lambda: context.run(_show_sync(context, parent), parent))
    context.sync_wanted.connect(sync.trigger)
    add("backup", _("&Back up…"), lambda: choose_and_back_up(context, parent))
    add("restore", _("&Restore from a backup…"), lambda: choose_and_restore(context, parent))
    menu.addSeparator()
    add("close", _("&Close window"), parent.close, "Ctrl+W")
    add("quit", _("&Quit"), quit_app, "Ctrl+Q").setMenuRole(Role.QuitRole)


def add_edit_menu(
    commands: Commands,
    context: Context,
    parent: QWidget,
    navigation: Navigation,
    rules: RuleActions,
    labels: LabelActions,
    toast: Toast,
) -> None:
    menu = commands.menus["edit"]
    add = partial(commands.add, menu)
    add("undo", _("&Undo"), toast.undo, Standard.Undo, enabled=toast.can_undo)
    menu.addSeparator()
    add("search", _("&Search"), navigation.focus_search, "/")
    add("find", _("Find in &article"), navigation.find, Standard.Find)
    add("find_next", _("Find &next"), lambda: navigation.find_again(1), Standard.FindNext)
    add("find_previous", _("Find pre&vious"), lambda: navigation.find_again(-1), Standard.FindPrevious)
    add("filter", _("&Filter feeds"), navigation.focus_filter, "Ctrl+Shift+F")
    menu.addSeparator()
    add("rules", _("&Rules…"), rules.manage)
    add("edit_saved", _("&Edit saved river…"), rules.edit_saved_river, enabled=rules.saved_river)
    add("delete_saved", _("&Delete saved river"), rules.delete_saved_river, enabled=rules.saved_river)
    add("delete_label", _("Delete &label"), labels.delete, enabled=labels.selected)
    add("reindex", _("Re&build search index"), lambda: context.run(_rebuild_index(context)))
    menu.addSeparator()
    preferences = add("preferences", _("&Preferences…"), lambda: show_preferences(context, parent), "Ctrl+,")
    preferences.setMenuRole(Role.PreferencesRole)


def add_layouts_to_view_menu(commands: Commands, river: RiverPane) -> None:
    def add_layout(kind: LayoutKind, text: str, key: str) -> None:
        choose = partial(river.choose_layout, kind)
        group.addAction(
            commands.add(menu, kind, text, choose, key, checked=lambda: river.layout_kind is kind)
        )

    menu, group = commands.menus["view"], QActionGroup(commands)
    add_layout(LayoutKind.HEADLINES, _("&Headlines"), "1")
    add_layout(LayoutKind.CARDS, _("Ca&rds"), "2")
    add_layout(LayoutKind.WHOLE, _("&Whole stories"), "3")
    menu.addSeparator()
    commands.add_switch(
        menu,
        "oldest_first",
        _("&Oldest first"),
        river.set_oldest_first,
        checked=lambda: river.view.oldest_first,
        enabled=lambda: not river.view.query,
    )


def add_view_menu(
    commands: Commands, context: Context, navigation: Navigation, stories: StoryActions
) -> None:
    def prefer(name: str, value: object) -> None:
        context.save(context.library.settings.change(**{name: value}))

    def add_preference(name: str, text: str) -> None:
        switch(name, text, partial(prefer, name), checked=lambda: getattr(context.preferences, name))

    def add_theme(name: str, text: str) -> None:
        choose = partial(prefer, "theme", name)
        group.addAction(
            commands.add(themes, name, text, choose, checked=lambda: context.preferences.theme == name)
        )

    menu = commands.menus["view"]
    add, switch = partial(commands.add, menu), partial(commands.add_switch, menu)
    switch("unseen", _("Only &unseen"), navigation.set_only_unseen, "U", checked=navigation.only_unseen)
    switch("sidebar", _("&Sidebar"), navigation.show_sidebar, "F9", checked=navigation.sidebar_shown)
    add_preference("compact", _("&Compact cards"))
    add_preference("show_counts", _("Unseen cou&nts"))
    add_preference("show_header_count", _("Count in the h&eader"))
    add_preference("scrolling_marks_seen", _("Scrollin&g counts as seeing"))
    themes, group = menu.addMenu(_("&Theme")), QActionGroup(commands)
    add_theme("system", _("As the &system"))
    add_theme("light", _("&Light"))
    add_theme("dark", _("&Dark"))
    menu.addSeparator()
    add("larger", _("&Larger article text"), lambda: stories.change_text_size(1), "Ctrl++", "Ctrl+=")
    add("smaller", _("S&maller article text"), lambda: stories.change_text_size(-1), "Ctrl+-")
    add("usual", _("Usual &article text"), lambda: stories.change_text_size(0), "Ctrl+0")


def add_go_menu(
    commands: Commands,
    navigation: Navigation,
    history: History,
    stories: StoryActions,
    unseen: NextUnseen,
    river: RiverPane,
) -> None:
    menu = commands.menus["go"]
    add = partial(commands.add, menu)
    add("next", _("&Next story"), lambda: stories.step(1), "J", enabled=stories.has_stories)
    add("previous", _("&Previous story"), lambda: stories.step(-1), "K", enabled=stories.has_stories)
    add("next_unseen", _("Next &unseen story"), unseen.open, "N", repeats=False)
    add("read_on", _("Read &on"), unseen.read_on, "Space")
    add("back", _("&Close the story or search"), navigation.close_or_clear, "Esc")
    menu.addSeparator()
    add("jump_back", _("&Back"), history.go_back, "Alt+Left", Standard.Back, enabled=history.can_go_back)
    add(
        "jump_forward",
        _("Forw&ard"),
        history.go_forward,
        "Alt+Right",
        Standard.Forward,
        enabled=history.can_go_forward,
    )
    add("top", _("Ne&west stories"), river.go_to_newest, "T")
    add("date", _("Go to &date…"), navigation.go_to_date, "D", enabled=stories.has_stories)
    menu.addSeparator()
    add("river", _("&River"), lambda: navigation.go_to(RIVER), "Ctrl+1")
    add("favourites", _("&Favourites"), lambda: navigation.go_to(FAVOURITES), "Ctrl+2")
    add("starred", _("&Starred"), lambda: navigation.go_to(STARRED), "Ctrl+3")
    add("muted", _("&Muted"), lambda: navigation.go_to(MUTED))


def add_story_menu(commands: Commands, stories: StoryActions, marking: BulkMarking, cards: StoryList) -> None:
    menu = commands.menus["story"]
    add = partial(commands.add, menu, enabled=stories.has_stories)
    add("open", _("&Open"), stories.open, "Return", "Enter", within=cards)
    add("browser", _("Open in &browser"), stories.open_in_browser, "O", "V")
    add("full_text", _("&Full text"), stories.switch_text, "F", repeats=False)
    add("images", _("View p&ictures"), stories.view_images, "I", enabled=lambda: stories.story)
    add("share", _("S&hare…"), stories.share, "Shift+S")
    add("fold", _("Op&en or close the fold"), stories.toggle_fold, "E", repeats=False, enabled=None)
    add(
        "warning",
        _("Lift or restore the content &warning"),
        cards.toggle_current_warning,
        "W",
        repeats=False,
    )
    menu.addSeparator()
    add("star", _("&Star or unstar"), stories.toggle_star, "S", repeats=False)
    add("labels", _("&Labels…"), stories.choose_labels, "L", repeats=False)
    add("note", _("Write a no&te"), stories.write_note, "Shift+N", repeats=False)
    add("quote", _("&Quote in the note"), stories.quote, "Q", repeats=False)
    add("seen", _("&Mark seen or unseen"), stories.toggle_seen, "M", repeats=False)
    add("above_seen", _("Mark abo&ve as seen"), marking.mark_above, "Shift+K", repeats=False)
    add("below_seen", _("Ma&rk below as seen"), marking.mark_below, "Shift+J", repeats=False)
    add("all_seen", _("Mark &all seen"), marking.mark_all, "Shift+A", repeats=False)
    for name, text, days in (
        ("day_seen", _("Mark older than a &day"), 1),
        ("week_seen", _("Mark older than a wee&k"), 7),
        ("month_seen", _("Mark older than a mo&nth"), 30),
    ):
        add(name, text, partial(marking.mark_older, timedelta(days=days)))


def add_feeds_menu(
    commands: Commands, feeds: FeedActions, labels: LabelActions, river: RiverPane, tree: QWidget
) -> None:
    def rename() -> None:
        (labels if labels.selected() else feeds).rename()

    menu = commands.menus["feeds"]
    add, switch = partial(commands.add, menu), partial(commands.add_switch, menu)
    add("refresh", _("&Refresh"), feeds.refresh, "R", Standard.Refresh, repeats=False)
    add("health", _("Feed &health…"), feeds.show_health)
    menu.addSeparator()
    add("check", _("&Check now"), feeds.check_selected, enabled=feeds.selected)
    add("older", _("Load &older stories"), river.footer.load_older, enabled=feeds.has_older)
    add("site", _("Open &website"), feeds.open_site, enabled=feeds.site_url)
    switch(
        "favourite",
        _("&Favourite"),
        lambda on: feeds.set_favourite(feeds.selected(), on),
        checked=lambda: feeds.are_favourites(feeds.selected()),
        enabled=feeds.selected,
    )
    switch(
        "apart",
        _("&Keep out of the main river"),
        lambda on: feeds.set_apart(feeds.selected(), on),
        checked=lambda: {each.effective.apart for each in feeds.selected()} == {True},
        enabled=feeds.selected,
    )
    add("rename", _("Re&name…"), rename, "F2", enabled=lambda: feeds.single() or labels.selected())
    move = menu.addMenu(_("&Move to"))
    move.aboutToShow.connect(lambda: feeds.fill_move_menu(move))
    commands.actions["move"] = move.menuAction()
    commands.bind(commands.actions["move"].setEnabled, lambda: bool(feeds.selected()))
    settings = add("settings", "", feeds.edit_settings, enabled=lambda: feeds.single() in feeds.selected())
    commands.bind(settings.setText, feeds.settings_label)
    add("list", _("Reading &list…"), feeds.show_reading_list, enabled=feeds.reading_list_folder)
    menu.addSeparator()
    remove = add("remove", "", feeds.remove, "Del", enabled=feeds.selected, within=tree, repeats=False)
    commands.bind(remove.setText, feeds.remove_label)


def add_help_menu(commands: Commands, context: Context, parent: QWidget) -> None:
    add = partial(commands.add, commands.menus["help"])
    add("keys", _("&Keyboard shortcuts"), lambda: show_shortcuts(context, parent, commands.key_rows()), "?")
    add("tips", _("&Search tips"), lambda: SearchTipsDialog(context, parent).present())
    add("about", _("&About Towpath"), lambda: AboutDialog(context, parent).present()).setMenuRole(
        Role.AboutRole
    )


async def _show_sync(context: Context, parent: QWidget) -> None:
    """Open the review if a sync waits for the user, and otherwise the account's page."""
    if (await context.library.sync.status()).state in (SyncState.NEW, SyncState.ASKING):
        review_sync(context, parent)
    else:
        show_preferences(context, parent, "sync")


async def _rebuild_index(context: Context) -> None:
    context.tell(_("Rebuilding the search index…"))
    await context.library.rebuilds.rebuild_index()
    context.tell(_("The search index has been rebuilt."))
