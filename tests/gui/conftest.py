"""Tests here are coroutines on Qt's event loop, as the program is.

Wait with `await eventually(...)`. qtbot's own waits spin a second event loop inside the test's task.
"""

import asyncio
import gc
import logging
from contextlib import ExitStack

import pytest
from PySide6.QtCore import QEvent, QLocale
from PySide6.QtWidgets import QApplication

from tests.gui.window_driver import Site, WindowDriver
from towpath.gui.context import Context
from towpath.gui.runtime import event_loop
from towpath.gui.runtime.memory import collected_on_this_thread
from towpath.gui.theme.theme import Theme


class Loop(event_loop.EventLoop):
    """pytest-qt also handles events between a test's phases, when asyncio believes that no loop runs."""

    def __init__(self, app):
        super().__init__(app)
        self._collecting = ExitStack()
        self._collecting.enter_context(collected_on_this_thread())

    def close(self):
        if not self.is_closed():
            super().close()
            gc.collect(1)
            self._collecting.close()

    def _run_batch(self):
        before = asyncio._get_running_loop()
        asyncio._set_running_loop(self)
        try:
            super()._run_batch()
        finally:
            asyncio._set_running_loop(before)


def application():
    app = QApplication.instance() or QApplication(["towpath", "-style", "Fusion"])
    app.setQuitOnLastWindowClosed(False)
    QLocale.setDefault(QLocale("en_GB"))
    return app


def pytest_asyncio_loop_factories(config, item):
    return {"qt": lambda: Loop(application())}


def pytest_itemcollected(item):
    # The offscreen platform says so whenever a dialog is raised or a menu takes the keyboard.
    offscreen = "^This plugin does not support"
    fallback = "OpenType support missing"  # for a script that Inter lacks; Qt then uses another font
    item.add_marker(pytest.mark.qt_log_ignore(offscreen, fallback, extend=True))


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture
def opened():
    """The URLs handed to the system's browser."""
    return []


@pytest.fixture
def told():
    """(message, undo) for everything that the user has been told."""
    return []


@pytest.fixture
async def make_context(qapp, qtbot, open_library, opened, told, caplog):
    made = []

    def open_url(url):
        opened.append(bytes(url.toEncoded().data()).decode())
        return True

    def make(library):
        made.append(Context(library, Theme(qapp), open_url))
        made[-1].told.connect(lambda words, undo: told.append((words, undo)))
        return made[-1]

    yield make
    for context in made:
        await context.close()
    for widget in qapp.topLevelWidgets():
        if widget.parent() is None:
            widget.hide()
            widget.deleteLater()
    for context in made:
        context.theme.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    errors = [each for each in caplog.get_records("call") + caplog.records if each.levelno >= logging.ERROR]
    assert not errors, "\n".join(map(logging.Formatter().format, errors))


@pytest.fixture
async def context(make_context, library):
    """Windows are deleted after the test, so there is no need for qtbot.addWidget."""
    return make_context(library)


@pytest.fixture
def site(publisher, clock):
    return Site(publisher, clock)


@pytest.fixture
def open_window(make_context, library):
    """Opens the real window on the test's library, or on another."""
    return lambda on=library, **size: WindowDriver(make_context(on)).open(**size)
