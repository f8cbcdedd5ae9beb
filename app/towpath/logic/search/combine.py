"""Combines two queries with AND."""

from towpath.logic.search.query import Field, Term, parse, quoted


def both(first: str, second: str) -> str:
    """Each is parsed and rewritten, so that an open quote or trailing OR cannot affect the other."""
    if not (first and second):
        return first or second
    return " ".join(" OR ".join(map(_written, clause)) for clause in parse(first) + parse(second))


def _written(term: Term) -> str:
    field = Field.TEXT if term.field is Field.SIGNS else term.field
    return "-" * term.negated + quoted(field, term.value) + "*" * term.prefix
