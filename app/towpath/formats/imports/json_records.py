"""Streams the list of records in a JSON export, holding one record in memory at a time."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

import ijson

from towpath.formats.errors import MOST_PARTS, cut_off, too_deep, too_many_parts
from towpath.formats.imports.times import read_time
from towpath.formats.text import whole_number
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

_LIST_KEYS = ("items", "entries", "subscriptions")
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# yajl scans an unfinished string again for each chunk, so small chunks make long strings slow.
_CHUNK = limits.MEGABYTE // 4

_Events = Iterator[tuple[str, Any]]


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object. A value of the wrong type counts as absent."""

    values: dict[str, Any]

    @classmethod
    def of(cls, value: object) -> "Record":
        return cls(value if isinstance(value, dict) else {})

    def has(self, *keys: str) -> bool:
        return all(key in self.values for key in keys)

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        return value if isinstance(value, str) and value else None

    def number(self, key: str) -> int | None:
        return whole_number(str(self.values.get(key)))

    def flag(self, key: str, *, default: bool = False) -> bool:
        return bool(self.values.get(key, default))

    def date(self, key: str) -> datetime | None:
        value = self.values.get(key)
        return read_time(str(value)) if isinstance(value, str | int | float) else None

    def record(self, key: str) -> "Record":
        return Record.of(self.values.get(key))

    def records(self, key: str) -> list["Record"]:
        return [Record(value) for value in self._list(key) if isinstance(value, dict)]

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(value for value in self._list(key) if isinstance(value, str) and value)

    def _list(self, key: str) -> list[Any]:
        value = self.values.get(key)
        return value if isinstance(value, list) else []


class RecordStream:
    """The records of a top-level array, or of the array that a top-level object has under a known key."""

    def __init__(self, file: IO[bytes]) -> None:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self._input = _Utf8Input(codecs.getreader(encoding)(file))
        self.header = Record({})  # the top-level strings that precede the list
        self.has_list = False

    def __iter__(self) -> Iterator[Record]:
        try:
            # Without `use_float`, ijson 3.6 raises SystemError for a very long number.
            yield from self._records(ijson.basic_parse(self._input, buf_size=_CHUNK, use_float=True))
        except UnicodeError:
            message = _("The file’s JSON is damaged: some of its text is not valid Unicode.")
            raise TowpathError(ErrorKind.MALFORMED, message) from None
        except ijson.JSONError:
            if self._input.ended:
                raise cut_off() from None
            raise TowpathError(ErrorKind.MALFORMED, _("The file’s JSON is damaged.")) from None

    def _records(self, events: _Events) -> Iterator[Record]:
        for event, key in events:
            if event == "start_array":
                yield from self._list(events)
            elif event == "map_key":
                first = next(events)
                if key in _LIST_KEYS and first[0] == "start_array":
                    yield from self._list(events)
                elif isinstance(value := _build(first, events), str):
                    self.header.values[key] = value

    def _list(self, events: _Events) -> Iterator[Record]:
        self.has_list = True
        for first in events:
            if first[0] == "end_array":
                return
            yield Record.of(_build(first, events))
            self._input.since_record = 0


class _Utf8Input:
    """Gives ijson the UTF-8 that it needs, and limits how much one record can take."""

    def __init__(self, text: codecs.StreamReader) -> None:
        self._text = text
        self.since_record = 0
        self.ended = False

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size).encode()
        self.ended = size > 0 and not chunk
        self.since_record += len(chunk)
        if self.since_record > limits.DOCUMENT_BYTES:
            message = _("One record of the JSON is larger than the limit of {size} MB.")
            raise TowpathError(
                ErrorKind.TOO_LARGE, message.format(size=limits.DOCUMENT_BYTES // limits.MEGABYTE)
            )
        return chunk


def _build(first: tuple[str, Any], events: _Events) -> object:
    """Consume the events of the value that starts with `first`, and return it."""
    builder = ijson.ObjectBuilder()
    event, value = first
    depth = 0
    for _part in range(2 * MOST_PARTS):  # a name and a value
        builder.event(event, value)
        depth += _DEPTH_CHANGE.get(event, 0)
        if depth == 0:
            return builder.value
        if depth > limits.NESTING_DEPTH:
            raise too_deep()
        event, value = next(events)
    raise too_many_parts()
