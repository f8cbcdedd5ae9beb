"""Copies of a story and near misses. The pairs in duplicate_pairs.jsonl are made up and model-labelled."""

import json
from pathlib import Path

import pytest

from tests.support.libraries import follow, stories
from tests.support.shared import CORPUS, needs_corpus
from towpath.logic.identity.duplicates import LINK_SPAN, StoryText, keys, same_story

HOUR = 3_600_000
PAIRS = [
    json.loads(line) for line in Path(__file__).with_name("duplicate_pairs.jsonl").read_bytes().splitlines()
]


def merged(pair):
    one, other = StoryText(**pair["a"], time=0), StoryText(**pair["b"], time=int(pair["hours_apart"] * HOUR))
    assert same_story(one, other) == same_story(other, one)
    return bool(keys(one) & keys(other)) and same_story(one, other)


def test_no_near_miss_is_merged():
    assert [pair for pair in PAIRS if not pair["same"] and merged(pair)] == []


def test_nearly_nine_in_ten_copies_are_found():
    """Three of the misses have one link and unrelated texts, just as a link blog's essay has."""
    copies = [pair for pair in PAIRS if pair["same"]]
    assert len(copies) == 120
    assert sum(map(merged, copies)) >= 107


def test_a_link_that_comes_round_again_much_later_is_news():
    story = StoryText("The bridge turns", "https://paper.test/2026/bridge", "", 0)
    assert not same_story(story, story._replace(time=(LINK_SPAN.days + 1) * 24 * HOUR))


@pytest.mark.parametrize(
    "ending",
    [
        "The post The bridge turns appeared first on The Paper.",
        "Continue reading at The Paper",
        "Read more at The Paper",
        "whi… More",
        "whi [...]",
    ],
)
def test_a_teaser_is_a_duplicate_of_its_whole_text_however_it_ends(ending):
    opening = "The swing bridge turned again on Monday after nine long years of rust,"
    whole = StoryText("The old swing bridge turns", "https://paper.test/1", f"{opening} while bells rang.", 0)
    assert same_story(whole, whole._replace(link="https://other.test/2", text=f"{opening} {ending}"))


@needs_corpus
async def test_in_the_corpus_only_one_sites_two_feeds_are_merged(library, publisher):
    files = sorted((CORPUS / "feeds").iterdir())
    await follow(library, *(publisher.serve(f"/{file.name}", file.read_bytes()) for file in files))
    by_id = {story.id: story for story in await stories(library)}
    pairs = [(story, by_id[copy.story_id]) for story in by_id.values() for copy in story.duplicates]
    assert pairs
    for story, copy in pairs:
        assert (story.feed_title, story.published) == (copy.feed_title, copy.published)
        assert story.title.lstrip("★ ") == copy.title.lstrip("★ ")


def test_two_firms_status_pages_stay_apart():
    text = "We are currently investigating this issue and will provide an update as soon as we can."
    one, other = (
        StoryText("Elevated API error rates", f"https://status.{firm}.test/incidents/1", text, 0)
        for firm in "ab"
    )
    assert not same_story(one, other)
