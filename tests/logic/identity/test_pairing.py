import random
from datetime import timedelta

import pytest

from tests.support.clock import START
from towpath.logic.identity.pairing import Keys, absent, is_same_item, keys_of, pair

POST = "https://site.invalid/2026/low-tide"
HOME = "https://site.invalid/"


def keys(link=POST, title="Low tide", days=0):
    return keys_of(link, title, None if days is None else START + timedelta(days=days))


@pytest.mark.parametrize(
    ("item", "story"),
    [
        (keys(), keys(POST.replace("https://", "http://www."))),
        (keys(title="Edited"), keys(POST + "?utm_source=rss")),
        (keys(days=9), keys()),
        (keys(title="Edited", days=0.1), keys()),
        (keys(title="The server made this up", days=3), keys(title=None, days=None)),
        (keys(HOME, "FISH ＆ chips!"), keys(None, "Fish &amp; Chips")),
        (keys(HOME, days=3), keys(HOME, days=None)),
        (keys_of(POST, "L\ufffdw tide", START, arrived=START), keys(days=-90)),
    ],
)
def test_an_item_pairs_with_its_story(item, story):
    assert pair({"a": item}, {1: story, 2: keys(POST + "-2", "Other", -1)}, {}) == {"a": 1}


@pytest.mark.parametrize(
    ("item", "story"),
    [
        (keys(title="High tide", days=1), keys()),
        (keys(HOME + "today", "Weather", 1), keys(HOME + "today", "Weather")),
        (keys(POST + "-2", days=7), keys()),
        (keys(POST + "-2", "High tide"), keys()),
    ],
)
def test_another_story_with_a_part_in_common_is_absent(item, story):
    assert pair({"a": item}, {1: story}, {}) == {}
    assert absent({"a": item}, [story]) == ["a"]


@pytest.mark.parametrize(
    ("item", "stories"),
    [
        (keys(HOME), [keys(None), keys(None)]),
        (keys(HOME), [keys(None, days=None)]),
        (keys(HOME), [keys(None, title=None)]),
        (keys_of(HOME, "Its first words", START, arrived=START), [keys(None, None, None)]),
        (keys(POST + "-2", days=0.2), [keys()]),
    ],
)
def test_a_doubtful_item_is_neither_paired_nor_stored(item, stories):
    assert pair({"a": item}, dict(enumerate(stories, 1)), {}) == {}
    assert absent({"a": item}, stories) == []


def test_a_repeat_on_the_server_shares_its_story_and_is_stored_once():
    assert pair({"a": keys(), "b": keys()}, {1: keys()}, {"a": 1}) == {"b": 1}
    assert absent({"a": keys(), "b": keys()}, []) == ["a"]


def test_a_series_under_one_link_and_title_goes_by_its_dates():
    items = {day: keys(HOME + "word-of-the-day", "Word", day) for day in range(5)}
    stories = {1: items.pop(0), 2: items[1]}
    assert pair(items, stories, {}) == {1: 2}
    del items[1]
    assert absent(items, stories.values()) == [2, 3, 4]


def test_no_pair_is_false_whichever_stories_each_side_has():
    for seed in range(200):
        chance = random.Random(seed)
        link = chance.choice([HOME, HOME + "news", POST + "{}", None])
        title = chance.choice(["Notes", "Notes {}"])
        entries = {day: keys(link and link.format(day), title.format(day), day) for day in range(1, 9)}
        items, stories = (dict(chance.sample(sorted(entries.items()), chance.randint(1, 8))) for _ in "ab")
        assert pair(items, stories, {}) == {day: day for day in items if day in stories}
        others = {day: each for day, each in items.items() if day not in stories}
        assert absent(others, stories.values()) == list(others)


def test_an_edit_is_the_same_item_but_another_story_is_not():
    assert is_same_item(keys(), keys(title="Edited", days=1))
    assert is_same_item(keys(), keys(POST + "-moved"))
    assert not is_same_item(keys(), keys(POST + "-2", "High tide"))
    assert not is_same_item(keys(HOME), keys(HOME, "High tide", 1))


def test_the_same_text_pairs_across_dates_unless_the_guid_title_or_link_differs():
    story = Keys(link=1, stable_link=1, title=2, date=0, guid=3, text=4)
    item = story._replace(date=10**9, guid=None)
    assert pair({"item": item}, {7: story}, {}) == {"item": 7}
    for part in ("guid", "title", "stable_link", "text"):
        assert pair({"item": item._replace(**{part: 9})}, {7: story}, {}) == {}
