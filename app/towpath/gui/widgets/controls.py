"""Controls that several dialogs use."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit, QRadioButton, QWidget

from towpath.gui.context import Context
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import button
from towpath.gui.widgets.layouts import field, row
from towpath.gui.widgets.name_prompt import NameDialog
from towpath.model.feeds import Credentials, Folder
from towpath.model.translation import _

T = TypeVar("T")


def line_edit(placeholder: str = "", text: str = "", *, read_only: bool = False) -> QLineEdit:
    made = QLineEdit(text)
    made.setPlaceholderText(placeholder)
    made.setCursorPosition(0)
    made.setReadOnly(read_only)
    return made


def radio(name: str) -> QRadioButton:
    """Return a radio button that is a tab stop only while checked. Qt 6.8 stops at a group's first."""
    made = QRadioButton(name)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.toggled.connect(
        lambda on: made.setFocusPolicy(Qt.FocusPolicy.TabFocus if on else Qt.FocusPolicy.NoFocus)
    )
    return made


class Segments(QFrame, Generic[T]):
    """A segmented control. It is made of radio buttons, for the keyboard and screen readers."""

    def __init__(self, names: Mapping[T, str], chosen: Callable[[T], object] | None = None) -> None:
        super().__init__()
        self.setProperty("kind", "segments")
        self._buttons = {value: radio(name) for value, name in names.items()}
        if chosen:
            for each in self._buttons.values():
                each.clicked.connect(lambda: chosen(self.value))
        self.setLayout(row(*self._buttons.values(), gap=2, margins=(2, 2, 2, 2)))

    @property
    def value(self) -> T:
        return next(value for value, each in self._buttons.items() if each.isChecked())

    def choose(self, value: T) -> None:
        self._buttons[value].setChecked(True)


class SignInFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.password = QLineEdit(), QLineEdit()
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        for each in (self.name, self.password):
            each.textChanged.connect(self.changed)
        self.setLayout(row(field(_("User name"), self.name), field(_("Password"), self.password), gap=12))

    def credentials(self) -> Credentials | None:
        """Return what was typed. Either part may be empty, as some servers take only a token."""
        name, password = self.name.text().strip(), self.password.text()
        return Credentials(name, password) if name or password else None

    def clear(self) -> None:
        self.name.clear()
        self.password.clear()

    def ask(self) -> None:
        self.show()
        wanted = self.password if self.credentials() else self.name
        wanted.setFocus()
        wanted.selectAll()


class FolderChooser(QWidget):
    """Chooses a folder path. It creates no folder, so cancelling the dialog leaves nothing behind."""

    shown = Signal(object)  # the Folder, or None for no folder or one that is yet to be created

    def __init__(self, context: Context, folder_id: int | None) -> None:
        super().__init__()
        self.changed_by_user = False
        self._context = context
        self._paths: list[tuple[str, ...]] = []
        self._folders: dict[tuple[str, ...], Folder] = {}
        self._box = QComboBox()
        self._box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._box.activated.connect(self._chosen)
        self._add((), _("No folder"))
        self._box.currentIndexChanged.connect(lambda at: self.shown.emit(self._folders.get(self._paths[at])))
        self.setLayout(row(field(_("Folder"), self._box, button(_("New folder…"), self._ask_for_new))))
        self._loading = context.run(self._load(folder_id), self)

    async def path(self) -> tuple[str, ...]:
        await self._loading
        return self._paths[self._box.currentIndex()]

    async def _load(self, folder_id: int | None) -> None:
        folders = await self._context.library.folders.all()
        self._folders = {folder.path: folder for folder in folders}
        for folder in folders:
            self._add(folder.path, " › ".join(folder.path))
            if folder.id == folder_id:
                self._box.setCurrentIndex(len(self._paths) - 1)

    def _add(self, path: tuple[str, ...], name: str) -> None:
        self._paths.append(path)
        self._box.addItem(name)

    def _chosen(self) -> None:
        self.changed_by_user = True

    def _ask_for_new(self) -> None:
        NameDialog(self._context, self.window(), _("New folder"), "", self._named).present()

    def _named(self, name: str) -> None:
        if (name,) not in self._paths:
            self._add((name,), name)
        self._box.setCurrentIndex(self._paths.index((name,)))
        self._chosen()


class Switch(QCheckBox):
    """An on/off switch. It is a tick box to the keyboard and to screen readers."""

    def __init__(self, theme: Theme, switched: Callable[[bool], object]) -> None:
        super().__init__()
        self._theme = theme
        self.setFixedSize(44, 28)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: switched(self.isChecked()))

    def hitButton(self, position: QPoint) -> bool:
        return self.rect().contains(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, on = self._theme.colours, self.isChecked()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(QColor(colours.accent), 2))
                painter.drawRoundedRect(QRectF(1, 1, 42, 26), 13, 13)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent if on else colours.outline))
            painter.drawRoundedRect(QRectF(4, 4, 36, 20), 10, 10)
            painter.setBrush(QColor(colours.on_accent))
            painter.drawEllipse(QRectF(23 if on else 7, 7, 14, 14))
