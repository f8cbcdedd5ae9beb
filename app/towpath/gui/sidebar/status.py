"""The status line under the sidebar: push, the progress of a refresh, sync, and feeds with errors."""

from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.runtime.timers import each_minute
from towpath.gui.theme.fonts import font
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ElidedLabel, Label, Tone, button, plain_tooltip, set_tone
from towpath.model.status import Change, RelayConnectionState, RelayStatus, SyncState, SyncStatus
from towpath.model.translation import _, ngettext


def _push_line(status: RelayStatus) -> tuple[str, Tone]:
    match status.connection:
        case RelayConnectionState.CONNECTED:
            live = ngettext("Live: {count} feed by push", "Live: {count} feeds by push", status.live)
            return live.format(count=formatting.number(status.live)), "good"
        case RelayConnectionState.CONNECTING | RelayConnectionState.IDLE:
            return _("Connecting to the relay…"), "muted"
        case RelayConnectionState.AWAY:
            return _("Relay away, so polling"), "warning"
        case RelayConnectionState.REFUSED:
            return _("Pair with the relay again"), "danger"
    return "", "muted"


def _sync_line(status: SyncStatus, now: datetime) -> tuple[str, Tone]:
    match status.state:
        case SyncState.STARTED:
            return _("Syncing…"), "muted"
        case SyncState.NEW:
            return _("Review the first sync"), "accent"
        case SyncState.ASKING:
            return _("Sync has a question"), "warning"
        case SyncState.SIGNED_OUT:
            return _("Sign in again to sync"), "warning"
        case SyncState.FAILED:
            return _("Could not sync"), "warning"
        case SyncState.SYNCED if status.synced_at:
            return _("Synced {when}").format(when=formatting.ago(status.synced_at, now)), "muted"
    return "", "muted"


class Status(QWidget):
    health_wanted = Signal()

    def __init__(self, context: Context, catalogue: Catalogue) -> None:
        super().__init__()
        self._context = context
        self._library = context.library
        self._catalogue = catalogue
        self._dot = Label("●", size=10)
        self.push = ElidedLabel(tone="muted", size=12)
        self.checked = Label(tone="muted", size=12, wrap=True)
        self.checked.setContentsMargins(8, 0, 0, 0)
        self.attention = button("", self.health_wanted.emit, "quiet")
        self.attention.setFont(font(12))
        set_tone(self.attention, "warning")
        self._sync_status = SyncStatus(SyncState.OFF)
        self.sync = button("", lambda: context.sync_wanted.emit(), "quiet")
        self.sync.setFont(font(12))
        self.sync_error = Label(tone="muted", size=12, wrap=True)
        self.sync_error.setContentsMargins(8, 0, 0, 0)
        self._push_row = QWidget()
        row = QHBoxLayout(self._push_row)
        row.setContentsMargins(8, 0, 0, 3)
        row.setSpacing(4)
        row.addWidget(self._dot)
        row.addWidget(self.push, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 8, 12, 10)
        column.setSpacing(0)
        column.addWidget(self._push_row)
        column.addWidget(self.checked)
        column.addWidget(self.sync, alignment=Qt.AlignmentFlag.AlignLeft)
        column.addWidget(self.sync_error)
        column.addWidget(self.attention, alignment=Qt.AlignmentFlag.AlignLeft)
        self._push_row.hide()
        self.attention.hide()
        self._show_sync()
        self._age_timer = each_minute(self, self._show_ages)
        catalogue.changed.connect(self._show_checking)
        Reloader(context, self, self._progressed, Change.PROGRESS)
        Reloader(context, self, self._show_push, Change.RELAY, Change.FEEDS, rest=1, busy_rest=2).request()
        Reloader(context, self, self._load_sync, Change.SYNC).request()

    def showEvent(self, event: QShowEvent) -> None:
        self._age_timer.start()
        self._show_ages()

    def hideEvent(self, event: QHideEvent) -> None:
        self._age_timer.stop()

    def _show_ages(self) -> None:
        self._show_checking()
        self._show_sync()

    async def _progressed(self) -> None:
        self._show_checking()

    def _show_checking(self) -> None:
        progress, feeds = self._library.progress, self._catalogue.feeds.values()
        last = max((feed.checked_at for feed in feeds if feed.checked_at), default=None)
        if progress.offline:
            text = _("Offline. Towpath will catch up when the connection is back.")
        elif progress.busy:
            text = _("Checking {done} of {total}…").format(
                done=formatting.number(progress.done + 1), total=formatting.number(progress.total)
            )
        elif last:
            text = _("Checked {when}").format(when=formatting.ago(last, self._library.clock.now()))
        else:
            text = ""
        self.checked.setText(text)
        set_tone(self.checked, "warning" if progress.offline else "muted")
        failing = sum(feed.error_kind is not None for feed in feeds)
        needing = ngettext("{count} feed needs attention", "{count} feeds need attention", failing)
        self.attention.setText(needing.format(count=formatting.number(failing)))
        self.attention.setVisible(failing > 0)

    async def _show_push(self) -> None:
        await self._context.launched.wait()
        status = await self._context.library.relay.status()
        text, tone = _push_line(status)
        self.push.setText(text)
        self.push.setToolTip(plain_tooltip(status.error or ""))
        set_tone(self._dot, tone)
        self._push_row.setVisible(bool(text))

    async def _load_sync(self) -> None:
        await self._context.launched.wait()
        self._sync_status = await self._library.sync.status()
        self._show_sync()

    def _show_sync(self) -> None:
        status = self._sync_status
        text, tone = _sync_line(status, self._library.clock.now())
        self.sync.setText(text)
        set_tone(self.sync, tone)
        self.sync.setVisible(bool(text))
        self.sync_error.setText(status.error or "")
        self.sync_error.setVisible(status.state is SyncState.FAILED)
