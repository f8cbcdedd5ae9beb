"""Search, mutes, alerts, favourites and copies, through the library."""

from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles, write_stored
from tests.support.queries import typed
from tests.support.waiting import eventually
from towpath.model.feeds import Notify
from towpath.model.rules import RuleKind
from towpath.model.status import Change
from towpath.model.stories import View
from towpath.store.stories import mutations

DAY = timedelta(days=1)
AUDIO = '<enclosure url="http://a.invalid/weir.mp3"/>'
TOWN = [
    item(
        "Bridge",
        START,
        text="The old <b>swing</b> bridge turns. Café open.",
        extra="<category>Boats</category>",
    ),
    item(
        "Ferry", START - 3 * DAY, text="A bridge to swing on, says Søren.", extra="<author>Ann Lock</author>"
    ),
    item("Weir", START - 6 * DAY, text='An hour of "water" 🚣', extra=AUDIO),
]
CODE = [
    item("Templates", START - 9 * DAY, text="C++20 is here"),
    item("Pointers", START - 12 * DAY, text="Plain C and a bridge"),
    item("天気", START - 15 * DAY, text="今日の東京は晴れです。हिन्दी समाचार"),
]
SEARCHES = {
    "swing bridge": "Bridge Ferry",
    "BRIDGE swing": "Bridge Ferry",
    '"swing bridge"': "Bridge",
    "bridge -swing": "Pointers",
    "-bridge": "Weir Templates 天気",
    "ferry OR weir": "Ferry Weir",
    "bridge café OR plain": "Bridge Pointers",
    "bri*": "Bridge Ferry Pointers",
    "swi* -caf*": "Ferry",
    "templ* OR has:audio": "Weir Templates",
    "cafe": "Bridge",
    "soren": "Ferry",
    "title:bridge": "Bridge",
    "author:lock": "Ferry",
    "tag:boats": "Bridge",
    "feed:wire bridge": "Bridge Ferry",
    'feed:"town"': "Templates Pointers 天気",
    "folder:local -is:unseen": "Ferry",
    "-folder:news": "Templates Pointers 天気",
    "is:starred": "Weir",
    "after:2026-06-06": "Bridge Ferry",
    "before:2026-06-03 after:2026-05-28": "Templates Pointers",
    "東京": "天気",
    "京東": "",
    "हिन्दी": "天気",
    "हिन्दू": "",
    "C++": "Templates",
    "c": "Pointers",
    "🚣": "Weir",
    '"': "Weir",
    "a AND (": "Pointers",
    "'; DROP TABLE stories; -- {s} NEAR(": "",
    "b": "",
}


@pytest.fixture
async def town(library, publisher):
    await follow(library, publisher.serve("/code", rss(*CODE, title="Town")))
    feed = await follow(
        library, publisher.serve("/", rss(*TOWN, title="Town Wire")), folder=("News", "Local")
    )
    _bridge, ferry, weir, *_code = await stories(library)
    await library.stories.mark_seen([ferry.id])
    await library.stories.star(weir.id)
    return feed


async def found(library, query="", **view):
    return " ".join(await titles(library, View(query=query, **view)))


@pytest.mark.parametrize(
    ("few", "common", "near"),
    [(2000, 1, 9), (1, 2, 0), (1, 0, 0), (1, 2, 2), (1, 0, 2)],
    ids=["sort", "list", "ask", "near, then list", "near, then ask"],
)
async def test_every_way_of_searching_finds_the_same(library, town, monkeypatch, few, common, near):
    for name, value in {
        "views.selection.FEW": few,
        "search.compiler.FEW": few,
        "search.compiler.ENOUGH_NEARBY": few,
        "search.compiler.COMMON": common,
        "views.selection.NEAR": near,
    }.items():
        monkeypatch.setattr(f"towpath.store.{name}", value)
    assert {query: await found(library, query) for query in SEARCHES} == SEARCHES
    for query, matching in SEARCHES.items():
        view, expected = View(query=query), matching.split()
        assert await library.stories.count(view) == len(expected)
        assert await library.stories.count_unseen(view) == len(set(expected) - {"Ferry"})


async def test_a_mute_hides_just_what_its_query_finds(library, town):
    everything = (await found(library)).split()
    for query, matching in SEARCHES.items():
        rule = await library.rules.add(RuleKind.MUTE, query)
        assert await found(library, muted=True) == matching
        assert (await found(library)).split() == [each for each in everything if each not in matching.split()]
        await library.rules.delete(rule)


@pytest.mark.parametrize(
    "mutes",
    [
        ("cafe", "ferry OR templ*", "nothing"),
        ("title:bridge", "bridge plain", "has:audio"),
        ("c++", "swing -cafe", "東京 OR is:starred"),
    ],
)
async def test_mutes_together_hide_what_each_would_and_the_counts_agree(library, town, mutes):
    hidden = {title for query in mutes for title in await titles(library, View(query=query))}
    left = [story for story in await stories(library) if story.title not in hidden]
    for query in mutes:
        await library.rules.add(RuleKind.MUTE, query)
    assert (await stories(library), set(await titles(library, View(muted=True)))) == (left, hidden)
    unseen = Counter(story.feed_id for story in left if not story.seen)
    assert await library.stories.unseen_counts() == unseen
    assert await library.stories.unseen_counts(most=1) == dict.fromkeys(unseen, 1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(query=typed)
async def test_nothing_typed_is_an_error(library, town, query):
    assert set((await found(library, query)).split()) <= set((await found(library)).split())


async def test_the_index_follows_edits_and_can_be_rebuilt(library, town, publisher):
    publisher.serve("/", rss(item("Bridge", START, text="Now a tunnel.")))
    await check(library, town)
    await write_stored(library, mutations.save_full_text, (await stories(library))[0].id, "<p>Unabridged</p>")
    for _ in range(2):
        assert (await found(library, "tunnel unabridged"), await found(library, "cafe")) == ("Bridge", "")
        await library.rebuilds.rebuild_index()


async def test_mutes_cover_the_future_name_their_rule_and_run_out(library, town, publisher, clock):
    changes = []
    await library.rules.add(RuleKind.MUTE, "bridge", "No bridges", lasting=DAY)
    await library.rules.add(RuleKind.MUTE, "has:audio")
    publisher.serve("/", rss(item("Later", START, text="Another bridge")))
    await check(library, town)
    assert [(story.title, story.muted_by) for story in await stories(library, View(muted=True))] == [
        *((title, "No bridges") for title in ("Later", "Bridge", "Ferry")),
        ("Weir", "has:audio"),
        ("Pointers", "No bridges"),
    ]
    assert town.id not in await library.stories.unseen_counts()
    assert await found(library, starred=True) == "Weir"
    library.changes.listen(changes.append)
    library.start()
    await eventually(lambda: START + DAY in clock.alarms)
    clock.advance(days=1)
    await eventually(lambda: Change.RULES in changes)
    assert await found(library, muted=True) == "Weir"


async def test_favourites_wait_until_seen(library, town):
    await library.folders.set_favourite((await library.folders.all())[0].id, True)
    assert await found(library, favourites=True) == "Bridge Weir"
    await library.stories.mark_all_seen(View(favourites=True))
    assert await found(library, favourites=True) == ""
    assert [story.favourite for story in await stories(library)] == [True] * 3 + [False] * 3


async def test_a_feed_kept_apart_is_read_on_its_own(library, town):
    await library.subscriptions.configure([town.id], apart=True)
    assert await found(library) == "Templates Pointers 天気"
    assert await found(library, feed_id=town.id) == "Bridge Ferry Weir"
    assert await found(library, "ferry") == "Ferry"


async def test_what_is_news(library, town, publisher):
    async def news(*names, **configured):
        await library.subscriptions.configure([town.id], **configured)
        last = await library.stories.last_stored()
        publisher.serve("/", rss(*map(item, names), item("Bridge", START, text=f"Edited for {names}")))
        await check(library, town)
        return [
            (each.story.title, each.urgent, each.alert)
            for each in (await library.stories.news_since(last))[0]
        ]

    assert await library.stories.news_since(0) == ([], 6)
    await library.rules.add(RuleKind.ALERT, "flood*", "Floods")
    await library.rules.add(RuleKind.MUTE, "gossip")
    assert await news("Fete", "Gossip", "Flooding") == [("Fete", False, None), ("Flooding", True, "Floods")]
    assert await news("Fair", "Flood", notify=Notify.NEVER) == [("Flood", True, "Floods")]
    assert await news("Market", favourite=True) == [("Market", True, None)]


async def test_one_story_once(library, publisher):
    link = "https://paper.invalid/2026/bridge-turns-again"
    first = await follow(library, publisher.serve("/a", rss(item("Bridge", START, link=link), title="Paper")))
    other = item("It turns!", START, link=f"{link}/?utm_source=b")
    second = await follow(library, publisher.serve("/b", rss(other, title="Links")), folder=("Links",))
    [card] = await stories(library, View())
    assert (card.title, [copy.feed_title for copy in card.duplicates]) == ("Bridge", ["Links"])
    assert await found(library, folder_id=second.folder_id) == "It turns!"
    await library.stories.mark_seen([card.id])
    await follow(library, publisher.serve("/c", rss(item("Late", START, link=link))))
    assert [story.seen for story in await stories(library)] == [True] * 3
    await library.subscriptions.unsubscribe([first.id])
    assert await found(library) == "It turns!"


async def test_entries_that_all_link_to_one_page_stay_apart(library, publisher):
    for name in "ab":
        items = [item(f"{name} {each}", START, link="https://club.invalid/news-2026") for each in "xy"]
        await follow(library, publisher.serve(f"/{name}", rss(*items)))
    assert len(await stories(library, View())) == 4


async def test_a_video_sites_story_counts_as_video(library, publisher):
    text = 'A knot<sup><a href="#n">1</a></sup> in 2 m<sup>2</sup>.'
    await follow(
        library, publisher.serve("/", rss(item("Knot", link="https://youtu.be/k1", text=text), item("Text")))
    )
    assert [(story.title, story.summary) for story in await stories(library, View(query="has:video"))] == [
        ("Knot", "A knot in 2 m².")
    ]
