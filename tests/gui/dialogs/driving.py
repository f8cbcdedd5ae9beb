"""Using a dialog as a person does: by what is written on it."""

from base64 import b64encode

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog, QLabel, QWidget
from shiboken6 import isValid

from tests.support.publisher import Reply
from tests.support.waiting import eventually

ISOLATES = dict.fromkeys(map(ord, "\N{FIRST STRONG ISOLATE}\N{POP DIRECTIONAL ISOLATE}"))


def plain(text):
    return text.translate(ISOLATES)


def showing(dialog, kind=QWidget):
    return [each for each in dialog.findChildren(kind) if each.isVisible() and each.window() is dialog]


def text_of(dialog):
    return plain("\n".join(label.text() for label in showing(dialog, QLabel)))


async def says(dialog, words):
    try:
        await eventually(lambda: words in text_of(dialog), seconds=20)
    except TimeoutError:
        raise AssertionError(f"{words!r} is not in {text_of(dialog)!r}") from None


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def control(dialog, name):
    """The visible control that a screen reader calls `name`, or None."""
    return next((each for each in showing(dialog) if name_of(each) == name), None)


async def press(dialog, name):
    button = await eventually(lambda: (found := control(dialog, name)) and found.isEnabled() and found)
    button.setFocus()
    QTest.keyClick(button, Qt.Key.Key_Space)


def fill(dialog, name, text):
    field = control(dialog, name)
    field.setFocus()
    field.selectAll()
    field.insert(text)


def key(dialog, name, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(dialog.focusWidget() or dialog, getattr(Qt.Key, f"Key_{name}"), modifier)


def pick(dialog, name, text):
    box = control(dialog, name)
    assert box.findText(text) >= 0
    box.setFocus()
    key(dialog, "Home")
    for _step in range(box.findText(text)):
        key(dialog, "Down")


def is_open(dialog):
    return isValid(dialog) and dialog.isVisible()


async def closes(dialog):
    await eventually(lambda: not is_open(dialog))


async def opened_over(widget):
    return await eventually(
        lambda: next((each for each in widget.findChildren(QDialog) if each.isVisible()), None)
    )


def rows(view):
    """What a screen reader gets for each row."""
    model = view.model()
    return [model.index(row, 0).data(Qt.ItemDataRole.AccessibleTextRole) for row in range(model.rowCount())]


def locked(body, login="ann:secret"):
    """A route that wants a name and password."""

    def answer(asked):
        if asked.headers.get("Authorization") == f"Basic {b64encode(login.encode()).decode()}":
            return Reply(body)
        return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="feeds"'})

    return answer


def page_naming(*urls):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{url}">' for url in urls)
    return f"<!doctype html><html><head>{links}</head><body></body></html>"
