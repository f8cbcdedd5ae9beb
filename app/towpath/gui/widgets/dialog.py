"""What all dialogs have in common."""

import asyncio
import sys
from collections.abc import Awaitable
from gettext import gettext as _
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

BELOW_PARENT_TOP = 64


class Dialog(QDialog):
    """Deletes itself once it is closed and what the user asked of it is done."""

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
        """Carry out a change, even if the dialog is closed meanwhile. A failure goes to the notice."""

        async def attempt() -> None:
            try:
                await work
            except TowpathError as error:
                if self._closed:
                    raise
                (notice or self.notice).say(str(error), "danger")
            except Exception:
                (notice or self.notice).clear()  # it may be saying that work is under way
                raise

        task = self.context.run(attempt(), self)
        self._performing.add(task)
        task.add_done_callback(self._performed)

    def entered(self) -> None:
        """Enter was pressed, and not on a button."""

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
    """A question over its window: a heading, a body and two buttons, as tall as they need."""

    def __init__(self, context: Context, parent: QWidget | None, title: str, action: str) -> None:
        super().__init__(context, parent, title)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.primary = button(action, self._confirmed, "primary")
        self.cancel = button(_("Cancel"), self.reject)

    def arrange(self, width: int, *parts: Part, aside: Part = None) -> None:
        """`aside` goes at the other end of the buttons' row."""
        self.body = group(column(*parts))
        # Not a QDialogButtonBox, which takes the focus off its buttons whenever it is restyled.
        buttons = (self.primary, self.cancel) if sys.platform == "win32" else (self.cancel, self.primary)
        for each in buttons:
            each.setProperty("wide", True)
        footer = row(aside, STRETCH, *buttons)
        footer.setContentsMargins(0, 4, 0, 0)
        self._layout = column(self.heading, self.body, self.notice, footer)
        self._layout.setContentsMargins(MARGIN, MARGIN - 4, MARGIN, GAP + 4)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._layout)
        self.setFixedWidth(width)

    async def confirm(self) -> None:
        """What the primary button does."""
        self.accept()

    def conclude(self, warning: str) -> None:
        """It is done, but there is something that the user should read before the dialog goes."""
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
