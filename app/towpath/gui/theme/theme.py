"""Applies the palette, font and style sheet to the application."""

from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from towpath.gui.theme.colours import DARK, LIGHT, Colours
from towpath.gui.theme.fonts import font
from towpath.gui.theme.icons import tinted_icon
from towpath_resources import resource


class Theme(QObject):
    """The light or dark theme. It follows the system's colour scheme unless the user has chosen one."""

    changed = Signal()

    def __init__(self, app: QApplication, choice: str = "system") -> None:
        super().__init__()
        self._app = app
        self._choice = choice
        self.colours = self._chosen_colours()
        if not app.styleSheet():
            app.setFont(font())
        self._apply()
        app.styleHints().colorSchemeChanged.connect(self._update)

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def choose(self, choice: str) -> None:
        """`choice` is a value of Preferences.theme."""
        self._choice = choice
        self._update()

    def set_icon(self, target: QAbstractButton | QAction, name: str, token: str = "muted") -> None:
        """Give `target` an icon that follows the theme."""
        icon = target.findChild(_ThemedIcon) or _ThemedIcon(self, target)
        icon.show(name, token)

    def _chosen_colours(self) -> Colours:
        if self._choice == "system":
            return DARK if self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
        return DARK if self._choice == "dark" else LIGHT

    def _update(self) -> None:
        if self._chosen_colours() is not self.colours:
            self.colours = self._chosen_colours()
            self._apply()
            self.changed.emit()

    def _apply(self) -> None:
        sheet = Template(resource("style.qss").read_text("utf-8")).substitute(
            self.colours._asdict(),
            controls=resource("controls").as_posix(),
            scheme="dark" if self.dark else "light",
        )
        if sheet != self._app.styleSheet():
            self._app.setPalette(_palette(self.colours))
            self._app.setStyleSheet(sheet)


class _ThemedIcon(QObject):
    """Recolours the icon of a button or action when the theme changes."""

    def __init__(self, theme: Theme, target: QAbstractButton | QAction) -> None:
        super().__init__(target)
        self._theme = theme
        self._target = target
        theme.changed.connect(self._repaint)

    def show(self, name: str, token: str) -> None:
        self._name, self._token = name, token
        self._repaint()

    def _repaint(self) -> None:
        self._target.setIcon(tinted_icon(self._name, getattr(self._theme.colours, self._token)))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    palette = QPalette(QColor(colours.raised), QColor(colours.page))
    for colour, roles in (
        (colours.page, (role.Window, role.Base)),
        (colours.panel, (role.AlternateBase,)),
        (colours.raised, (role.Button, role.ToolTipBase)),
        (colours.text, texts),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (colours.on_accent, (role.HighlightedText,)),
        (colours.rule, (role.Light, role.Midlight)),
        (colours.edge, (role.Mid, role.Dark)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    return palette
