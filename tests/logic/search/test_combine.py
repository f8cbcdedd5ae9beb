from hypothesis import given

from tests.support.queries import typed
from towpath.logic.search.combine import both
from towpath.logic.search.query import Field, parse
from towpath.logic.search.search_text import words_of


def meaning(query):
    return [
        [(term.field, words_of(term.value), term.prefix, term.negated) for term in clause]
        for clause in query
        if clause[0].field is not Field.SIGNS
    ]


@given(typed, typed)
def test_both_queries_keep_their_meaning(first, second):
    assert meaning(parse(both(first, second))) == meaning(parse(first)) + meaning(parse(second))
