from PySide6.QtCore import QLibraryInfo, QPointF, Qt, QVersionNumber
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication


def drag_and_drop(widget, point, data, actions, modifiers=Qt.KeyboardModifier.NoModifier):
    """Enters `widget` and drops `data` at `point`. Returns the action that the widget chose."""
    rest = (actions, data, Qt.MouseButton.LeftButton, modifiers)
    # Qt 6.12 deprecates the QPoint that earlier versions require.
    entry = QPointF(point) if QLibraryInfo.version() >= QVersionNumber(6, 12) else point
    QApplication.sendEvent(widget, QDragEnterEvent(entry, *rest))
    QApplication.sendEvent(widget, drop := QDropEvent(QPointF(point), *rest))
    return drop.dropAction()
