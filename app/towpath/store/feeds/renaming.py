"""Renaming feeds and folders, so that the saved queries which name them go on meaning the same."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from gettext import gettext as _
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.logic.search.query import Field, Term
from towpath.model.errors import ErrorKind, TowpathError
from towpath.store.feeds import feeds, folders
from towpath.store.search.compiler import Compiler


def rename_feed(db: Connection, feed_id: int, title: str | None) -> None:
    with _queries_following(db, Field.FEED, {feed_id}):
        feeds.update(db, [feed_id], custom_title=title)


def relocate_folder(db: Connection, folder_id: int, parent_id: int | None, name: str) -> None:
    with _queries_following(db, Field.FOLDER, set(folders.with_descendants(db, folder_id))):
        folders.relocate(db, folder_id, parent_id, name)


def merging_feeds(db: Connection, keeper_id: int, other_id: int) -> AbstractContextManager[None]:
    """Around a merge: afterwards, the queries that named either feed name the one that is kept."""
    return _queries_following(db, Field.FEED, {keeper_id}, merged={other_id: keeper_id})


@contextmanager
def _queries_following(
    db: Connection, field: Field, renamed: set[int], merged: Mapping[int, int] | None = None
) -> Iterator[None]:
    """Rewrites each term, in a rule or a firehose's filter, that would lose or gain by the change."""
    merged = merged or {}
    rows = db.execute("SELECT query FROM rules UNION SELECT filter FROM feeds WHERE kind = 'firehose'")
    texts = [row[0] for row in rows]
    terms = {term for text in texts for clause in query.parse(text) for term in clause if term.field is field}
    before = Compiler(db)
    meant = {term: {merged.get(each, each) for each in _named(db, before, term)} for term in terms}
    yield
    after = Compiler(db)
    values = {}
    for term, ids in meant.items():
        still = set(after.named(term))
        # Once nothing has exactly that name, it finds all that have it as a part.
        is_sound = bool(ids & still) and _named(db, after, term) <= ids | renamed
        if lost := ids - still if is_sound else ids:
            new = [_value_for(db, after, term, each, ids) for each in sorted(lost)]
            values[term] = [term.value, *new] if is_sound else new
    _rewrite(db, values)


def _named(db: Connection, compiler: Compiler, term: Term) -> set[int]:
    """Without folders inside another of them, which count only for as long as they stay there."""
    ids = set(compiler.named(term))
    outers = ids if term.field is Field.FOLDER else set()
    return ids - {
        inner for outer in outers for inner in folders.with_descendants(db, outer) if inner != outer
    }


def _value_for(db: Connection, compiler: Compiler, old: Term, named_id: int, meant: set[int]) -> str:
    """Its name, unless that would bring in one that was not `meant`."""
    if old.field is Field.FEED:
        name, in_full = db.execute(
            "SELECT coalesce(custom_title, publisher_title, url), url FROM feeds WHERE id = ?", (named_id,)
        ).fetchone()
    else:
        path = next(each.path for each in folders.all_folders(db) if each.id == named_id)
        name, in_full = path[-1], "/".join(path)
    for value in (name, in_full):
        term = query.parse(query.quoted(old.field, value))[0][0]
        if term.field is old.field and named_id in (found := _named(db, compiler, term)) and found <= meant:
            return str(value)
    raise _cannot_follow(query.quoted(old.field, old.value))


def _cannot_follow(text: str) -> TowpathError:
    words = _("A rule or filter with {query} would no longer mean the same. Choose another name, or edit it.")
    return TowpathError(ErrorKind.NOT_POSSIBLE, words.format(query=text))


def _rewrite(db: Connection, values: dict[Term, list[str]]) -> None:
    def rewritten(text: str) -> str:
        if (new := query.with_values(text, values)) is None:
            raise _cannot_follow(text)
        return new

    for rule_id, text in db.execute("SELECT id, query FROM rules").fetchall():
        # A rule that was given no name goes by its query.
        db.execute(
            "UPDATE rules SET query = :new, name = iif(name = query, :new, name) WHERE id = :id",
            {"id": rule_id, "new": rewritten(text)},
        )
    for feed_id, text in db.execute("SELECT id, filter FROM feeds WHERE kind = 'firehose'").fetchall():
        feeds.update(db, [feed_id], filter=rewritten(text))
