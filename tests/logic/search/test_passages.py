import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.logic.search.passages import VISIBLE_CHARACTERS, passage, shows_match
from towpath.logic.search.query import highlights, parse

FILLER = "Nothing but pineapples here. " * 40


@pytest.mark.parametrize(
    ("query", "html", "wanted"),
    [
        (
            "apple",
            f"<p>{FILLER}</p><p>An <b>Äpp</b>le &amp; a pear</p>",
            "…but pineapples here. An Äpple & a pear",
        ),
        ("app*", "<p>An apple</p>", "An apple"),
        ('"swing bridge"', "<p>A bridge to swing on</p>", ""),
        ("apple", FILLER, ""),
        ("-apple title:apple", "An apple", ""),
        ("中国", "山" * 900 + "中国", "…" + "山" * 30 + "中国"),
    ],
)
def test_a_passage_begins_just_before_the_match(query, html, wanted):
    assert passage(parse(query), html) == wanted


@given(
    st.lists(st.sampled_from(["a", "swing", "harbour,", "drawbridge", "quay."]), max_size=12),
    st.integers(0, 900),
)
def test_a_match_is_brought_into_sight_wherever_it_is(words, length):
    query, before = parse('"swing bridge"'), (" ".join(words) + " on ") * 300
    shown = passage(query, f"{before[:length]} swing bridge {FILLER}")
    assert highlights(query, shown)[0][1] <= VISIBLE_CHARACTERS


def test_a_card_that_shows_its_match_needs_none():
    query = parse("apple")
    assert shows_match(query, "Apple day", FILLER)
    assert shows_match(query, "Fruit", f"An apple. {FILLER}")
    assert not shows_match(query, "Fruit", f"{FILLER[:87]}An apple.")
