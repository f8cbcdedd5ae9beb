"""The versions of a story that its publisher has edited."""

from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from towpath.model.enclosures import Enclosure
from towpath.model.stories import Story, StoryImage


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """Everything in a story that an edit can change. Apart from `html`, the fields are those of `Story`."""

    published: datetime | None = None
    updated: datetime | None = None
    title: str | None = None
    link: str | None = None
    author: str | None = None
    summary: str = ""
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    comments_link: str | None = None
    image: str | None = None
    place_name: str | None = None
    images: tuple[StoryImage, ...] = ()
    external_link: str | None = None
    comment_count: int | None = None
    content_warning: str | None = None
    hidden_summary: str | None = None
    previewed: bool = False
    html: str = ""

    @classmethod
    def of(cls, story: Story, html: str) -> Self:
        return cls(**_story_fields(story), html=html)

    def applied_to(self, story: Story) -> Story:
        return replace(story, **_story_fields(self))


class Versions(NamedTuple):
    """The versions of one story that the user can read."""

    earlier: tuple[Version, ...]  # oldest first
    current: Version  # the one on its card, in search and in exports
    newer: Version | None  # the publisher's latest, if that has not replaced `current`

    @property
    def all(self) -> tuple[Version, ...]:
        return (*self.earlier, self.current, *([self.newer] if self.newer else []))


def _story_fields(source: Story | Version) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(Version) if field.name != "html"}
