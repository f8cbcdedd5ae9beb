"""Tells other readers' databases apart by their tables, and reads them."""

from collections.abc import Iterator
from pathlib import Path

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import Imported
from towpath.model.translation import _
from towpath.store.other_readers import liferea, netnewswire, newsboat, quiterss, rss_guard
from towpath.store.other_readers.copies import open_copy

_PROGRAMS = (liferea, netnewswire, newsboat, quiterss, rss_guard)


def read_database(path: Path, scratch: Path) -> Iterator[Imported]:
    """Yield the library in an SQLite file, from a copy that is made in the folder `scratch`."""
    with open_copy(path, scratch) as db:
        for program in _PROGRAMS:
            if program.recognises(db):
                db.check_integrity()
                yield from program.read(db)
                return
        if db.has("identities", "id feed_id") and db.has("stories", "id"):
            message = _(
                "This is a Towpath library or backup. "
                "To use it, choose “Restore from a backup”, or run “towpath restore”."
            )
        else:
            message = _(
                "This database is not a library of Liferea, Newsboat, RSS Guard 4 or 5, QuiteRSS "
                "or NetNewsWire."
            )
    raise TowpathError(ErrorKind.WRONG_FORMAT, message)
