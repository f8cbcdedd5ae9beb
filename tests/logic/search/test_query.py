import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.queries import typed
from towpath.logic.search.query import Field, Term, completing, highlights, parse, quoted
from towpath.logic.search.search_text import words_of

words = st.text("abcxyz", min_size=1, max_size=5)


@given(typed)
def test_anything_typed_is_a_query(text):
    query = parse(text)
    assert bool(query) == bool(text.replace("\0", " ").split())
    assert all(clause and all(term.value for term in clause) for clause in query)


@given(st.lists(st.lists(words, min_size=1, max_size=3), min_size=1, max_size=4))
def test_or_binds_more_tightly_than_a_space(clauses):
    query = parse(" ".join(" OR ".join(clause) for clause in clauses))
    assert [[term.value for term in clause] for clause in query] == clauses


@given(st.sampled_from([Field.TEXT, Field.TITLE, Field.TAG]), typed.filter(words_of))
def test_quoted_text_is_one_term_whatever_it_holds(field, text):
    [[term]] = parse(quoted(field, text))
    assert (term.field, term.negated, term.prefix, words_of(term.value)) == (
        field,
        False,
        False,
        words_of(text),
    )


@given(typed, typed)
def test_highlights_are_in_order_and_inside_the_text(query, text):
    edges = [edge for span in highlights(parse(query), text, title=True) for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(text) for edge in edges)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ('-title:"swing bri"*', [Term(Field.TITLE, "swing bri", prefix=True, negated=True)]),
        ("“curly quotes”", [Term(Field.TEXT, "curly quotes")]),
        ('"half typed', [Term(Field.TEXT, "half typed")]),
        ("IS:Starred", [Term(Field.IS, "starred")]),
        ("is:odd after:lunch", [Term(Field.TEXT, "is:odd"), Term(Field.TEXT, "after:lunch")]),
        ("a AND (", [Term(Field.TEXT, "a"), Term(Field.TEXT, "AND")]),
        ("OR", [Term(Field.TEXT, "OR")]),
        ('"', [Term(Field.SIGNS, '"')]),
    ],
)
def test_terms(text, terms):
    assert [term for clause in parse(text) for term in clause] == terms


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("cafe -the", "The Café, the cafeteria", ["Café"]),
        ('"swing bridge" turn*', "A swing, a Swing Bridge turning", ["Swing Bridge", "turning"]),
        ("東京", "今日の東京は晴れ", ["東京"]),
        ("c++", "C and C++", ["C++"]),
    ],
)
def test_highlights(query, text, marked):
    assert [text[start:end] for start, end in highlights(parse(query), text)] == marked


def test_only_a_word_still_being_typed_is_completed():
    texts = ["harb", "harb ", "-harb", '"harb', "is:unseen"]
    assert list(map(completing, texts)) == ["harb*", *texts[1:]]
