"""The longest turn of the window's loop while a hard article is used: python -m tests.benchmarks.article"""

import asyncio
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import qasync
from PySide6.QtWidgets import QScrollBar

from towpath.formats.article.build import read_article
from towpath.gui.app import make_application
from towpath.gui.article.find.finder import Finder
from towpath.gui.article.view import ArticleView
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.theme.theme import Theme
from towpath.library.library import Library
from towpath.model.stories import Place, Story


def table(rows, columns, letters):
    cell = "<td>" + ("The bridge turns again. " * 90)[:letters]
    return f"<table><tr>{'<th>Heading' * columns}{f'<tr>{cell * columns}' * rows}</table>"


ARTICLES = {
    "500 cells of 300 letters": table(100, 5, 300),
    "500 cells of 1,900 letters": table(100, 5, 1900),
    "500 cells of 1,900 letters, 20 to a row": table(25, 20, 1900),
    "5,000 short cells": table(500, 10, 12),
    "2,000 lines of Python": '<pre class="language-python">'
    + "if x: print('bridge', 1, None)  # why\n" * 2000,
}


async def longest_turn(action, seconds=0.4, until=lambda: True):
    """Return the most CPU time, in ms, that this thread spent between two turns of the loop."""
    longest, before, end = 0, time.thread_time(), time.monotonic() + seconds
    action()
    while time.monotonic() < end or not until():
        longest, before = max(longest, time.thread_time() - before), time.thread_time()
        await asyncio.sleep(0.001)
    return round(1000 * max(longest, time.thread_time() - before))


async def measure(context, story, html):
    article, view = read_article(html), ArticleView(context, ImageLoader(context))
    finder, bar = Finder(view), view.verticalScrollBar()
    view.resize(760, 800)
    view.show()
    steps = {
        "open": lambda: view.show_article(story, article),
        "scroll": lambda: bar.setValue(bar.maximum() // 2),
        "sideways": lambda: [each.setValue(40) for each in view.viewport().findChildren(QScrollBar)],
        "find": lambda: finder.find("bridge"),
        "resize": lambda: view.resize(600, 800),
    }
    turns = {name: await longest_turn(step, until=lambda: view.finished) for name, step in steps.items()}
    view.forget()
    view.deleteLater()
    return turns


async def main(app, folder):
    library = await Library.open(folder)
    context = Context(library, Theme(app))
    story = Story(1, Place(0, 0, 0, 1), 1, "Harbour Notes", "https://harbour.invalid/", datetime.now(UTC))
    await measure(context, story, "<p>Loads the fonts</p>")
    for name, html in ARTICLES.items():
        print(f"{name}: {await measure(context, story, html)}")
    await context.close()
    await library.close()


if __name__ == "__main__":
    application = make_application()
    with tempfile.TemporaryDirectory() as profile, qasync.QEventLoop(application) as loop:
        loop.run_until_complete(main(application, Path(profile)))
