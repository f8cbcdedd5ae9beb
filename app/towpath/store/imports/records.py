"""What earlier imports have brought, so that it is not brought again once the user has removed it."""

import json
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from towpath.store.db.columns import listed


class Record(NamedTuple):
    story_id: int | None  # None once the story has been deleted with its identity
    marks: frozenset[int]  # from `Marks.hashes`


def of(db: Connection, keys: Iterable[int]) -> dict[int, Record]:
    rows = db.execute(
        "SELECT key, story_id, marks FROM imported_stories WHERE key IN (SELECT value FROM json_each(?))",
        (listed(keys),),
    )
    return {key: Record(story_id, frozenset(json.loads(marks))) for key, story_id, marks in rows}


def save(db: Connection, records: Mapping[int, Record]) -> None:
    db.executemany(
        "REPLACE INTO imported_stories VALUES (?, ?, ?)",
        [(key, each.story_id, listed(sorted(each.marks))) for key, each in records.items()],
    )
