"""Saved queries go on meaning the same when what they name is renamed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.feeds import item, rss
from tests.support.libraries import follow, subscribe, titles, write_stored
from tests.support.queries import typed
from towpath.logic.search import query
from towpath.logic.search.query import Field, Term
from towpath.model.rules import RuleKind
from towpath.model.status import Change
from towpath.model.stories import View
from towpath.store.feeds import feed_settings

FOLDERS = {"Town Wire": ("News", "Local"), "Coast Wire": ("News",), "Puzzles": ("Games",)}
QUERIES = [
    'feed:"Town Wire"',
    "feed:wire",
    "FEED:town story",
    "-feed:wire",
    "feed:puzzles OR feed:town",
    '-feed:wire OR title:"coast',
    "folder:news",
    "folder:new",
    "folder:local",
    "-folder:news/local",
    "folder:games OR -folder:news",
]


@pytest.fixture
async def feeds(library, publisher):
    return {
        name: await follow(
            library, publisher.serve(f"/{n}", rss(item(f"{name} story"), title=name)), folder=folder
        )
        for n, (name, folder) in enumerate(FOLDERS.items())
    }


async def folder(library, name):
    return next(each for each in await library.folders.all() if each.name == name)


async def rivers(library):
    return {rule.id: await titles(library, View(river_id=rule.id)) for rule in await library.rules.all()}


async def saved(library):
    return [(rule.name, rule.query) for rule in await library.rules.all()]


@pytest.mark.parametrize("name", ["Gazette", "Wire", 'The “Best” "News"', "Local", "*", "東京 OR -x"])
async def test_every_saved_river_shows_what_it_did(library, feeds, name):
    for text in QUERIES:
        await library.rules.add(RuleKind.RIVER, text)
    before = await rivers(library)
    assert all(before.values())
    await library.subscriptions.rename(feeds["Town Wire"].id, name)
    assert await rivers(library) == before
    await library.subscriptions.rename(feeds["Town Wire"].id, "")
    assert await rivers(library) == before


@pytest.mark.parametrize("name", ["Gazette", 'The “Best” "Town"', "A/B", "東京 OR -x"])
@pytest.mark.parametrize("renamed", ["News", "Local"])
async def test_so_it_does_when_a_folder_is_renamed(library, feeds, renamed, name):
    for text in QUERIES:
        await library.rules.add(RuleKind.RIVER, text)
    before = await rivers(library)
    await library.folders.rename(await folder(library, renamed), name)
    assert await rivers(library) == before


async def test_only_the_term_changes_and_a_name_that_was_the_query(library, feeds):
    await library.rules.add(RuleKind.MUTE, "story* feed:town -Café")
    await library.rules.add(RuleKind.ALERT, "feed:town", "Mine")
    await library.rules.add(RuleKind.ALERT, "feed:coast town")
    changes = []
    library.changes.listen(changes.append)
    await library.subscriptions.rename(feeds["Town Wire"].id, "Gazette")
    assert await saved(library) == [
        ('story* feed:"Gazette" -Café',) * 2,
        ("Mine", 'feed:"Gazette"'),
        ("feed:coast town",) * 2,
    ]
    assert (await titles(library, View(muted=True)), Change.RULES in changes) == (["Town Wire story"], True)


async def test_a_name_that_another_feed_has_does_not_bring_that_one_in(library, feeds):
    await library.rules.add(RuleKind.MUTE, "feed:town")
    await library.subscriptions.rename(feeds["Town Wire"].id, "Puzzles")
    await library.subscriptions.rename(feeds["Coast Wire"].id, "Town")
    assert await titles(library, View(muted=True)) == ["Town Wire story"]


async def test_a_moved_folder_is_followed_but_leaves_the_one_it_was_in(library, feeds):
    await library.rules.add(RuleKind.RIVER, "folder:news/local")
    await library.rules.add(RuleKind.RIVER, "folder:new")
    await library.folders.move(await folder(library, "Local"), (await folder(library, "Games")).id)
    assert list((await rivers(library)).values()) == [["Town Wire story"], ["Coast Wire story"]]


@pytest.mark.parametrize("text", ["feed:tube shorts", "-feed:tube OR title:a OR title:b"])
async def test_a_rule_that_names_would_make_too_long_gets_ids(library, monkeypatch, text):
    monkeypatch.setattr(query, "MOST_TERMS", 200)
    urls = [f"https://tube.invalid/{n}" for n in range(query.MOST_TERMS // 2 + 2)]
    await subscribe(library, *urls)
    await library.rules.add(RuleKind.MUTE, text, "Mine")
    ids = [feed.id for feed in await library.subscriptions.all()]
    await library.subscriptions.rename(ids[0], "Tube")
    by_id = f'feed:"id#{",".join(map(str, sorted(ids)))}"'
    assert await saved(library) == [("Mine", text.replace("feed:tube", by_id))]
    assert (await library.subscriptions.get(ids[0])).title == "Tube"


@pytest.mark.parametrize("name", ["Local", "News/Local", "*", '"', "id#1"])
async def test_a_rule_follows_a_folder_that_no_name_could_single_out(library, feeds, name):
    await library.rules.add(RuleKind.MUTE, "folder:games")
    games = await folder(library, "Games")
    for each in (name, "Play"):
        await library.folders.rename(games, each)
        assert (await folder(library, each)).id == games.id
        assert await titles(library, View(muted=True)) == ["Puzzles story"]


async def test_a_term_with_an_id_survives_deleting_the_folder_and_undoing_that(library, feeds):
    local = await folder(library, "Local")
    await library.rules.add(RuleKind.MUTE, f"folder:id#{local.id}")
    undo = await library.folders.delete(local.parent_id)
    await undo()
    assert await titles(library, View(muted=True)) == ["Town Wire story"]


async def test_a_term_can_name_feeds_by_id(library, feeds):
    text = f"feed:id#{feeds['Puzzles'].id},{feeds['Town Wire'].id},999"
    assert sorted(await titles(library, View(query=text))) == ["Puzzles story", "Town Wire story"]
    assert await titles(library, View(query="folder:id#999 OR feed:id#" + "9" * 5000)) == []


async def test_a_firehoses_filter_follows_too(library, feeds):
    await write_stored(library, feed_settings.change, [feeds["Puzzles"].id], filter="folder:games chess")
    await library.folders.rename(await folder(library, "Games"), "Play")
    assert (await library.subscriptions.get(feeds["Puzzles"].id)).filter == 'folder:"Play" chess'


@given(typed, typed, st.booleans(), st.randoms())
def test_a_rewritten_query_holds_just_when_the_first_did(before, after, negated, chance):
    text = f"{before} {'-' * negated}feed:old {after}"
    rewritten = query.with_values(text, {Term(Field.FEED, "old", negated=negated): ["one", "two"]})
    truths = {"one": chance.random() < 0.3, "two": chance.random() < 0.3}
    truths["old"] = truths["one"] or truths["two"]

    def holds(term):
        key = term.value if term.field is Field.FEED else (term.field, term.value, term.prefix)
        return truths.setdefault(key, chance.random() < 0.7) != term.negated

    first, second = ([any(map(holds, clause)) for clause in query.parse(each)] for each in (text, rewritten))
    assert all(first) == all(second)
