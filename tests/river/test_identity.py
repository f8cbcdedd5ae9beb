from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import START
from towpath.model.documents import Entry
from towpath.river.identity import Fingerprint, distinct, fingerprint, match

# Few values, so that parts collide often.
parts = st.none() | st.integers(1, 3)
documents = st.lists(st.builds(Fingerprint, parts, parts, parts, parts, parts), max_size=8).map(
    lambda prints: [prints[index] for index in distinct(prints)]
)
LATER = START + timedelta(days=30)


def post(n, **changed):
    whole = Entry(
        f"id{n}",
        f"Title {n}",
        f"http://a.test/{n}",
        published=START + timedelta(hours=n),
        content_html=f"Body {n}",
    )
    return replace(whole, **changed)


def matches(before, after):
    return match([fingerprint(entry) for entry in after], dict(enumerate(map(fingerprint, before))))


@given(documents, st.randoms())
def test_the_same_document_in_any_order_brings_nothing_new(prints, random):
    known = dict(enumerate(prints))
    order = random.sample(sorted(known), len(known))
    assert match([known[story_id] for story_id in order], known) == order


@given(documents, documents)
def test_no_story_is_claimed_twice(before, after):
    claimed = [story_id for story_id in match(after, dict(enumerate(before))) if story_id is not None]
    assert len(claimed) == len(set(claimed))


@given(st.lists(documents, max_size=5))
def test_whatever_came_before_a_repeated_fetch_adds_nothing(history):
    known = {}
    for prints in history:
        for mark, story_id in zip(prints, match(prints, known), strict=True):
            known[len(known) if story_id is None else story_id] = mark
        assert None not in match(prints, known)


@given(documents)
def test_dropping_repeats_twice_drops_no_more(prints):
    assert distinct(prints) == list(range(len(prints)))


STYLES = {
    "ordinary": {},
    "no ids": {"raw_id": None},
    "one id": {"raw_id": "same"},
    "no ids, one link": {"raw_id": None, "link": "http://a.test/"},
    "one id, one link": {"raw_id": "same", "link": "http://a.test/"},
    "one link and title": {"link": "http://a.test/", "title": "Weather"},
    "no ids, one link and title": {"raw_id": None, "link": "http://a.test/", "title": "Weather"},
    "text alone": {"raw_id": None, "link": None, "title": None, "published": None},
    "one text": {"content_html": "See the site."},
    "one title and text": {"title": "All clear", "content_html": "All clear."},
}


@pytest.mark.parametrize("style", STYLES)
@given(window=st.integers(2, 5), step=st.integers(1, 5))
def test_a_sliding_feed_gives_each_post_once(style, window, step):
    known, expected = {}, set()
    for start in range(0, 4 * step, step):
        numbers = range(start, start + window)
        prints = [fingerprint(post(n, **STYLES[style])) for n in numbers]
        assert match(prints, known) == [n if n in expected else None for n in numbers]
        known |= dict(zip(numbers, prints, strict=True))
        expected |= set(numbers)


@pytest.mark.parametrize(
    "edit",
    [
        {"title": "Better", "content_html": "Longer", "published": LATER},
        {"title": "Better", "link": "http://a.test/better", "content_html": "Longer"},
        {"raw_id": "rewritten"},
        {"raw_id": None},
        {"raw_id": "rewritten", "content_html": "Longer"},
        {"raw_id": "rewritten", "link": "http://b.test/moved"},
        {"raw_id": "rewritten", "title": "Better"},
    ],
)
def test_an_edited_or_renamed_post_is_known(edit):
    assert matches([post(1), post(2)], [post(1, **edit), post(2)]) == [0, 1]


@pytest.mark.parametrize(
    "edit", [{"title": "Better"}, {"content_html": "Longer", "published": START + timedelta(days=1)}]
)
def test_an_edit_is_known_without_ids(edit):
    before = [post(1, raw_id=None), post(2, raw_id=None)]
    assert matches(before, [replace(before[0], **edit), before[1]]) == [0, 1]


def test_ids_and_dates_made_afresh_for_each_request():
    again = [post(n, raw_id=f"fresh{n}", published=LATER) for n in (1, 2)]
    assert matches([post(1), post(2)], again) == [0, 1]


def test_an_id_reused_for_something_else_is_a_new_story():
    assert matches([post(1)], [post(2, raw_id="id1")]) == [None]


def test_a_repost_under_a_new_id_is_new_while_the_first_is_still_listed():
    assert matches([post(1)], [post(1, raw_id="again"), post(1)]) == [None, 0]


@pytest.mark.parametrize(
    "style", [{"raw_id": None, "title": "Notice", "link": "http://a.test/"}, {"raw_id": "x", "link": None}]
)
def test_a_feed_of_one_entry_brings_a_new_story_days_later(style):
    assert matches([post(1, **style)], [post(2, published=LATER, **style)]) == [None]
