"""Months of a publisher's churn, with a known truth: each post must become exactly one story."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

import pytest

from tests.support.clock import START
from tests.support.feeds import rss
from tests.support.libraries import subscribe, write_stored
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest

DAYS = 90
VOCABULARY = [first + second + third for first in "bdklmnprst" for second in "aeiou" for third in "gklmnrst"]
IDS = ("opaque", "link", "none", "row", "constant", "counter")
NOISE = ("", "utm_campaign", "PHPSESSID", "unheard_of")


@dataclass
class Post:
    number: int
    title: str
    text: str
    date: datetime
    serial: int  # starts again when the blog is reinstalled
    is_weekly: bool = False


class Site:
    def __init__(self, dice, ids, noise):
        self.dice, self.ids, self.noise = dice, ids, noise
        self.is_podcast, self.window = dice.random() < 0.3, dice.randint(3, 6)
        self.posts, self.count, self.serial, self.cms = [], 0, 0, 0

    def words(self, count):
        return " ".join(self.dice.choices(VOCABULARY, k=count))

    def corrected(self, text):
        return f"{text.rpartition(' ')[0]} {self.words(1)}"

    def publish(self, day, title=None):
        self.count += 1
        self.serial += 1
        date = day + timedelta(seconds=self.count)
        post = Post(self.count, title or self.words(5), self.words(40), date, self.serial, bool(title))
        self.posts = [post, *(each for each in self.posts if not (title and each.is_weekly))][: self.window]

    def pass_a_day(self, number):
        """At most one thing happens to the posts that are there, and then others are published."""
        day, post = START + timedelta(days=number), self.posts and self.dice.choice(self.posts)
        event = self.dice.choices(
            ("nothing", "correction", "headline", "live", "revision", "new cms", "reinstall"),
            (20, 4, 4, 4, 3, 1, 1),
        )[0]
        if event == "new cms":
            self.cms += 1
        elif event == "reinstall":
            self.posts, self.serial = [], 0
        elif post and event == "headline":
            post.title = self.words(5)
        elif post and event == "correction":
            post.text = self.corrected(post.text)
        elif len(self.posts) > 1 and number % 7 and event in ("live", "revision"):
            # Nothing else is published that day. A re-dated post with a new id, and no other post to show
            # that all ids change, is rightly taken for new.
            post.text = f"{self.words(15)} {post.text}" if event == "live" else self.corrected(post.text)
            post.date = day - timedelta(minutes=1)
            return
        for _post in range(self.dice.choice((0, 0, 1, 2))):
            self.publish(day)
        if number % 7 == 0:
            self.publish(day, "This week")

    def document(self):
        return rss(*(self.item(row, post) for row, post in enumerate(self.posts)))

    def item(self, row, post):
        noise = f"?{self.noise}=x{self.dice.getrandbits(64):x}" if self.noise else ""
        slug = "weekly" if post.is_weekly else post.title.replace(" ", "-")
        link = f"https://site.invalid/{'abcdefghijklmnopqrstuvwxyz'[self.cms]}/{slug}{noise}"
        guid = {
            "opaque": f"{self.cms}-{post.number}",
            "link": link,
            "none": "",
            "row": str(row),
            "constant": "post",
            "counter": f"https://site.invalid/?p={post.serial}",
        }[self.ids]
        audio = f'<enclosure url="https://cdn.invalid/{self.cms}/{post.number}.mp3{noise}"/>'
        return (
            f'<item><title>{post.title}</title><link>{link}</link><guid isPermaLink="false">{guid}</guid>'
            f"<pubDate>{format_datetime(post.date)}</pubDate>{audio if self.is_podcast else ''}"
            f"<description>{escape(f'<p>{post.text}</p>')}</description></item>"
        )


def follow_for_months(db, feed, site):
    story_of, unparsed = {}, {}
    for day in range(DAYS):
        site.pass_a_day(day)
        document = jobs.parse_feed(site.document(), feed.url, None, known=unparsed)
        unparsed = ingest(db, feed, document, Arrival.POLL, START + timedelta(days=day + 1), unparsed).stories
        for post, source in zip(site.posts, document.sources, strict=True):
            story_id = unparsed[source]
            assert story_of.setdefault(post.number, story_id) == story_id, f"day {day}: {post} came again"
        assert len(set(story_of.values())) == len(story_of), f"day {day}: a story was overwritten"
    assert db.execute("SELECT count(*) FROM stories").fetchone()[0] == len(story_of) > DAYS // 2


@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("ids", IDS)
async def test_each_post_becomes_one_story(library, ids, noise):
    feed, site = (
        await subscribe(library, "https://site.invalid/feed"),
        Site(random.Random(ids + noise), ids, noise),
    )
    await write_stored(library, follow_for_months, feed, site)
