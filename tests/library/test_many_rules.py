"""Thousands of rules, and very long ones, stay within SQLite's limits and hide just what they match."""

import random
import sqlite3

import pytest

from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, read_stored, stories, titles, write_stored
from towpath.logic.search.query import MOST_TERMS
from towpath.model.errors import ErrorKind
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.search import rules
from towpath.store.views import river_pages

AUTHOR = "<author>Ann Lock</author>"
# For each shape of mute: one of many that match nothing, and one that hides just the story "Gossip".
SHAPES = {
    "feed:none{n}.invalid": "feed:tattler",
    "folder:none{n}": "folder:rumours",
    "author:none{n}": "author:lock",
    "none{n}": "scandal",
    "none{n}*": "scand*",
    '"none{n} more"': '"a scandal"',
    "feed:none{n} none{n}": "feed:tattler scandal",
    "none{n} more{n}": "fresh scandal",
    "feed:none{n} -none{n}": "feed:tattler -weir",
    "none{n} OR feed:none{n} -more{n}": "nothing OR feed:tattler -weir",
    "before:{year} after:{year}": "author:ann after:2000",
}


@pytest.fixture
async def tattler(library, publisher):
    weir = item("Weir", START, text="The weir is full.")
    await follow(library, publisher.serve("/wire", rss(weir, title="Wire")))
    gossip = item("Gossip", START, text="Fresh talk of a scandal.", extra=AUTHOR)
    return await follow(
        library, publisher.serve("/tattler", rss(gossip, title="Tattler")), folder=("Rumours",)
    )


async def add_rules(library, kind, queries):
    def add(db):
        db.executemany(
            "INSERT INTO rules (kind, name, query) VALUES (?1, ?2, ?2)", [(kind, each) for each in queries]
        )
        rules.watch_muted_terms(db)

    await write_stored(library, add)


def within_default_limits(db, view):
    """Debian's SQLite allows eight times as many parameters as others do."""
    db.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    return [story.title for story in river_pages.older(db, view, START, None, 10)]


async def assert_only_gossip_is_hidden(library, tattler, publisher, name):
    assert await read_stored(library, within_default_limits, View()) == ["Weir"]
    assert [(each.title, each.muted_by) for each in await stories(library, View(muted=True))] == [
        ("Gossip", name)
    ]
    assert list((await library.stories.unseen_counts()).values()) == [1]
    last = await library.stories.last_stored()
    more = item("More", text="Fresh talk of a scandal again.", extra=AUTHOR)
    publisher.serve("/tattler", rss(more, title="Tattler"))
    await check(library, tattler)
    assert await library.stories.news_since(last) == ([], last + 1)


@pytest.mark.parametrize(("shape", "hiding"), SHAPES.items())
async def test_over_a_thousand_mutes_of_one_shape(library, tattler, publisher, shape, hiding):
    await add_rules(library, RuleKind.MUTE, [shape.format(n=n, year=2100 + n) for n in range(1100)])
    await library.rules.add(RuleKind.MUTE, hiding)
    await assert_only_gossip_is_hidden(library, tattler, publisher, hiding)


@pytest.mark.parametrize(
    "query",
    [
        " OR ".join([*(f"none{n}" for n in range(1100)), "scandal"]),
        " OR ".join([*(f"feed:none{n}" for n in range(1100)), "feed:tattler"]),
        " ".join([*(f"-none{n}" for n in range(1100)), "-weir"]),
        " ".join(" OR ".join(["feed:tattler", *(f"w{n}x{m}" for m in range(30))]) for n in range(40)),
    ],
    ids=["any word", "any feed", "no word", "clauses"],
)
async def test_one_long_query_is_read_to_its_end(library, tattler, publisher, query):
    river = await library.rules.add(RuleKind.RIVER, query)
    assert await titles(library, View(river_id=river.id)) == ["Gossip"]
    assert await titles(library, View(river_id=river.id, query="weir")) == []
    await library.rules.add(RuleKind.MUTE, query, "Long")
    await assert_only_gossip_is_hidden(library, tattler, publisher, "Long")


async def test_a_query_past_the_limit_is_refused_and_not_cut_short(library):
    query = "a " * MOST_TERMS + "b"
    with raises(ErrorKind.NOT_POSSIBLE, "at most 5,000 words"):
        await library.rules.add(RuleKind.MUTE, query)
    with raises(ErrorKind.NOT_POSSIBLE, "at most 5,000 words"):
        await stories(library, View(query=query))
    assert await library.rules.all() == []


async def test_over_a_thousand_alerts_and_saved_rivers(library, tattler, publisher):
    for kind in (RuleKind.ALERT, RuleKind.RIVER):
        await add_rules(library, kind, [f"none{n} OR feed:none{n}" for n in range(1100)])
        last_rule = await library.rules.add(kind, "flood OR has:audio", "Floods")
    last = await library.stories.last_stored()
    publisher.serve("/tattler", rss(item("Flood"), item("Fete")))
    await check(library, tattler)
    news, _last = await library.stories.news_since(last)
    assert {each.story.title: each.alert for each in news} == {"Flood": "Floods", "Fete": None}
    assert await titles(library, View(river_id=last_rule.id)) == ["Flood"]


@pytest.mark.parametrize("seed", range(4))
async def test_mutes_hide_what_their_searches_find_in_new_and_edited_stories(library, publisher, seed):
    chance = random.Random(seed)
    words = ["lock", "locks", "Café", "C++", "東京", "🚣", "৳500", "500", "don't", "हिन्दी", "a_b", "weir"]

    def term():
        word = chance.choice(words)
        forms = [word, word, f"title:{word}", f"{word[:2]}*", f'"{word} {chance.choice(words)}"']
        return chance.choice(["", "", "", "-"]) + chance.choice([*forms, "feed:one", "feed:two"])

    def serve(name):
        texts = [" ".join(chance.choices(words, k=2)) for _ in range(12)]
        items = [item(f"{name} {n} {words[n]}", START, text=text) for n, text in enumerate(texts)]
        return publisher.serve(f"/{name}", rss(*items, title=name))

    queries = [f"{term()}{chance.choice([' ', ' ', ' OR '])}{term()} {term()}" for _ in range(8)]
    unmatched = [f"none{n}" for n in range(30)]
    await add_rules(library, RuleKind.MUTE, queries + unmatched)
    edited = await follow(library, serve("one"), serve("two"))
    serve("one")
    await check(library, edited)
    hidden, shown = await titles(library, View(muted=True)), await titles(library)
    for rule in await library.rules.all():
        await library.rules.delete(rule)
    found = {title for query in queries for title in await titles(library, View(query=query))}
    assert (set(hidden), set(shown)) == (found, set(await titles(library)) - found)
