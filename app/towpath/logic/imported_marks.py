"""The marks, labels and note of an imported story, and the hashes by which each is imported only once."""

import json
from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from towpath.logic.identity.fingerprints import digest
from towpath.model import limits
from towpath.model.imports import ImportedStory
from towpath.model.labels import label_key, label_name, note_text
from towpath.model.translation import _

_SEEN, _STARRED = "seen", "starred"


def story_key(story: ImportedStory) -> int:
    """A hash that is the same each time a file lists the story. It is stored, so it must not change."""
    parts: list[object] = [story.feed_url, story.guid or story.guid_sha256, story.link]
    if not is_bookmark(story):
        date = story.published or story.updated
        parts += [story.title, date and date.timestamp()]
        if not (story.guid or story.guid_sha256):
            parts += [story.html, [each.url for each in story.enclosures]]
    return digest(json.dumps(parts))


def is_bookmark(story: ImportedStory) -> bool:
    """Whether only its link identifies it. The user may have saved that under any title."""
    return bool(story.link) and not (story.feed_url or story.published)


@dataclass(frozen=True, slots=True)
class Marks:
    seen: bool = False
    starred: bool = False
    starred_at: datetime | None = None
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # several only where the file lists the story several times
    flags: str = ""

    @classmethod
    def of(cls, story: ImportedStory) -> Self:
        labels = (label_name(label_name(name)[: limits.LABEL_CHARACTERS]) for name in story.labels)
        note = note_text(story.note or "")
        return cls(
            story.seen,
            story.starred,
            story.starred_at,
            tuple(filter(None, labels)),
            (note,) if note else (),
            "".join(sorted(filter(str.isalpha, set(story.flags)))),
        )

    @property
    def keep(self) -> bool:
        """Whether they make a story a kept one."""
        return bool(self.starred or self.labels or self.notes or self.flags)

    def merged(self, other: Self) -> Self:
        return type(self)(
            self.seen or other.seen,
            self.starred or other.starred,
            self.starred_at or other.starred_at,
            tuple(dict.fromkeys(self.labels + other.labels)),
            tuple(dict.fromkeys(self.notes + other.notes)),
            "".join(sorted({*self.flags, *other.flags})),
        )

    def without_flags(self, star_flags: str) -> Self:
        """Turn each of `star_flags` into a star, and any other flag into a label."""
        if not self.flags:
            return self
        labels = (_("Flag {letter}").format(letter=flag) for flag in self.flags if flag not in star_flags)
        starred = self.starred or any(flag in star_flags for flag in self.flags)
        return replace(self, starred=starred, labels=(*self.labels, *labels), flags="")

    def hashes(self) -> set[int]:
        marks = (digest(name) for name, is_set in ((_SEEN, self.seen), (_STARRED, self.starred)) if is_set)
        return {*marks, *map(_label_hash, self.labels), *map(_note_hash, self.notes)}

    def without(self, hashes: Container[int]) -> Self:
        return replace(
            self,
            seen=self.seen and digest(_SEEN) not in hashes,
            starred=self.starred and digest(_STARRED) not in hashes,
            labels=tuple(each for each in self.labels if _label_hash(each) not in hashes),
            notes=tuple(each for each in self.notes if _note_hash(each) not in hashes),
        )


def _label_hash(name: str) -> int:
    return digest(f"label {label_key(name)}")


def _note_hash(text: str) -> int:
    return digest(f"note {text}")
