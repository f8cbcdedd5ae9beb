"""Commands: named QActions that keep their own enabled and checked states up to date."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QWidget

Key = str | QKeySequence.StandardKey
Condition = Callable[[], object]

NATIVE = QKeySequence.SequenceFormat.NativeText
KEYPAD_ENTER = QKeySequence(Qt.Key.Key_Enter)


class Commands(QObject):
    def __init__(self, window: QWidget, menus: dict[str, QMenu]) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}
        self.menus = menus
        self._window = window
        self._bindings: list[tuple[Callable[[Any], None], Callable[[], object]]] = []
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._leave_space_to_buttons)

    def add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        run: Callable[[], object],
        *keys: Key,
        enabled: Condition | None = None,
        checked: Condition | None = None,
        within: QWidget | None = None,
        repeats: bool = True,
    ) -> QAction:
        """Add a command to `menu`. Its keys work anywhere in the window, or only `within` one widget."""
        action = self.actions[name] = QAction(text, self)
        action.setMenuRole(QAction.MenuRole.NoRole)
        sequences: list[QKeySequence] = []
        for key in keys:
            found = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)[:1]
            sequences += [each for each in found if each not in sequences]
        action.setShortcuts(sequences)
        action.setAutoRepeat(repeats)
        action.triggered.connect(lambda: run())
        menu.addAction(action)
        if within:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            within.addAction(action)
        if enabled:
            self.bind(action.setEnabled, lambda: bool(enabled()))
        if checked:
            action.setCheckable(True)
            self.bind(action.setChecked, lambda: bool(checked()))
        return action

    def add_switch(
        self,
        menu: QMenu,
        name: str,
        text: str,
        switch: Callable[[bool], object],
        *keys: Key,
        checked: Condition,
        enabled: Condition | None = None,
    ) -> None:
        """Add a command with a tick. `switch` receives the new state."""
        action: QAction = self.add(
            menu, name, text, lambda: switch(action.isChecked()), *keys, enabled=enabled, checked=checked
        )

    def bind(self, setter: Callable[[Any], None], value: Callable[[], object]) -> None:
        """Have every `update` call `setter(value())`."""
        self._bindings.append((setter, value))

    def update(self) -> None:
        for setter, value in self._bindings:
            setter(value())

    def popup_menu(self, *groups: str) -> QMenu:
        """A context menu of the enabled commands in `groups`, each a space-separated list of names."""
        self.update()
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in groups:
            menu.addSeparator()
            menu.addActions([self.actions[name] for name in group.split() if self.actions[name].isEnabled()])
        return menu

    def add_reworded(self, menu: QMenu, name: str, text: str) -> None:
        """Add an existing command to `menu` under another label."""
        action = self.actions[name]
        menu.addAction(f"{text}\t{action.shortcut().toString(NATIVE)}", action.trigger)

    def key_rows(self) -> list[tuple[str, str, str]]:
        """(menu, keys, command) for the list of shortcuts, with the menus used for reading first."""
        reading = {self.actions["next"], self.actions["open"]}
        return [
            (
                menu.title(),
                ", ".join(keys.toString(NATIVE) for keys in action.shortcuts() if keys != KEYPAD_ENTER),
                action.iconText().rstrip("…"),
            )
            for menu in sorted(self.menus.values(), key=lambda menu: reading.isdisjoint(menu.actions()))
            for action in menu.actions()
            if action.shortcuts()
        ]

    def _leave_space_to_buttons(self, _old: QWidget | None, new: QWidget | None) -> None:
        self.actions["read_on"].setEnabled(not isinstance(new, QAbstractButton))
