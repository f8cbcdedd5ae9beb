"""Opening dialogs. Each function shows one and returns it without waiting for it to close."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from towpath.gui.context import Context
from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog
from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog
from towpath.gui.dialogs.feeds.health import HealthDialog
from towpath.gui.dialogs.feeds.reading_list import ReadingListDialog
from towpath.gui.dialogs.file_choosers import choose_opml, export
from towpath.gui.dialogs.go_to_date import DateDialog
from towpath.gui.dialogs.help.about import AboutDialog
from towpath.gui.dialogs.help.search_tips import SearchTipsDialog
from towpath.gui.dialogs.help.shortcuts import ShortcutsDialog
from towpath.gui.dialogs.imports.import_dialog import ImportDialog
from towpath.gui.dialogs.preferences.dialog import PreferencesDialog
from towpath.gui.dialogs.rules.edit_rule import RuleDialog
from towpath.gui.dialogs.rules.manage_rules import RulesDialog
from towpath.gui.widgets.name_prompt import NameDialog
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule, RuleKind


def add_feed(
    context: Context, parent: QWidget | None, url: str = "", folder: Folder | None = None
) -> AddFeedDialog:
    """A `url` is looked up straight away. The dialog emits `subscribed(Feed)`."""
    return AddFeedDialog(context, parent, url, folder).present()


def import_opml(context: Context, parent: QWidget | None, source: Path | str | None = None) -> QDialog:
    """`source` is a file or a URL. Without one, a file chooser comes first."""
    if source is None:
        return choose_opml(parent, lambda path: import_opml(context, parent, path))
    return ImportDialog(context, parent, source).present()


def export_opml(context: Context, parent: QWidget | None) -> QDialog:
    return export(context, parent)


def reading_list(context: Context, parent: QWidget | None, folder: Folder) -> QDialog:
    assert folder.follows is not None
    return ReadingListDialog(context, parent, folder, folder.follows).present()


def feed_health(context: Context, parent: QWidget | None) -> QDialog:
    return (HealthDialog.open_over(parent) or HealthDialog(context, parent)).present()


def feed_settings(context: Context, parent: QWidget | None, feed: Feed) -> QDialog:
    return FeedSettingsDialog(context, parent, feed).present()


def edit_rule(
    context: Context,
    parent: QWidget | None,
    rule: Rule,
    on_saved: Callable[[Rule], Awaitable[None]] | None = None,
) -> QDialog:
    """A rule whose id is 0 is new."""
    return RuleDialog(context, parent, rule, on_saved).present()


def manage_rules(context: Context, parent: QWidget | None, kind: RuleKind) -> QDialog:
    dialog = RulesDialog.open_over(parent) or RulesDialog(context, parent)
    dialog.turn_to(kind)
    return dialog.present()


def search_tips(context: Context, parent: QWidget | None) -> QDialog:
    return SearchTipsDialog(context, parent).present()


def preferences(context: Context, parent: QWidget | None, page: str | None = None) -> QDialog:
    """`page` is the name of the tab to show."""
    dialog = PreferencesDialog.open_over(parent) or PreferencesDialog(context, parent)
    if page:
        dialog.turn_to(page)
    return dialog.present()


def go_to_date(context: Context, parent: QWidget | None, on_chosen: Callable[[date], object]) -> QDialog:
    return DateDialog(context, parent, on_chosen).present()


def ask_name(
    context: Context, parent: QWidget | None, title: str, text: str, on_named: Callable[[str], object]
) -> QDialog:
    """`text` is the name so far. `on_named` may be async, and may refuse a name with a TowpathError."""
    return NameDialog(context, parent, title, text, on_named).present()


def show_keys(context: Context, parent: QWidget | None, rows: Sequence[tuple[str, str, str]]) -> QDialog:
    """Each row is (section, keys, what). Alternative keys are separated by a comma and a space."""
    return (ShortcutsDialog.open_over(parent) or ShortcutsDialog(context, parent, rows)).present()


def about(context: Context, parent: QWidget | None) -> QDialog:
    return AboutDialog(context, parent).present()
