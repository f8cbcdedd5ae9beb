"""The brief message at the bottom of the window, and the undo stack."""

from collections import deque

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.runtime.timers import once
from towpath.gui.widgets import screen_reader
from towpath.gui.widgets.basic import Label, button, icon_button
from towpath.library.undo import Undo
from towpath.model.translation import _

MAX_WIDTH = 560
BOTTOM_MARGIN = 56  # leaves the pill at the foot of the river uncovered
MAX_UNDOS = 30
LONGEST_MESSAGE = 600


class Toast(QFrame):
    undos_changed = Signal()

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._parent = parent
        self._undos: deque[Undo] = deque(maxlen=MAX_UNDOS)
        self.setProperty("kind", "toast")
        self.message = Label(wrap=True)
        self.undo_button = button(_("Undo"), self.undo, "link")
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 6, 6, 6)
        row.addWidget(self.message, 1)
        row.addWidget(self.undo_button)
        row.addWidget(icon_button(context.theme, "close", _("Dismiss"), self.hide))
        self._timer = once(self, 0, self._expire)
        context.told.connect(self._tell)
        parent.installEventFilter(self)
        self.hide()

    def can_undo(self) -> bool:
        return bool(self._undos)

    def undo(self) -> None:
        if self._undos:
            self._context.save(self._run_undo(self._undos.pop()))
            self.undos_changed.emit()
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._position()
        return False

    async def _run_undo(self, undo: Undo) -> None:
        await undo()
        self._tell(_("Undone."), None)

    def _tell(self, text: str, undo: Undo | None) -> None:
        if undo:
            self._undos.append(undo)
            self.undos_changed.emit()
        text = text if len(text) <= LONGEST_MESSAGE else f"{text[:LONGEST_MESSAGE]}…"
        self.message.setText(text)
        self.setAccessibleName(text)
        self.undo_button.setVisible(undo is not None)
        self._position()
        self.show()
        self.raise_()
        screen_reader.alert(self)
        self._timer.start((7000 if undo else 2500) + 60 * len(text))

    def _expire(self) -> None:
        if self.underMouse():
            self._timer.start(2000)
        else:
            self.hide()

    def _position(self) -> None:
        buttons = 70 + (0 if self.undo_button.isHidden() else self.undo_button.sizeHint().width() + 8)
        wanted = self.message.fontMetrics().horizontalAdvance(self.message.text()) + buttons
        width = min(wanted, MAX_WIDTH, self._parent.width() - 24)
        height = self.heightForWidth(width)
        self.setGeometry(
            (self._parent.width() - width) // 2, self._parent.height() - height - BOTTOM_MARGIN, width, height
        )
