"""What each file of a reading list held when last fetched. The JSON keys are part of the storage format."""

import json
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

from towpath.model.documents import Include
from towpath.model.polling import ReadingListFile
from towpath.store.feeds.validators import validators_from_json, validators_to_json


def parts(db: Connection, list_id: int) -> dict[str, ReadingListFile]:
    row = db.execute("SELECT parts FROM reading_lists WHERE id = ?", (list_id,)).fetchone()
    return {url: _from_json(file) for url, file in json.loads(row[0] if row else "{}").items()}


def save_parts(db: Connection, list_id: int, files: Mapping[str, ReadingListFile]) -> None:
    stored = json.dumps({url: _to_json(file) for url, file in files.items()})
    db.execute("UPDATE reading_lists SET parts = ? WHERE id = ?", (stored, list_id))


def _to_json(file: ReadingListFile) -> dict[str, Any]:
    return {
        "validators": validators_to_json(file.validators),
        "addresses": file.addresses,
        "includes": [{"url": each.url, "folder": each.folder} for each in file.includes],
    }


def _from_json(stored: dict[str, Any]) -> ReadingListFile:
    return ReadingListFile(
        validators=validators_from_json(stored["validators"]),
        addresses=tuple(stored["addresses"]),
        includes=tuple(Include(url=each["url"], folder=tuple(each["folder"])) for each in stored["includes"]),
    )
