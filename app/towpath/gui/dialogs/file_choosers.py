"""The system's file chooser, set up for imports, exports, backups and images."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets import formatting
from towpath.gui.widgets.text import inline
from towpath.model.backups import SUFFIX
from towpath.model.translation import _, ngettext
from towpath.profile.paths import Profile

_Location = QStandardPaths.StandardLocation
_OnChosen = Callable[[Path], object]


def choose_import(parent: QWidget | None, on_chosen: _OnChosen) -> QFileDialog:
    """Offer every file, since imports are told apart by content, and Newsboat's `urls` has no suffix."""
    folder = _standard_folder(_Location.DownloadLocation)
    return _ask_to_open(parent, _("Import"), [], folder, on_chosen)


def choose_backup(parent: QWidget | None, profile: Profile, on_chosen: _OnChosen) -> QFileDialog:
    # The profile's backups folder is hard to find by hand, so the chooser starts there.
    folder = profile.backups if profile.backups.is_dir() else _standard_folder(_Location.DocumentsLocation)
    title, file_type = _("Restore from a backup"), _("Towpath backups (*.towpath)")
    return _ask_to_open(parent, title, [file_type], folder, on_chosen)


def export_opml(context: Context, parent: QWidget | None) -> QFileDialog:
    async def write(path: Path) -> None:
        await context.library.opml.export_to(path)
        count = len(await context.library.subscriptions.all())
        told = ngettext("Exported {count} feed to {file}.", "Exported {count} feeds to {file}.", count)
        context.tell(told.format(count=formatting.number(count), file=inline(path.name)))

    name, file_type = f"towpath-{_today(context)}.opml", _("OPML files (*.opml *.xml)")
    return _ask_to_save(parent, _("Export feeds"), file_type, name, lambda path: context.save(write(path)))


def export_kept(context: Context, parent: QWidget | None, *, as_json: bool) -> QFileDialog:
    async def write(path: Path) -> None:
        context.tell((await context.library.starred.export_to(path, as_json=as_json)).in_words())

    title, name = _("Export kept stories"), f"kept-{_today(context)}.{'json' if as_json else 'html'}"
    file_type = _("JSON files (*.json)") if as_json else _("Bookmarks (*.html)")
    return _ask_to_save(parent, title, file_type, name, lambda path: context.save(write(path)))


def export_markdown(context: Context, parent: QWidget | None) -> QFileDialog:
    async def write(folder: Path) -> None:
        context.tell(_("Exporting to {folder}…").format(folder=inline(folder.name)))
        context.tell((await context.library.starred.export_markdown(folder)).in_words())

    title, start = _("Export kept stories to a folder"), _standard_folder(_Location.DocumentsLocation)
    chooser = _chooser(parent, title, start, lambda folder: context.run(write(folder)))
    chooser.setFileMode(QFileDialog.FileMode.Directory)
    chooser.setOption(QFileDialog.Option.ShowDirsOnly)
    chooser.open()
    return chooser


def name_backup(context: Context, parent: QWidget | None, on_chosen: _OnChosen) -> QFileDialog:
    name = f"library-{_today(context)}{SUFFIX}"
    return _ask_to_save(parent, _("Back up"), _("Towpath backups (*.towpath)"), name, on_chosen)


def name_image(parent: QWidget | None, name: str, on_chosen: _OnChosen) -> QFileDialog:
    file_type = _("Pictures (*{ending})").format(ending=Path(name).suffix)
    return _ask_to_save(parent, _("Save picture"), file_type, name, on_chosen, _Location.PicturesLocation)


def _ask_to_open(
    parent: QWidget | None, title: str, file_types: list[str], folder: Path, on_chosen: _OnChosen
) -> QFileDialog:
    chooser = _chooser(parent, title, folder, on_chosen)
    chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    chooser.setNameFilters([*file_types, _("All files (*)")])
    chooser.open()
    return chooser


def _ask_to_save(
    parent: QWidget | None,
    title: str,
    file_type: str,
    name: str,
    on_chosen: _OnChosen,
    location: _Location = _Location.DocumentsLocation,
) -> QFileDialog:
    chooser = _chooser(parent, title, _standard_folder(location), on_chosen)
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setNameFilter(file_type)
    chooser.setDefaultSuffix(Path(name).suffix)
    chooser.selectFile(name)
    chooser.open()
    return chooser


def _chooser(parent: QWidget | None, title: str, folder: Path, on_chosen: _OnChosen) -> QFileDialog:
    chooser = QFileDialog(parent, title, str(folder))
    chooser.resize(760, 480)
    chooser.fileSelected.connect(lambda name: on_chosen(Path(name)))
    chooser.finished.connect(chooser.deleteLater)
    return chooser


def _standard_folder(location: _Location) -> Path:
    folder = Path(QStandardPaths.writableLocation(location))
    return folder if folder.is_dir() else Path.home()


def _today(context: Context) -> date:
    return formatting.local_day(context.library.clock.now())
