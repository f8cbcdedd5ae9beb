"""The base classes of all dialogs."""

import asyncio
import sys
from collections.abc import Awaitable
from typing import Self

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets.basic import ElidedLabel, button
from towpath.gui.widgets.layouts import GAP, MARGIN, STRETCH, Part, column, group, row, tab_in_reading_order
from towpath.gui.widgets.notice import Notice
from towpath.model.errors import TowpathError
from towpath.model.translation import _

BELOW_PARENT_TOP = 64


class Dialog(QDialog):
    """A dialog that deletes itself once it is closed and the work given to `perform` has finished."""

    def __init__(self, context: Context, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.context = context
        self.library = context.library
        self.heading = ElidedLabel(title, size=18, weight=SEMIBOLD)
        self.notice = Notice(context.theme)
        self._performing: set[asyncio.Task[None]] = set()
        self._closed = False
        self.setWindowTitle(title)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Close), self).activated.connect(self.reject)

    @classmethod
    def open_over(cls, parent: QWidget | None) -> Self | None:
        """Return the visible dialog of this class that belongs to `parent`, if any."""
        children = parent.children() if parent else []
        return next((each for each in children if isinstance(each, cls) and each.isVisible()), None)

    def present(self) -> Self:
        tab_in_reading_order(self)
        self.show()
        self.raise_()
        self.activateWindow()
        return self

    def resize_within_screen(self, width: int, height: int) -> None:
        self.resize(QSize(width, height).boundedTo(self.screen().availableSize() - QSize(16, 48)))

    def perform(self, work: Awaitable[object], notice: Notice | None = None) -> None:
        """Run `work` to its end, even if the dialog closes. Show any error in the notice."""

        async def attempt() -> None:
            try:
                await work
            except TowpathError as error:
                if self._closed:
                    raise
                (notice or self.notice).say(str(error), "danger")
            except Exception:
                (notice or self.notice).clear()  # it may be showing a progress message
                raise

        task = self.context.run(attempt(), self)
        self._performing.add(task)
        task.add_done_callback(self._performed)

    def entered(self) -> None:
        """Handle Enter when no button has the focus."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():
            return  # a held key must not also confirm the step that comes next
        elif isinstance(focused := self.focusWidget(), QPushButton):
            focused.click()
        else:
            self.entered()

    def done(self, result: int) -> None:
        if not self._closed:
            self._closed = True
            super().done(result)
            self._delete_if_finished()

    def _performed(self, task: asyncio.Task[None]) -> None:
        self._performing.discard(task)
        if not task.cancelled():
            self._delete_if_finished()

    def _delete_if_finished(self) -> None:
        if self._closed and not self._performing:
            self.deleteLater()


class Sheet(Dialog):
    """A window-modal dialog with a heading, a body and two buttons. Its height fits its contents."""

    def __init__(self, context: Context, parent: QWidget | None, title: str, action: str) -> None:
        super().__init__(context, parent, title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.primary = button(action, self._confirmed, "primary")
        self.cancel = button(_("Cancel"), self.reject)

    def arrange(self, width: int, *parts: Part, aside: Part = None) -> None:
        """Lay out `parts` as the body. `aside` goes at the start of the row of buttons."""
        self.body = group(column(*parts))
        # QDialogButtonBox in Qt 6.8 takes the focus off its buttons whenever it is restyled.
        buttons = (self.primary, self.cancel) if sys.platform == "win32" else (self.cancel, self.primary)
        for each in buttons:
            each.setProperty("wide", True)
        footer = row(aside, STRETCH, *buttons, margins=(0, 4, 0, 0))
        self._layout = column(self.heading, self.body, self.notice, footer)
        self._layout.setContentsMargins(MARGIN, MARGIN - 4, MARGIN, GAP + 4)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        self.setFixedWidth(width)

    async def confirm(self) -> None:
        """Do the primary button's action. Subclasses override this."""
        self.accept()

    def conclude(self, warning: str) -> None:
        """Replace the body with a warning about the finished action, or show a toast if already closed."""
        if self._closed:
            self.context.tell(warning)
            return
        self.notice.say(warning, "warning")
        self.body.hide()
        self.primary.hide()
        self.cancel.setText(_("Close"))
        self.cancel.setFocus()

    def present(self) -> Self:
        self._fit()
        if parent := self.parentWidget():  # near the top, to leave room for growing
            over = parent.window().geometry()
            self.move(over.center().x() - self.width() // 2, over.top() + BELOW_PARENT_TOP)
            self._keep_on_screen()
        return super().present()

    def entered(self) -> None:
        if self.primary.isVisible():
            self.primary.click()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return handled

    def _confirmed(self) -> None:
        if all(task.done() for task in self._performing):
            self.perform(self.confirm())

    def _fit(self) -> None:
        self.ensurePolished()
        wraps = self._layout.hasHeightForWidth()
        height = self._layout.heightForWidth(self.width()) if wraps else self._layout.sizeHint().height()
        if height != self.maximumHeight():
            self.setFixedHeight(height)
            if self.isVisible():
                self._keep_on_screen()

    def _keep_on_screen(self) -> None:
        room, frame = self.screen().availableGeometry(), self.frameGeometry()
        if frame.bottom() > room.bottom():
            self.move(frame.left(), max(room.top(), room.bottom() - frame.height()))
