"""Every dialog. Each function shows one and returns it at once; none is imported until it is wanted."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QWidget

from towpath.gui.context import Context
from towpath.model.feeds import Feed, Folder
from towpath.model.rules import Rule, RuleKind

if TYPE_CHECKING:
    from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog


def add_feed(
    context: Context, parent: QWidget | None, address: str = "", folder: Folder | None = None
) -> "AddFeedDialog":
    """An `address` is looked up straight away. The dialog emits `subscribed(Feed)`."""
    from towpath.gui.dialogs.feeds.add_feed import AddFeedDialog

    return AddFeedDialog(context, parent, address, folder).present()


def import_opml(context: Context, parent: QWidget | None, source: Path | str | None = None) -> QDialog:
    """`source` is a file or a web address. Without one, a file chooser comes first."""
    from towpath.gui.dialogs.file_choosers import choose_opml
    from towpath.gui.dialogs.imports.import_dialog import ImportDialog

    if source is None:
        return choose_opml(parent, lambda path: import_opml(context, parent, path))
    return ImportDialog(context, parent, source).present()


def export_opml(context: Context, parent: QWidget | None) -> QDialog:
    from towpath.gui.dialogs.file_choosers import export

    return export(context, parent)


def export_starred(context: Context, parent: QWidget | None, *, as_json: bool) -> QDialog:
    from towpath.gui.dialogs import file_choosers

    return file_choosers.export_starred(context, parent, as_json=as_json)


def reading_list(context: Context, parent: QWidget | None, folder: Folder) -> QDialog:
    """For a folder that follows one."""
    from towpath.gui.dialogs.feeds.reading_list import ReadingListDialog

    assert folder.follows is not None
    return ReadingListDialog(context, parent, folder, folder.follows).present()


def back_up(context: Context, parent: QWidget | None) -> QDialog:
    from towpath.gui.dialogs import backups, file_choosers

    return file_choosers.name_backup(
        context, parent, lambda file: context.run(backups.back_up(context, file))
    )


def restore(context: Context, parent: QWidget | None, file: Path | None = None) -> QDialog:
    """Without a file, a chooser comes first. Agreeing emits `context.restore_wanted`."""
    from towpath.gui.dialogs.backups import RestoreDialog
    from towpath.gui.dialogs.file_choosers import choose_backup

    if file is None:
        return choose_backup(parent, context.library.profile, lambda path: restore(context, parent, path))
    return RestoreDialog(context, parent, file).present()


def feed_health(context: Context, parent: QWidget | None) -> QDialog:
    from towpath.gui.dialogs.feeds.health import HealthDialog

    return (HealthDialog.open_over(parent) or HealthDialog(context, parent)).present()


def feed_settings(context: Context, parent: QWidget | None, feed: Feed) -> QDialog:
    from towpath.gui.dialogs.feeds.feed_settings import FeedSettingsDialog

    return FeedSettingsDialog(context, parent, feed).present()


def edit_rule(
    context: Context,
    parent: QWidget | None,
    rule: Rule,
    on_saved: Callable[[Rule], Awaitable[None]] | None = None,
) -> QDialog:
    """A rule whose id is 0 is new."""
    from towpath.gui.dialogs.rules.edit_rule import RuleDialog

    return RuleDialog(context, parent, rule, on_saved).present()


def manage_rules(context: Context, parent: QWidget | None, kind: RuleKind) -> QDialog:
    from towpath.gui.dialogs.rules.manage_rules import RulesDialog

    dialog = RulesDialog.open_over(parent) or RulesDialog(context, parent)
    dialog.turn_to(kind)
    return dialog.present()


def search_tips(context: Context, parent: QWidget | None) -> QDialog:
    from towpath.gui.dialogs.help.search_tips import TipsDialog

    return TipsDialog(context, parent).present()


def preferences(context: Context, parent: QWidget | None, page: str | None = None) -> QDialog:
    """`page` is a key of `pages.PAGES`."""
    from towpath.gui.dialogs.preferences.dialog import PreferencesDialog

    dialog = PreferencesDialog.open_over(parent) or PreferencesDialog(context, parent)
    if page:
        dialog.turn_to(page)
    return dialog.present()


def go_to_date(context: Context, parent: QWidget | None, on_chosen: Callable[[date], object]) -> QDialog:
    from towpath.gui.dialogs.go_to_date import DateDialog

    return DateDialog(context, parent, on_chosen).present()


def ask_name(
    context: Context, parent: QWidget | None, title: str, text: str, on_named: Callable[[str], object]
) -> QDialog:
    """`text` is the name so far. `on_named` may be async, and may refuse a name with a TowpathError."""
    from towpath.gui.dialogs.name_prompt import NameDialog

    return NameDialog(context, parent, title, text, on_named).present()


def show_keys(context: Context, parent: QWidget | None, rows: Sequence[tuple[str, str, str]]) -> QDialog:
    """Each row is (section, keys, what). Alternative keys are separated by a comma and a space."""
    from towpath.gui.dialogs.help.shortcuts import KeysDialog

    return (KeysDialog.open_over(parent) or KeysDialog(context, parent, rows)).present()


def about(context: Context, parent: QWidget | None) -> QDialog:
    from towpath.gui.dialogs.help.about import AboutDialog

    return AboutDialog(context, parent).present()
