"""Choosing OPML files and backups, with the system's own chooser."""

from collections.abc import Callable
from gettext import gettext as _
from gettext import ngettext
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets import formatting
from towpath.gui.widgets.text import inline
from towpath.model.backups import SUFFIX
from towpath.profile.paths import Profile


def choose_opml(parent: QWidget | None, on_chosen: Callable[[Path], object]) -> QFileDialog:
    chooser = _chooser(parent, _("Import feeds"), QStandardPaths.StandardLocation.DownloadLocation, on_chosen)
    chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    chooser.setNameFilters([_("OPML files (*.opml *.xml)"), _("All files (*)")])
    chooser.open()
    return chooser


def export(context: Context, parent: QWidget | None) -> QFileDialog:
    async def write(path: Path) -> None:
        await context.library.feed_lists.export_to(path)
        count = len(await context.library.subscriptions.all())
        told = ngettext("Exported {count} feed to {file}.", "Exported {count} feeds to {file}.", count)
        context.tell(told.format(count=formatting.number(count), file=inline(path.name)))

    documents = QStandardPaths.StandardLocation.DocumentsLocation
    chooser = _chooser(parent, _("Export feeds"), documents, lambda path: context.save(write(path)))
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setNameFilter(_("OPML files (*.opml *.xml)"))
    chooser.setDefaultSuffix("opml")
    chooser.selectFile(f"towpath-{formatting.local_day(context.library.clock.now())}.opml")
    chooser.open()
    return chooser


def export_starred(context: Context, parent: QWidget | None, *, as_json: bool) -> QFileDialog:
    async def write(path: Path) -> None:
        context.tell((await context.library.starred.export_to(path, as_json=as_json)).in_words())

    documents, suffix = QStandardPaths.StandardLocation.DocumentsLocation, "json" if as_json else "html"
    chooser = _chooser(parent, _("Export starred stories"), documents, lambda path: context.save(write(path)))
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setNameFilter(_("JSON files (*.json)") if as_json else _("Bookmarks (*.html)"))
    chooser.setDefaultSuffix(suffix)
    chooser.selectFile(f"starred-{formatting.local_day(context.library.clock.now())}.{suffix}")
    chooser.open()
    return chooser


def choose_backup(
    parent: QWidget | None, profile: Profile, on_chosen: Callable[[Path], object]
) -> QFileDialog:
    chooser = _chooser(
        parent, _("Restore from a backup"), QStandardPaths.StandardLocation.DocumentsLocation, on_chosen
    )
    if profile.backups.is_dir():  # which is hard to find by hand
        chooser.setDirectory(str(profile.backups))
    chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    chooser.setNameFilters([_("Towpath backups (*.towpath)"), _("All files (*)")])
    chooser.open()
    return chooser


def name_backup(context: Context, parent: QWidget | None, on_chosen: Callable[[Path], object]) -> QFileDialog:
    chooser = _chooser(parent, _("Back up"), QStandardPaths.StandardLocation.DocumentsLocation, on_chosen)
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setNameFilter(_("Towpath backups (*.towpath)"))
    chooser.setDefaultSuffix(SUFFIX)
    chooser.selectFile(f"library-{formatting.local_day(context.library.clock.now())}{SUFFIX}")
    chooser.open()
    return chooser


def _chooser(
    parent: QWidget | None,
    title: str,
    place: QStandardPaths.StandardLocation,
    on_chosen: Callable[[Path], object],
) -> QFileDialog:
    usual = Path(QStandardPaths.writableLocation(place))
    chooser = QFileDialog(parent, title, str(usual if usual.is_dir() else Path.home()))
    chooser.resize(760, 480)
    chooser.fileSelected.connect(lambda name: on_chosen(Path(name)))
    chooser.finished.connect(chooser.deleteLater)
    return chooser
