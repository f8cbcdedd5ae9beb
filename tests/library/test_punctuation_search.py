"""A search for punctuation alone finds just the stories whose title or summary contains it."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, read_stored, stories, titles, write_stored
from tests.support.stores import assert_sound, look
from towpath.logic.search.query import Field, parse
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.store.search import index
from towpath.store.views import river_pages

PIECES = [*".,!?()_-:#+%€—…¿™▶、", "🇫🇷", "...", ":-)", " ", " ", "lock", "C", "東"]


def some_text(dice, most):
    return "".join(dice.choices(PIECES, k=dice.randint(1, most)))


def some_feed(dice):
    return rss(
        *(
            item(f"{n}", START - timedelta(days=n), text=some_text(dice, 12)).replace(
                "</title>", f" {some_text(dice, 4)}</title>"
            )
            for n in range(25)
        )
    )


async def assert_found_as_by_reading(library, dice):
    texts = {story.id: f"{story.title} {story.summary}" for story in await stories(library)}

    def some_term():
        text = dice.choice(list(texts.values()))
        start = dice.randrange(len(text))
        part = text[start : start + dice.randint(1, 7)] if dice.random() < 0.8 else some_text(dice, 3)
        return dice.choice(['"{}"', '"{}"', "{}", '-"{}"']).format(part)

    typed = [dice.choice([" ", " OR "]).join(some_term() for _ in range(n % 3 // 2 + 1)) for n in range(150)]
    with_results = 0
    for text in typed:
        query = parse(text)
        if query and query[0][0].field is Field.SIGNS:
            expected = [
                story_id
                for story_id, has in texts.items()
                if all(any((term.value in has) != term.negated for term in clause) for clause in query)
            ]
            assert [story.id for story in await library.stories.older(View(query=text))] == expected, text
            with_results += bool(expected)
    assert with_results > 20


@pytest.mark.parametrize("few", [2000, 1], ids=["few matches", "many matches"])
async def test_it_stays_right_as_stories_change(library, publisher, monkeypatch, few):
    monkeypatch.setattr("towpath.store.views.selection.FEW", few)
    monkeypatch.setattr("towpath.store.search.compiler.FEW", few)
    dice = random.Random(few)
    feed = await follow(library, publisher.serve("/", some_feed(dice)))
    await assert_found_as_by_reading(library, dice)

    publisher.serve("/", some_feed(dice))
    await check(library, feed)
    for story in dice.sample(await stories(library), 8):
        await library.stories.save_preview(story.id, some_text(dice, 9), None)
    for story in dice.sample(await stories(library), 4):
        version = (await library.stories.versions(story.id)).current
        await library.stories.keep_version(story.id, replace(version, summary=some_text(dice, 9)))
    await library.retention.choose(20)
    await assert_found_as_by_reading(library, dice)
    assert_sound(library.profile.database)


async def test_it_finds_everything_while_the_index_is_outdated_or_being_rebuilt(library, publisher):
    await follow(library, publisher.serve("/", rss(item("Weir?!", START), item("Lock!", START))))
    await write_stored(library, index.start_rebuild)
    assert await titles(library, View(query="?!")) == ["Weir?!"]
    look(library.profile.database, "UPDATE derived SET version = 1, cursor = 0 WHERE name = 'search'")
    assert await titles(library, View(query="?!")) == ["Weir?!"]


@pytest.mark.parametrize("query", ["(", "_", ".,", "....", '", ."', "¿ OR ▶"])
async def test_punctuation_that_no_story_has_reads_no_story(library, publisher, query):
    await follow(
        library, publisher.serve("/", rss(*(item(f"Yes, {n}...", START, text="No") for n in range(20))))
    )

    def stories_read(db):
        tested = []
        db.create_function("instr", 2, lambda text, part: tested.append(text) or part in text)
        found = river_pages.older(db, View(query=query), START, None, 10)
        return found, [text for text in tested if text.startswith("Yes")]

    assert await read_stored(library, stories_read) == ([], [])


@pytest.mark.parametrize(("saved", "typed"), [("€", "ferry"), ("ferry", "€")])
async def test_it_holds_within_a_saved_river(library, publisher, saved, typed):
    await follow(library, publisher.serve("/", rss(*map(item, ["Ferry €3", "Ferry free", "Bus €2"]))))
    river = await library.rules.add(RuleKind.RIVER, saved, name="Fares")
    assert await titles(library, View(river_id=river.id, query=typed)) == ["Ferry €3"]
