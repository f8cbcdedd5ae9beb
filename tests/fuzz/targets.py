"""What must hold of our parsers for any input. Each target is a hypothesis test."""

import sqlite3
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import URL, atom, json_feed, rss
from tests.formats.storable import assert_storable
from tests.fuzz.damage import AWKWARD, JSON, MARKUP, real, retyped, spoilt
from tests.fuzz.databases import import_databases
from tests.fuzz.imports import IMPORT_TARGETS
from tests.support.clock import START
from tests.support.queries import SYNTAX
from towpath import wire
from towpath.formats.exports.opml import read_opml, write_opml
from towpath.intake import jobs
from towpath.intake.ingest import Arrival, ingest
from towpath.intake.polling.outcomes import record_success
from towpath.logic.search import query
from towpath.model.documents import ListedFeed
from towpath.model.errors import TowpathError
from towpath.model.pairing_link import Pairing, make_link, parse_link
from towpath.model.polling import PollState
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import View
from towpath.store.db.migrations import migrate
from towpath.store.feeds import feeds, push
from towpath.store.schema import MIGRATIONS
from towpath.store.search import index, rules
from towpath.store.views import notifiable, river_pages

OPML = b"""<?xml version="1.0" encoding="utf-8"?><opml version="2.0"><head><title>Mine</title></head><body>
<outline text="News"><outline text="Local"><outline type="rss" text="Locks" title="Lock notes"
xmlUrl="https://ann:secret@locks.test/feed?a=1&amp;b=2" htmlUrl="https://locks.test/"/></outline></outline>
<outline type="rss" url="feed://weirs.test/rss" category="/Water/Weirs,tag"/>
<outline type="include" text="More" url="https://lists.test/more.opml"/></body></opml>"""
RSS = rss(
    """<title>Locks</title><link>https://locks.test/</link><ttl>60</ttl><skipHours><hour>3</hour></skipHours>
<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>2</sy:updateFrequency>
<cloud domain="cloud.test" port="80" path="/notify" protocol="http-post"/><atom:link rel="hub" href="/hub"/>
<item><title>Café opens</title><guid>one</guid><link>/one</link><dc:creator>Ann</dc:creator>
<pubDate>Tue, 09 Jun 2026 10:00:00 GMT</pubDate><category>Food</category><comments>/one#talk</comments>
<content:encoded><![CDATA[<p>Tea <a href="tea">by</a> <img src="a.png"> 東京</p>]]></content:encoded>
<enclosure url="/one.mp3" type="audio/mpeg" length="12"/><itunes:duration>1:02</itunes:duration></item>
<item><title>Swing bridge</title><description>It &lt;b&gt;turns&lt;/b&gt; again.</description>
<media:content url="/b.jpg" medium="image" width="800"/><georss:featureName>Quay</georss:featureName></item>
<item><link>https://locks.test/three</link><source:markdown>*Three*</source:markdown></item>"""
).encode()
ATOM = atom(
    """<title type="html">Weirs</title><author><name>Bo</name></author><link rel="next" href="?page=2"/>
<at:deleted-entry ref="gone" when="2026-06-01T00:00:00Z"/>
<entry xml:base="/2026/"><id>tag:one</id><title>One</title><link href="one"/><category term="a" label="A"/>
<published>2026-06-08T09:00:00+02:00</published><updated>2026-06-09T09:00:00Z</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Eels <img src="e.png"/></p></div></content>
</entry><entry><id>tag:two</id><summary>Two</summary><link rel="enclosure" href="v.mp4" length="9"/>
</entry>"""
).encode()
JSON_FEED = json_feed(
    {
        "id": "1",
        "url": "/one",
        "title": "One",
        "content_html": "<p>Eels <img src='e.png'></p>",
        "summary": "Eels",
        "image": "e.png",
        "date_published": "2026-06-08T09:00:00+02:00",
        "date_modified": "2026-06-09T09:00:00Z",
        "tags": ["a", "b"],
        "authors": [{"name": "Ann"}],
        "attachments": [
            {"url": "a.mp3", "mime_type": "audio/mpeg", "size_in_bytes": 9, "duration_in_seconds": 1.5}
        ],
    },
    {"id": 2, "content_text": "Two\n\nhttps://weirs.test/", "author": {"name": "Bo"}},
    title="Weirs",
    home_page_url="https://weirs.test/",
    feed_url="feed.json",
    next_url="?page=2",
    hubs=[{"type": "WebSub", "url": "/hub"}],
).encode()
TOPIC = wire.Subscription(wire.SubscriptionKind.WEBSUB, "https://hub.test/", URL)
STANDING = wire.SubscriptionStatus(TOPIC, wire.SubscriptionState.FAILED, "No.")
EVENTS = [
    wire.encode_event(event)
    for event in (
        wire.Hello("abc"),
        wire.Push("1", TOPIC, "text/xml", b"<rss/>", START),
        wire.Ping("2", TOPIC),
        wire.StateChange("3", STANDING),
        wire.Missed("4", (TOPIC,)),
        wire.Reset("5"),
        wire.Heartbeat("6"),
    )
]
MESSAGES = [
    wire.encode_statuses([STANDING]),
    wire.encode_error("No."),
    wire.encode_cached_feed_request(wire.CachedFeedRequest(URL, "abc", True)),
    wire.encode_cached_feed(wire.CachedFeedResponse(URL, {"etag": "1"}, False, zlib.compress(RSS))),
]
OPERATORS = [
    "author:",
    "tag:",
    "folder:",
    "before:",
    "has:audio",
    "is:starred",
    " NEAR(",
    " AND ",
    "^",
    "{s}",
]


@cache
def _empty_library():
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, MIGRATIONS)
        return db.serialize()


def library():
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.deserialize(_empty_library())
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    return closing(db)


def subscribe(db, listed):
    return feeds.by_id(db, feeds.add(db, listed, may_reach_private_network=True, now=START, due=START)[0])


def documents(own, suffixes, words):
    seeds = own * 20 + real(*suffixes)
    return st.integers(0, len(seeds) - 1).flatmap(lambda index: spoilt(seeds[index], AWKWARD + words))


def parsed(body, content_type=None, **options):
    with suppress(TowpathError):
        return jobs.parse_feed(body, URL, content_type, **options)


def assert_kept_once(document):
    """It can be stored and read back, and it is not news a second time."""
    assert_storable(document)
    with library() as db:
        feed = subscribe(db, ListedFeed(URL))
        added = ingest(db, feed, document, Arrival.POLL, START).added
        record_success(db, feed, PollState(hints=document.hints), START, more_pages=False, announced=False)
        assert len(river_pages.older(db, View(), START, None, 100_000)) == added
        assert ingest(db, feed, document, Arrival.POLL, START).added == 0
        index.remove(db, [row[0] for row in db.execute("SELECT id FROM stories")])
        db.execute("CREATE VIRTUAL TABLE temp.left_over USING fts5vocab (main, search, instance)")
        assert not db.execute("SELECT * FROM left_over").fetchall()


@given(documents([OPML], [".opml"], MARKUP))
def opml(body):
    try:
        listed = read_opml(body)
    except TowpathError:
        return
    assert_storable(listed)
    with library() as db:
        assert all(subscribe(db, feed).title for feed in listed.feeds[:20])
    again = read_opml(write_opml(listed, START))
    assert sorted(feed.folder for feed in again.feeds) == sorted(feed.folder for feed in listed.feeds)


@given(documents([JSON_FEED], [".json"], JSON + MARKUP) | retyped(JSON_FEED))
def json_feeds(body):
    if document := parsed(body):
        assert_kept_once(document)


@given(
    documents([RSS, ATOM], [".xml", ".rss", ".atom", ".rdf"], MARKUP).flatmap(
        lambda body: st.tuples(st.just(body), spoilt(body, AWKWARD + MARKUP))
    ),
    st.sampled_from(
        [*[None] * 6, "text/xml; charset=shift_jis", "text/html; charset=utf-16", "a; charset=idna"]
    ),
    st.booleans(),
)
def xml_feeds(bodies, content_type, accept_cut_off):
    """A feed, and then the feed changed. Skipping the entries already seen gives the same stories."""
    options = {"content_type": content_type, "accept_cut_off": accept_cut_off}
    first, second = (parsed(body, **options) for body in bodies)
    if second:
        assert_kept_once(second)
    if not (first and second):
        return

    def stored(*, skipping):
        with library() as db:
            feed = subscribe(db, ListedFeed(URL))
            known = ingest(db, feed, first, Arrival.POLL, START).stories
            document = parsed(bodies[1], known=known, **options) if skipping else second
            ingest(
                db, replace(feed, fetched_at=START), document, Arrival.POLL, START, known if skipping else {}
            )
            stories = river_pages.older(db, View(), START, None, 100_000)
            return stories, river_pages.bodies(db, [story.id for story in stories])

    assert stored(skipping=True) == stored(skipping=False)


@cache
def _town():
    return parsed(RSS)


@given(
    st.lists(st.sampled_from([*SYNTAX * 4, *OPERATORS, *AWKWARD, "cafe", "\ud800"]) | st.text(max_size=3)),
    st.sampled_from([1, 1, 1, 1, 2, 60, 250]),
)
def queries(pieces, times):
    """A mute hides just what the same query finds."""
    typed = ("".join(pieces) * times)[:30_000]
    clauses = query.parse(typed)
    query.highlights(clauses, "Café opens in 東京")
    with library() as db:

        def found(**view):
            return {story.id for story in river_pages.older(db, View(**view), START, None, 10)}

        ingest(db, subscribe(db, ListedFeed(URL, folder=("a",))), _town(), Arrival.POLL, START)
        everything, matching = found(), found(query=typed)
        assert matching <= everything >= found(query=query.completing(typed))
        if clauses:
            for kind in (RuleKind.MUTE, RuleKind.ALERT):
                rules.save(db, Rule(0, kind, "rule", typed.encode(errors="replace").decode(), None))
            assert (found(muted=True), found()) == (matching, everything - matching)
            notifiable.since(db, 0, START)


def _with_retyped_data(event):
    head, mark, data = event.partition(b"data: ")
    return retyped(data).map(lambda changed: head + mark + changed + b"\n\n")


def _decoded(chunks):
    decoder = wire.EventDecoder()
    with suppress(wire.WireError):
        return [event for chunk in chunks for event in decoder.feed(chunk)]


@given(
    spoilt(b"".join(EVENTS), AWKWARD + JSON + ["\n", "\r\n", "data:", "id:", "event:"])
    | st.sampled_from(EVENTS).flatmap(_with_retyped_data),
    st.integers(1, 50),
    st.sampled_from(MESSAGES).flatmap(lambda message: spoilt(message, AWKWARD + JSON) | retyped(message)),
    spoilt(make_link(Pairing("https://relay.test:8443/a", "t" * 40)).encode(), AWKWARD),
)
def relay_messages(stream, size, message, link):
    events = _decoded([stream])
    assert _decoded(stream[at : at + size] for at in range(0, len(stream), size)) == events
    with library() as db:
        for event in events or ():
            assert _decoded([wire.encode_event(event)]) == [event]
            if subscription := getattr(event, "subscription", None):
                push.subscribers(db, [subscription])
        with suppress(wire.WireError):
            push.set_statuses(db, wire.decode_statuses(message), START)
    with suppress(wire.WireError):
        wanted = wire.decode_subscriptions(message)
        assert wire.fingerprint(wanted) == wire.fingerprint(
            wire.decode_subscriptions(wire.encode_subscriptions(wanted))
        )
    for decode, encode in (
        (wire.decode_cached_feed_request, wire.encode_cached_feed_request),
        (wire.decode_cached_feed, wire.encode_cached_feed),
    ):
        with suppress(wire.WireError):
            decoded = decode(message)
            assert decode(encode(decoded)) == decoded
    with suppress(wire.WireError):
        assert wire.decode_error(message).isprintable()
    with suppress(ValueError):
        pairing = parse_link(link.decode(errors="replace"))
        assert pairing.url.isprintable()


TARGETS = {
    target.__name__: target
    for target in (opml, json_feeds, relay_messages, queries, xml_feeds, *IMPORT_TARGETS, import_databases)
}
