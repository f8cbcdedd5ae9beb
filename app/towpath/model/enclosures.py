"""A file that comes with a story."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Enclosure:
    url: str
    media_type: str | None = None
    size: int | None = None
    seconds: int | None = None
