"""Selecting a passage of the article, also with the keyboard."""

from PySide6.QtCore import QPoint, Qt

from towpath.gui.article.view import ArticleView

_BY_KEYBOARD = Qt.TextInteractionFlag.TextSelectableByKeyboard


def selected(view: ArticleView) -> str:
    """The selection, as Copy would give it."""
    return view.createMimeDataFromSelection().text().strip() if view.textCursor().hasSelection() else ""


def show_caret(view: ArticleView) -> None:
    """Put a caret at the top of the screen. The arrow keys then move it, and no longer scroll."""
    view.setFocus()
    if not view.has_caret:
        view.setTextInteractionFlags(view.textInteractionFlags() | _BY_KEYBOARD)
        view.setTextCursor(view.cursorForPosition(QPoint(0, view.typography.em(1.5))))


def hide_caret(view: ArticleView) -> None:
    view.setTextInteractionFlags(view.textInteractionFlags() & ~_BY_KEYBOARD)
