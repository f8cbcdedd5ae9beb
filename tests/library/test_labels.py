"""Labels and notes: storing, listing, searching, renaming and deleting."""

import pytest

from tests.support.clock import START
from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories, titles
from tests.support.stores import assert_sound, daily_items
from towpath.model import limits
from towpath.model.errors import ErrorKind
from towpath.model.rules import RuleKind
from towpath.model.stories import View


@pytest.fixture
async def days(library, publisher):
    """The ids of "Day 0" to "Day 4"."""
    await follow(library, publisher.serve("/days", rss(*daily_items(5))))
    return [story.id for story in await stories(library)]


async def found(library, query):
    return [int(title.removeprefix("Day ")) for title in await titles(library, View(query=query))]


async def counts(library):
    return {label.name: label.stories for label in await library.labels.all()}


async def label_id(library, name):
    return next(label.id for label in await library.labels.all() if label.name == name)


async def test_names_that_differ_in_case_or_spacing_are_one_label(library, days):
    for story_id, name in zip(days, ("Straße  café", " STRASSE\tcafe\u0301\x1b", "boats"), strict=False):
        await library.labels.add(story_id, name)
    await library.labels.add(days[0], "Boats")
    assert await counts(library) == {"boats": 2, "Straße café": 2}
    assert (await stories(library))[0].labels == ("boats", "Straße café")
    await library.labels.remove(days[0], "BOATS")
    await library.labels.remove(days[0], "unknown")
    assert await counts(library) == {"boats": 1, "Straße café": 2}


async def test_what_cannot_be_stored_is_refused(library, days):
    for refused, cause in (
        (library.labels.add(days[0], " \x00\n"), "needs a name"),
        (library.labels.add(days[0], "x" * (limits.LABEL_CHARACTERS + 1)), "at most 200"),
        (library.labels.add(999, "boats"), "removed"),
        (library.notes.save(999, "Hello"), "removed"),
        (library.notes.save(days[0], "x" * (limits.NOTE_CHARACTERS + 1)), "at most 1,000,000"),
    ):
        with raises(ErrorKind.NOT_POSSIBLE, cause):
            await refused
    assert await counts(library) == {}
    assert not any(story.kept for story in await stories(library))


async def test_searching_by_label(library, days):
    for day, name in ((0, "To read"), (1, "work"), (1, "To read"), (2, "homework"), (3, "Café")):
        await library.labels.add(days[day], name)
    assert await found(library, 'label:"to READ"') == [0, 1]
    assert await found(library, "label:Work") == [1]
    assert await found(library, "label:cafe") == [3]
    assert await found(library, 'label:"to read" -label:work') == [0]
    assert await found(library, "label:work OR label:homework day") == [1, 2]
    assert await found(library, "label:wor") == []
    assert await found(library, "-has:label") == [4]


@pytest.mark.parametrize("name", ["C*", "it's {s} 100%", "★", "id#1", "OR", "-minus", "渡船"])
async def test_any_name_can_be_searched_for(library, days, name):
    await library.labels.add(days[0], "C")
    await library.labels.add(days[1], name)
    assert await found(library, f'label:"{name}"') == [1]


async def test_a_notes_words_are_searched_until_it_changes(library, days):
    await library.notes.save(days[1], "Ask <Wilhelmina> about\r\nthe sluice & weir")
    await library.notes.save(days[2], " \n")
    assert (await stories(library))[1].note == "Ask <Wilhelmina> about\nthe sluice & weir"
    for query in ("has:note", "wilhelmina", '"about the sluice" day', "slui*"):
        assert await found(library, query) == [1]
    assert await found(library, "amp") == await found(library, "title:sluice") == []
    passages = await library.stories.passages("weir", await stories(library, View(query="weir")))
    assert "sluice & weir" in passages[days[1]]
    assert_sound(library.profile.database)

    await library.notes.save(days[1], "The paddle")
    assert (await found(library, "sluice"), await found(library, "paddle")) == ([], [1])
    await library.notes.save(days[1], "")
    assert await found(library, "paddle OR has:note") == []
    assert_sound(library.profile.database)


async def test_mutes_follow_labels_but_not_notes_and_hide_nothing_from_a_label(library, days):
    await library.rules.add(RuleKind.MUTE, "label:done")
    await library.rules.add(RuleKind.MUTE, "boring")
    await library.labels.add(days[0], "Done")
    await library.notes.save(days[1], "Boring")
    assert await found(library, "") == [1, 2, 3, 4]
    assert await titles(library, View(label_id=await label_id(library, "Done"))) == ["Day 0"]
    await library.notes.save(days[1], "")
    assert await found(library, "") == [1, 2, 3, 4]


async def test_a_labelled_duplicate_has_the_card_and_each_shows_under_its_label(library, publisher):
    for name in "AB":
        story = item("A history of the windlass", START, link="https://essays.invalid/windlass")
        await follow(library, publisher.serve(f"/{name}", rss(story, title=name)))
    ids = {story.feed_title: story.id for story in await stories(library)}
    await library.labels.add(ids["B"], "Tools")
    assert [(card.feed_title, card.labels) for card in await stories(library, View())] == [("B", ("Tools",))]
    await library.labels.add(ids["A"], "Tools")
    assert len(await stories(library, View(label_id=await label_id(library, "Tools")))) == 2


@pytest.mark.parametrize("name", ["Narrow boats", "BOATS", 'The "best"', '"', "C*"])
async def test_rules_follow_a_rename(library, days, name):
    await library.labels.add(days[0], "boats")
    await library.labels.add(days[1], "The best")
    river = await library.rules.add(RuleKind.RIVER, "day label:boats")
    others = await library.rules.add(RuleKind.RIVER, "-label:boats")
    await library.labels.rename(await label_id(library, "boats"), name)
    assert (await stories(library))[0].labels == (name,)
    assert await titles(library, View(river_id=river.id)) == ["Day 0"]
    assert len(await titles(library, View(river_id=others.id))) == 4


async def test_renaming_to_another_labels_name_merges_them(library, days):
    for day, name in ((0, "boats"), (1, "boats"), (1, "Barges"), (2, "Barges")):
        await library.labels.add(days[day], name)
    await library.rules.add(RuleKind.RIVER, "label:boats")
    barges = await label_id(library, "Barges")
    assert (await library.labels.rename(await label_id(library, "boats"), "barges"))[0] == barges
    assert await counts(library) == {"Barges": 3}
    assert [rule.query for rule in await library.rules.all()] == ['label:"Barges"']


@pytest.mark.parametrize("made_again", [False, True])
async def test_deleting_counts_what_is_no_longer_kept_and_can_be_undone(library, days, made_again):
    for story_id in days[:4]:
        await library.labels.add(story_id, "boats")
    await library.stories.star(days[0])
    await library.notes.save(days[1], "Mine")
    await library.labels.add(days[2], "locks")
    no_longer_kept, undo = await library.labels.delete(await label_id(library, "boats"))
    assert (no_longer_kept, await counts(library)) == (1, {"locks": 1})
    if made_again:
        await library.labels.add(days[4], "boats")
    await undo()
    assert await counts(library) == {"boats": 4 + made_again, "locks": 1}


async def test_undoing_a_merge_restores_both_labels_and_the_rules_not_edited_since(library, days):
    for day, name in ((0, "boats"), (1, "boats"), (1, "Barges"), (2, "Barges")):
        await library.labels.add(days[day], name)
    await library.rules.add(RuleKind.RIVER, "label:boats")
    removed = await library.rules.add(RuleKind.ALERT, "label:boats day")
    before = [story.labels for story in await stories(library)]
    _survivor, undo = await library.labels.rename(await label_id(library, "boats"), "barges")
    await library.rules.delete(removed)
    await undo()
    assert [story.labels for story in await stories(library)] == before
    assert [(rule.name, rule.query) for rule in await library.rules.all()] == [("label:boats",) * 2]


async def test_invisible_characters_make_no_other_label(library, days):
    for name in ("to read", "to\x0bread", "\u202eto read\u200b", "\u2067to read"):
        await library.labels.add(days[0], name)
    assert await counts(library) == {"to read": 1}
    with raises(ErrorKind.NOT_POSSIBLE):
        await library.labels.add(days[0], "\u200b")


async def test_a_story_with_a_note_is_never_muted(library, days):
    await library.rules.add(RuleKind.MUTE, "football")
    await library.rules.add(RuleKind.MUTE, '"Day 4"')
    await library.notes.save(days[0], "For once, not about football")
    assert await titles(library, View(query="has:note")) == ["Day 0"]
    assert await titles(library, View(muted=True)) == ["Day 4"]


@pytest.mark.parametrize(
    ("elsewhere", "expected"),
    [
        ("Old", "Mine"),
        ("", "Mine"),
        ("Mine", "Mine"),
        ("Older", "Mine\n\nOlder"),
        ("Old\n\nAdded", "Mine\n\nAdded"),
    ],
)
async def test_an_edit_keeps_what_was_written_elsewhere_meanwhile(library, days, elsewhere, expected):
    await library.notes.save(days[0], elsewhere)
    await library.notes.save(days[0], "Mine", original="Old")
    assert (await stories(library))[0].note == expected
