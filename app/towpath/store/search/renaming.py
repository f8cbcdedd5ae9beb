"""Rewrites the queries of rules and firehose filters, so that they mean the same after a rename or a merge.

A term gets the new name where that is unambiguous, and otherwise ids, so a rename is never refused.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.logic.search.query import Field, Term
from towpath.store.feeds import folders
from towpath.store.search import feed_names
from towpath.store.search.compiler import Compiler


def renaming_feeds(db: Connection, feed_ids: Iterable[int]) -> AbstractContextManager[None]:
    """Wrap a change to these feeds' titles."""
    return _updating_queries(db, Field.FEED, set(feed_ids), {})


def merging_feeds(db: Connection, survivor_id: int, other_id: int) -> AbstractContextManager[None]:
    """Wrap a merge. Afterwards, the queries that named either feed name the survivor."""
    return _updating_queries(db, Field.FEED, {survivor_id}, {other_id: survivor_id})


def renaming_label(db: Connection, label_id: int, survivor_id: int) -> AbstractContextManager[None]:
    """Wrap a label's renaming, or its merge into another. The survivor is the label that gets the name."""
    return _updating_queries(db, Field.LABEL, {survivor_id}, {label_id: survivor_id})


def relocate_folder(db: Connection, folder_id: int, parent_id: int | None, name: str) -> None:
    with _updating_queries(db, Field.FOLDER, set(folders.with_descendants(db, folder_id)), {}):
        folders.relocate(db, folder_id, parent_id, name)


@contextmanager
def _updating_queries(
    db: Connection, field: Field, renamed: set[int], merged: Mapping[int, int]
) -> Iterator[None]:
    """Rewrite each term that would name other feeds, folders or labels after the change than before it."""
    rows = db.execute("SELECT query FROM rules UNION SELECT filter FROM feeds WHERE kind = 'firehose'")
    terms = {term for row in rows for clause in query.parse(row[0]) for term in clause if term.field is field}
    before = Compiler(db)
    meant = {term: {merged.get(each, each) for each in _outermost(db, before, term)} for term in terms}
    yield
    after = Compiler(db)
    by_name, by_id = {}, {}
    for term, ids in meant.items():
        still = set(after.named(term))
        # A term that no longer matches a whole name matches parts of names, and may then name too much.
        is_usable = bool(ids & still) and _outermost(db, after, term) <= ids | renamed
        if lost := ids - still if is_usable else ids:
            new = [_value_for(db, after, field, each, ids) for each in sorted(lost)]
            by_name[term] = [term.value, *new] if is_usable else new
            by_id[term] = [feed_names.by_id(ids)]

    def rewritten(text: str) -> str:
        # Names can make a query too long. Ids cannot, since one term holds any number of them.
        return query.with_values(text, by_name) or query.with_values(text, by_id) or text

    for rule_id, text in db.execute("SELECT id, query FROM rules").fetchall():
        # A rule that was saved without a name has its query as its name.
        db.execute(
            "UPDATE rules SET query = :new, name = iif(name = query, :new, name) WHERE id = :id",
            {"id": rule_id, "new": rewritten(text)},
        )
    for feed_id, text in db.execute("SELECT id, filter FROM feeds WHERE kind = 'firehose'").fetchall():
        db.execute("UPDATE feeds SET filter = ? WHERE id = ?", (rewritten(text), feed_id))


def _outermost(db: Connection, compiler: Compiler, term: Term) -> set[int]:
    """Return the ids that a term names, less any folder that is inside another of them."""
    ids = set(compiler.named(term))
    outers = ids if term.field is Field.FOLDER else set()
    return ids - {
        inner for outer in outers for inner in folders.with_descendants(db, outer) if inner != outer
    }


def _value_for(db: Connection, compiler: Compiler, field: Field, named_id: int, meant: set[int]) -> str:
    """Return the first of its name, its URL or path, and its id that names nothing outside `meant`."""
    if field is Field.FEED:
        name, in_full = db.execute(
            "SELECT coalesce(custom_title, publisher_title, url), url FROM feeds WHERE id = ?", (named_id,)
        ).fetchone()
    elif field is Field.LABEL:
        name = in_full = db.execute("SELECT name FROM labels WHERE id = ?", (named_id,)).fetchone()[0]
    else:
        path = next(each.path for each in folders.all_folders(db) if each.id == named_id)
        name, in_full = path[-1], "/".join(path)
    for value in (name, in_full):
        term = query.parse(query.quoted(field, value))[0][0]
        if term.field is field and named_id in (found := _outermost(db, compiler, term)) and found <= meant:
            return str(value)
    return feed_names.by_id([named_id])
