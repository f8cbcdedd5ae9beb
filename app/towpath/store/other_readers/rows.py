"""The rows of another program's database. SQLite lets any column hold a value of any type."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from towpath.formats.imports.times import read_time
from towpath.formats.text import strip_markup


@dataclass(frozen=True, slots=True)
class Row:
    """A column that is missing, or that holds something unusable, reads as empty."""

    values: Mapping[str, object]  # by lower-case name

    def raw(self, column: str) -> object:
        return self.values.get(column.lower())

    def text(self, column: str) -> str:
        value = self.raw(column)
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        return str(value) if isinstance(value, str | int | float) else ""

    def line(self, column: str) -> str | None:
        """Plain text, from a column that may hold a feed's markup and entities."""
        return strip_markup(self.text(column))

    def is_set(self, column: str) -> bool:
        return self.text(column).lower() not in ("", "0", "0.0", "false")

    def time(self, column: str) -> datetime | None:
        return read_time(self.text(column))

    def objects(self, column: str) -> list["Row"]:
        """Read JSON that is an object, or an array of them."""
        try:
            parsed = json.loads(self.text(column))
        except (ValueError, RecursionError):
            return []
        found: list[Any] = parsed if isinstance(parsed, list) else [parsed]
        return [Row.of(each) for each in found if isinstance(each, dict)]

    @classmethod
    def of(cls, values: Mapping[Any, object]) -> "Row":
        return cls({str(name).lower(): value for name, value in values.items()})
