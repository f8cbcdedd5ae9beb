"""Makes docs/images/river.png: the real window, on made-up feeds with drawn images.

Run it with the project's Python: python packaging/screenshot.py [--dark] [--article] [FILE]
"""

import argparse
import asyncio
import io
import os
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import qasync
from PIL import Image, ImageDraw
from PySide6.QtCore import QLocale

from towpath.gui.actions.window_actions import WindowActions
from towpath.gui.app import make_application
from towpath.gui.context import Context
from towpath.gui.theme.theme import Theme
from towpath.gui.window.main_window import MainWindow
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.rules import RuleKind
from towpath.model.stories import View, to_millis

NOW = datetime(2026, 6, 10, 12, 45, tzinfo=UTC)
FOLDERS = {
    "Harbour Notes": ("Local",),
    "Town Wire": ("Local",),
    "Field Log": ("Local",),
    "Slow Radio": ("Listening",),
    "Query Plans": ("Programming",),
    "Night Sky Notes": (),
    "The Bread Board": (),
}
SCENES = {  # sky, sun, far, near
    "harbour": ("#b5d8ea", "#fdf6e3", "#4d8ba0", "#27596e"),
    "meadow": ("#f4c98a", "#fff1cf", "#86a65c", "#4d7442"),
    "night": ("#2b3566", "#f3efdc", "#1f2750", "#141a38"),
}
BRIDGE = """<p>Volunteers freed the last bearing on Tuesday, and the first boat went through a little after
noon. The bridge had been fixed shut since its gearing cracked.</p><p>The new pinion was cast from the
original pattern, found in the loft of the <a href="office">harbour office</a>. It took three attempts.</p>
<blockquote>Two people can now open it by hand in under four minutes.</blockquote>
<p>It will swing on request at weekends until the spring.</p>"""


class Post(NamedTuple):
    feed: str
    minutes_ago: int
    title: str
    text: str
    scene: str = ""
    extra: str = ""
    same_as: int | None = None  # the number of the post that it duplicates


POSTS = (
    Post("Harbour Notes", 4, "The old swing bridge turns again after nine years", BRIDGE, "harbour"),
    Post(
        "Field Log",
        18,
        "",
        "The swifts are back over the square, a week earlier than last year. Counted forty before the rain "
        "came in.",
        extra="<georss:featureName>Market Square</georss:featureName>",
    ),
    Post(
        "Town Wire",
        25,
        "Council approves the winter ferry timetable",
        "Two more crossings on weekdays, and none after nine on Sundays.",
    ),
    Post("Town Wire", 31, "Lock 14 closes for a week in July", "The lower gates are to be replaced."),
    *(
        Post("Town Wire", 32 + n, f"Planning notice {n + 1}", "Details are at the library.")
        for n in range(23)
    ),
    Post(
        "Slow Radio",
        190,
        "Episode 112: Listening to a weir",
        "An hour beside the water with a hydrophone and a flask of tea.",
        "meadow",
        '<enclosure url="weir.mp3" type="audio/mpeg"/><itunes:duration>58:00</itunes:duration>',
    ),
    Post(
        "Query Plans",
        930,
        "Why your index is ignored when you page by offset",
        "A short tour of keyset paging, with plans before and after.",
    ),
    Post(
        "Night Sky Notes",
        1010,
        "A thin moon and two planets before dawn",
        "Look low in the east an hour before sunrise. Binoculars help, but a clear horizon matters more.",
        "night",
    ),
    Post("The Bread Board", 1200, "A slower rye", "Less starter, a colder night, and a better crust."),
    *(Post(feed, 4, "The bridge turns", "", same_as=0) for feed in ("Town Wire", "Field Log", "Slow Radio")),
)


class StoppedClock(SystemClock):
    def now(self) -> datetime:
        return NOW


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def draw(scene: str) -> bytes:
    sky, sun, far, near = SCENES[scene]
    image = Image.new("RGB", (2400, 1400), sky)
    pen = ImageDraw.Draw(image)
    pen.ellipse((1500, 220, 1800, 520), sun)
    pen.ellipse((-900, 620, 1900, 2400), far)
    pen.ellipse((500, 820, 3600, 2600), near)
    image.reduce(2).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def as_item(number: int, site_url: str) -> str:
    post = POSTS[number]
    image = f'<media:thumbnail url="{site_url}/{post.scene}.png"/>' if post.scene else ""
    link = f"{site_url}/2026/story-number-{number if post.same_as is None else post.same_as}"
    return f"""<item><title>{post.title}</title><link>{link}</link>
        <pubDate>{format_datetime(NOW - timedelta(minutes=post.minutes_ago))}</pubDate>
        <description>{escape(post.text)}</description>{image}{post.extra}</item>"""


def publish(site: Path, site_url: str) -> list[ListedFeed]:
    for scene in SCENES:
        (site / f"{scene}.png").write_bytes(draw(scene))
    for number, feed in enumerate(FOLDERS):
        items = "".join(as_item(n, site_url) for n, post in enumerate(POSTS) if post.feed == feed)
        (site / f"{number}.xml").write_text(
            f"""<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"
            xmlns:georss="http://www.georss.org/georss" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">
            <channel><title>{feed}</title>{items}</channel></rss>""",
            "utf-8",
        )
    return [ListedFeed(f"{site_url}/{n}.xml", folder=folder) for n, folder in enumerate(FOLDERS.values())]


async def read_a_little(library: Library) -> None:
    """Add the marks, label, rules and reading position of a user who was here this morning."""
    harbour = next(feed for feed in await library.subscriptions.all() if feed.title == "Harbour Notes")
    await library.subscriptions.configure([harbour.id], favourite=True)
    await library.rules.add(RuleKind.RIVER, "ferry OR boat", "Ferries")
    await library.rules.add(RuleKind.RIVER, "has:audio", "Podcasts")
    stories = (await library.stories.older(View()))[-4:]
    await library.stories.mark_seen(story.id for story in stories)
    await library.stories.star(stories[0].id)
    await library.labels.add(stories[0].id, "To hear")
    await library.stories.mark_opened(stories[1].id)
    left = {"anchor": None, "newest": stories[0].place, "when": to_millis(NOW - timedelta(minutes=185))}
    await library.settings.remember("place.river", left)
    local = next(folder for folder in await library.folders.all() if folder.name == "Local")
    await library.settings.remember("open-folders", [f"folder:{local.id}"])


async def wait_until_still(window: MainWindow) -> None:
    """Wait until the window stops changing, which means that its images have loaded."""
    before = None
    while before != (before := window.grab().toImage()):  # noqa: ASYNC110
        await asyncio.sleep(1.5)


async def take_screenshot(
    theme: Theme, feeds: list[ListedFeed], profile: Path, options: argparse.Namespace
) -> None:
    library = await Library.open(profile, StoppedClock())
    context = Context(library, theme)
    try:
        await library.settings.change(theme="dark" if options.dark else "light")
        for feed in feeds:  # one at a time, because the first of several duplicates is the one shown
            await library.opml.subscribe(OpmlList((feed,)))
            await library.poller.refresh()
        await read_a_little(library)
        for story in await library.stories.older(View()):
            if story.image:  # a missing image raises here, where the window would hide the error
                await library.media.images.thumbnail(story, story.image, 232, 168)
        window = MainWindow(context)
        actions = WindowActions(window)
        window.resize(1200, 940)
        window.show()
        await wait_until_still(window)
        window.river.cards.select(0)
        if options.article:
            actions.story_actions.open()
        await wait_until_still(window)
        options.file.parent.mkdir(parents=True, exist_ok=True)
        window.grab().save(str(options.file))
    finally:
        await context.close()
        await library.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).parents[1] / "docs/images/river.png"
    )
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--article", action="store_true", help="with the first story open")
    options = parser.parse_args()
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="2", TZ="UTC")
    if hasattr(time, "tzset"):
        time.tzset()
    app = make_application()
    QLocale.setDefault(QLocale("en_GB"))
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server,
        qasync.QEventLoop(app) as loop,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        feeds = publish(Path(folder), f"http://127.0.0.1:{server.server_port}")
        loop.run_until_complete(take_screenshot(Theme(app), feeds, Path(folder, "profile"), options))
        server.shutdown()


if __name__ == "__main__":
    main()
