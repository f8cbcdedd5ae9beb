"""Later launches on macOS, which sends files, links and Dock clicks to the running process as events."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFileOpenEvent, QGuiApplication

from towpath.system.instance import Launch


class MacLaunches(QObject):
    """Queues launches until they are taken, because the first arrives before there is a window."""

    arrived = Signal()

    def __init__(self, app: QGuiApplication) -> None:
        super().__init__(app)
        self._launches: list[Launch] = []
        self._state = app.applicationState()
        app.installEventFilter(self)
        app.applicationStateChanged.connect(self._state_changed)

    def take_launches(self) -> list[Launch]:
        launches, self._launches = self._launches, []
        return launches

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        self._add(Launch(event.file() or bytes(event.url().toEncoded().data()).decode()))
        return True

    def _state_changed(self, state: Qt.ApplicationState) -> None:
        # Qt reports a click on the Dock as becoming active while already active.
        if state == self._state == Qt.ApplicationState.ApplicationActive:
            self._add(Launch())
        self._state = state

    def _add(self, launch: Launch) -> None:
        self._launches.append(launch)
        self.arrived.emit()
