"""The files of a reading list, as they last were."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from sqlite3 import Connection

from towpath.model.documents import Include
from towpath.model.polling import ListPart, Validators
from towpath.store.reading_lists import update


def parts(db: Connection, list_id: int) -> dict[str, ListPart]:
    row = db.execute("SELECT parts FROM reading_lists WHERE id = ?", (list_id,)).fetchone()
    return {
        url: ListPart(
            Validators(**part["validators"]),
            tuple(part["addresses"]),
            tuple(Include(each["url"], tuple(each["folder"])) for each in part["includes"]),
        )
        for url, part in json.loads(row[0] if row else "{}").items()
    }


def save_parts(db: Connection, list_id: int, read: Mapping[str, ListPart]) -> None:
    update(db, list_id, parts=json.dumps({url: asdict(part) for url, part in read.items()}))
