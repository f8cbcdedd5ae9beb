"""A row for each of a story's enclosures, with buttons to play or download it."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from PySide6.QtCore import QEvent, QLocale, QSize, QUrl, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QProgressBar, QWidget

from towpath.formats.text import one_line
from towpath.gui.context import Context
from towpath.gui.runtime.timers import once
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets.basic import ElidedLabel, button, plain_tooltip, set_tone
from towpath.gui.widgets.formatting import duration
from towpath.gui.widgets.layouts import column, row
from towpath.library.media.downloads import Download
from towpath.library.media.file_names import PLAYABLE, ending_of
from towpath.model.enclosures import Enclosure, Medium
from towpath.model.stories import Story
from towpath.model.translation import _, ngettext

_SHOWN_AT_FIRST = 3
_NARROW = 400
_SMALLEST_REAL_SIZE = 1000  # bytes; feeds that do not know a size give 0 or 1


class EnclosureList(QWidget):
    height_changed = Signal()

    def __init__(self, context: Context, story: Story, enclosures: list[Enclosure], parent: QWidget) -> None:
        super().__init__(parent)
        self._context, self._story = context, story
        self._column = column(gap=8)
        self.setLayout(self._column)
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._add(enclosures[:_SHOWN_AT_FIRST])
        if rest := enclosures[_SHOWN_AT_FIRST:]:
            words = ngettext("Show {count} more file", "Show {count} more files", len(rest))
            more = button(words.format(count=len(rest)), lambda: self._add(rest), "link")
            more.clicked.connect(more.hide)
            self._column.addWidget(more)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.sizeHint().height() != self.height():
            self.height_changed.emit()
        return handled

    def _add(self, enclosures: list[Enclosure]) -> None:
        for enclosure in enclosures:
            self._column.addWidget(EnclosureRow(self._context, self._story, enclosure))


class EnclosureRow(QFrame):
    def __init__(self, context: Context, story: Story, enclosure: Enclosure) -> None:
        super().__init__()
        self._context, self._story, self._enclosure = context, story, enclosure
        self._downloads = context.library.media.downloads
        self._name = _kind(enclosure)
        self.setProperty("kind", "card")
        self.setAccessibleName(self._name)
        self.status = ElidedLabel(tone="muted", size=12)
        self.bar = QProgressBar()
        self.bar.setAccessibleName(_("Download progress"))
        self.play = button(_("Play"), lambda: context.run(self._play(), self), "primary")
        self.play.setAccessibleName(_("Play"))
        self.play.setToolTip(plain_tooltip(_("Open in the system’s player")))
        self.play.setIconSize(QSize(14, 14))
        context.theme.set_icon(self.play, "play", "on_accent")
        self.save = button("", self._save)
        self._lay_out()
        self.play.setVisible(enclosure.medium is not None)
        self._progress_timer = once(self, 100, self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.play.setText(_("Play") if self.width() >= _NARROW else "")

    def _lay_out(self) -> None:
        words = column(ElidedLabel(self._name, weight=SEMIBOLD), self.status, gap=2)
        policy = self.bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.bar.setSizePolicy(policy)
        layout = column(row(words, self.play, self.save, stretch=[1]), self.bar, gap=4)
        layout.setContentsMargins(14, 13, 12, 5)
        self.setLayout(layout)

    def _saved(self) -> Path | None:
        download = self._downloads.of(self._enclosure)
        return download.file if download and download.file and download.file.exists() else None

    def _save(self) -> None:
        download = self._downloads.of(self._enclosure)
        if file := self._saved():
            self._open(file.parent, _("The file is in {folder}.").format(folder=file.parent))
        elif download and download.running:
            self._downloads.cancel(self._enclosure)
        else:
            self._downloads.start(self._story, self._enclosure)
        self._refresh()

    async def _play(self) -> None:
        file = self._saved()
        if file is None or file.suffix[1:] not in PLAYABLE:
            file = await self._context.library.media.player.playlist(self._story, self._enclosure)
        self._open(file, _("No player would open this. Install a media player, or download the file."))

    def _open(self, path: Path, otherwise: str) -> None:
        if not self._context.opener(QUrl.fromLocalFile(path)):
            self._context.tell(otherwise)

    def _refresh(self) -> None:
        download = self._downloads.of(self._enclosure) or Download(error="")
        if download.running:
            status, action = _progress(download), _("Cancel")
        elif file := self._saved():
            status, action = _("Saved as {name}").format(name=file.name), _("Show in folder")
        elif download.error:
            status, action = download.error, _("Try again")
        else:
            status, action = _details(self._enclosure), _("Download")
        self.status.setText(status)
        self.status.setToolTip(plain_tooltip(status))
        set_tone(self.status, "danger" if download.error else "muted")
        self.save.setText(action)
        self.save.setAccessibleDescription(f"{self._name}, {status}")
        self.bar.setVisible(download.running)
        self.bar.setRange(0, 1000 if download.total or not download.running else 0)
        self.bar.setValue(1000 * download.received // download.total if download.total else 0)
        if download.running:
            self._progress_timer.start()


def _kind(enclosure: Enclosure) -> str:
    named = {Medium.AUDIO: _("Audio"), Medium.VIDEO: _("Video"), None: ""}[enclosure.medium]
    return named or one_line(unquote(urlsplit(enclosure.url).path.rpartition("/")[2])) or _("File")


def _details(enclosure: Enclosure) -> str:
    size = enclosure.size or 0
    parts = (
        duration(enclosure.seconds) if enclosure.seconds else "",
        ending_of(enclosure.url).upper() if enclosure.medium else "",
        _size(size) if size >= _SMALLEST_REAL_SIZE else "",
    )
    return " · ".join(filter(None, parts)) or urlsplit(enclosure.url).hostname or ""


def _progress(download: Download) -> str:
    if download.total:
        return _("{received} of {total}").format(
            received=_size(download.received), total=_size(download.total)
        )
    return _size(download.received) if download.received else _("Starting…")


def _size(count: int) -> str:
    return QLocale().formattedDataSize(count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
