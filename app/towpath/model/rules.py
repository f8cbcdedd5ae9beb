"""Queries that the user has saved, and what is worth a notification."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from towpath.model.stories import Story


class RuleKind(StrEnum):
    RIVER = "river"
    MUTE = "mute"
    ALERT = "alert"


@dataclass(frozen=True, slots=True)
class Rule:
    id: int
    kind: RuleKind
    name: str
    query: str
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class News:
    story: Story
    urgent: bool  # from a favourite or a feed set to "always", or it matches an alert
    alert: str | None = None  # the alert's name
