"""Has release f07c75c write a library, its backups or a relay's data. Never imported: see `releases.py`.

It runs with that commit's `towpath` and `tests.support` on the path, so it must not follow later renames.
It prints what it wrote as JSON, with all that the publisher served, for the tests to serve again.
"""

import asyncio
import json
import ssl
import sys
from contextlib import closing
from datetime import timedelta
from email.utils import format_datetime
from pathlib import Path

import httpx
import trustme

import towpath
from tests.relay.harness import Relay, websub
from tests.support.articles import TEASER, page
from tests.support.clock import START, ManualClock
from tests.support.feeds import item, link, rss
from tests.support.firehose import Firehose, marker, post
from tests.support.hubs import Hub
from tests.support.libraries import check, follow, stories, titles
from tests.support.lists import listing, outline
from tests.support.publisher import Publisher
from tests.support.resolver import StandInResolver
from tests.support.waiting import eventually
from towpath.library import Library
from towpath.model.feeds import Notify, Push
from towpath.model.pairing_link import Pairing, make_link
from towpath.model.rules import RuleKind
from towpath.model.stories import View

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
EPISODE = '<enclosure url="https://cdn.invalid/{}.mp3?token=abc" type="audio/mpeg" length="1000"/>'


class Site:
    def __init__(self, publisher):
        self.publisher, self.served = publisher, {}

    def serve(self, path, body):
        self.served[path] = body if isinstance(body, str) else body.decode()
        return self.publisher.serve(path, body, host="site.test")


def odd_items(name, when):
    """One item for each thing that identity can rest on."""
    fields = (
        f"<title>{name} by link</title><link>https://site.invalid/{name}?utm_source=a</link>",
        f"<title>{name} by title</title><description>Words.</description>",
        f"<description>{name} has no title, only a text.</description>",
        f"<title>{name} by URL id</title><guid>http://www.site.invalid/{name}/?sid=1f</guid>",
        f"<title>{name} by number</title><guid isPermaLink='false'>{len(name)}</guid>",
    )
    return [
        *(f"<item>{each}<pubDate>{format_datetime(when)}</pubDate></item>" for each in fields),
        item(f"{name} naïve Łódź 運河", when),
        item(f"{name} episode", when, extra=EPISODE.format(name)),
    ]


async def story(library, title):
    return next(each for each in await stories(library) if each.title == title)


async def add_feeds(library, site):
    """Ordinary feeds, with every kind of mark and setting."""
    article = site.serve("/bridge", page())
    notes = [
        item("Swing bridge", START - HOUR, text=TEASER, link=article),
        item("Lock gates", START - 2 * HOUR, extra=EPISODE.format("gates") + "<category>Locks</category>"),
        item("Crypto barge", START - 3 * HOUR),
        item("Flood warning", START - 4 * HOUR),
        item("Undated"),
    ]
    withdrawn = item("Withdrawn", START - 5 * HOUR)
    feed = await follow(library, site.serve("/notes", rss(*notes, withdrawn)), folder=("Canals", "Locks"))
    site.serve("/notes", rss(*notes, head=f'<at:deleted-entry ref="withdrawn" when="{START.isoformat()}"/>'))
    await check(library, feed)
    site.serve("/notes", rss(*notes, withdrawn))  # as a stale cache would
    await library.subscriptions.rename(feed.id, "My notes")
    await library.subscriptions.configure([feed.id], favourite=True, notify=Notify.ALWAYS)
    await library.subscriptions.set_interval(feed.id, 2 * HOUR)
    await library.media.full_texts.fetch((await story(library, "Swing bridge")).id)
    for title in ("Swing bridge", "Lock gates"):
        await library.stories.star((await story(library, title)).id)
    await library.stories.mark_opened((await story(library, "Lock gates")).id)
    await library.stories.mark_seen([(await story(library, "Undated")).id])

    paid = await follow(library, site.serve("/paid", rss(item("Paid", START - DAY), title="Paid")))
    await library.subscriptions.configure([paid.id], withheld=True, apart=True)

    copied = item("Shared wire story on the river levels", START - 6 * HOUR)
    await follow(library, site.serve("/one", rss(copied, title="One")), folder=("Canals",))
    two = await follow(library, site.serve("/two", rss(copied, item("Swept", START - DAY), title="Two")))
    await library.stories.mark_all_seen(View(feed_id=two.id))

    left = rss(item("Kept after leaving", START - DAY), item("Dropped", START - DAY), title="Left")
    gone = await follow(library, site.serve("/left", left))
    await library.stories.star((await story(library, "Kept after leaving")).id)
    await library.subscriptions.unsubscribe([gone.id])


async def add_pruned_feed(library, site):
    old, recent = odd_items("Pruned", START - 100 * DAY), odd_items("Fresh", START - 2 * DAY)
    feed = await follow(library, site.serve("/odd", rss(*recent, *old, title="Odd")))
    await library.subscriptions.configure([feed.id], notify=Notify.ALWAYS)
    assert await library.retention.choose(30, feed.id) == len(old)
    # Without this, retention would hide a pruned story's return.
    await library.retention.choose(0, feed.id)


async def add_list_and_firehose(library, site):
    listed = site.serve("/listed", rss(item("Listed story", START - DAY), title="Listed"))
    await library.reading_lists.follow(site.serve("/list.opml", listing(outline(listed, "Listed"))))
    await library.poller.refresh()

    hose = Firehose(site.publisher)
    [found] = await library.finding.find(hose.url)
    await library.finding.subscribe(found, filter_="canal")
    library.start()
    await eventually(lambda: len(hose.connections) == 2)
    hose.send(post("Canal stream"), post("Filtered out"), marker(int(START.timestamp())))

    async def streamed():
        return "Canal stream" in await titles(library)

    await eventually(streamed)


async def describe(library):
    found = {
        each.id: each
        for view in (View(starred=True), View(muted=True))
        for each in await stories(library, view)
    }
    feeds = await library.subscriptions.all()
    for feed in feeds:
        found |= {each.id: each for each in await stories(library, View(feed_id=feed.id, every_copy=True))}
    bodies, full_texts = await library.stories.bodies(found), await library.media.full_texts.of(found)
    folders = {each.id: each.path for each in await library.folders.all()}
    return {
        "river": [each.id for each in await stories(library, View())],
        "stories": {
            each.id: {
                "title": each.title,
                "link": each.link,
                "summary": each.summary,
                "html": bodies[each.id],
                "full_text": full_texts[each.id].html if each.id in full_texts else None,
                "enclosures": [enclosure.url for enclosure in each.enclosures],
                "categories": each.categories,
                "marks": [each.seen, each.opened, each.starred],
            }
            for each in found.values()
        },
        "feeds": {each.url: [each.title, folders.get(each.folder_id)] for each in feeds},
        "rules": [[each.kind, each.name, each.query] for each in await library.rules.all()],
    }


async def write_library(folder):
    with closing(Publisher()) as publisher:
        site, clock = Site(publisher), ManualClock()
        library = await Library.open(folder / "profile", clock, StandInResolver())
        await library.settings.change(compact=True, theme="dark", load_pictures=False)
        await add_feeds(library, site)
        await add_pruned_feed(library, site)
        await library.rules.add(RuleKind.MUTE, "crypto")
        await library.rules.add(RuleKind.ALERT, "flood OR pruned", "Floods")
        await library.rules.add(RuleKind.RIVER, "has:audio", "Listening")
        await add_list_and_firehose(library, site)
        await library.stop()
        await library.backups.write(folder / "whole.towpath")
        written = await describe(library)
        await library.close()
        return written | {"port": publisher.port, "served": site.served, "now": clock.now().isoformat()}


async def write_relay(folder, place):
    """A relay with a push in its log that neither of its readers, an app and a bare token, has read."""
    clock, resolver = ManualClock(), StandInResolver()
    # Only over HTTPS does a hub get a secret, without which its pushes are stored as mere pings.
    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert("hub.test").configure_cert(serving)
    authority.configure_trust(trusting)
    with closing(Hub("hub.test", serving)) as hub, closing(Publisher()) as publisher:
        async with httpx.AsyncClient() as http:
            relay = Relay(place if "://" in place else Path(place), clock, resolver, trusting, http)
            await relay.start(share_copies=True)
            site = Site(publisher)
            url = publisher.url("/feed", "site.test")
            head = link("hub", hub.address) + link("self", url)
            site.serve("/feed", rss(item("Polled", START - HOUR), head=head))

            library = await Library.open(folder / "profile", clock, resolver)
            await library.relay.connect(make_link(Pairing(relay.url, (await relay.admit("app")).token)))
            feed = await follow(library, url)

            async def is_live():
                clock.advance(seconds=1)
                await library.relay.catch_up()
                return (await library.subscriptions.get(feed.id)).push is Push.LIVE

            await eventually(is_live)
            await library.close()

            reader = await relay.admit("bare")

            async def has_joined():
                clock.advance(seconds=1)
                [standing] = await reader.want(websub(hub, url))
                return standing.state == "live"

            await eventually(has_joined)
            copied = site.serve("/copied", rss(item("Copied")))
            assert await reader.copy(copied)
            await reader.news()
            unread = rss(item("Unread", START), item("Polled", START - HOUR), head=head)
            site.serve("/feed", unread)
            assert await asyncio.to_thread(hub.push, url, unread) < 300
            await relay.stop()
        subscriber = hub.subscribers[url]
        return {
            "port": publisher.port,
            "served": site.served,
            "now": clock.now().isoformat(),
            "relay_port": httpx.URL(relay.url).port,
            "reader": {"token": reader.token, "cursor": reader.cursor},
            "subscriber": [subscriber.topic, subscriber.callback, subscriber.secret],
            "copied": copied,
        }


if __name__ == "__main__":
    assert Path(towpath.__file__).resolve().is_relative_to(Path.cwd().resolve()), "this is not the release"
    what, folder, *rest = sys.argv[1:]
    write = {"library": write_library, "relay": write_relay}[what]
    print(json.dumps(asyncio.run(write(Path(folder), *rest))))
