"""What can be observed about an entry and a stored story. The rules in `matching` decide from it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from towpath.logic.identity import similarity
from towpath.logic.identity.canonical_links import CanonicalLink, canonical_link
from towpath.logic.identity.fingerprints import Fingerprint
from towpath.logic.search.search_text import words_of
from towpath.model.documents import Entry

HOUR = 3600 * 1000
DAY = 24 * HOUR
_REVISED = 0.7  # the overlap of two versions of a text under one title
_RETITLED = 0.9  # the overlap that is needed where the title has changed as well
_NOTICE_WORDS = 2


class StoredStory(NamedTuple):
    """A story as its publisher last gave it."""

    title: str | None
    html: str
    age: int  # milliseconds since it arrived


ReadEntry = Callable[[int], Entry | None]  # by position in the document; None if it was not parsed
ReadStory = Callable[[int], StoredStory | None]  # by story id; None if it has been pruned


class FeedEvidence:
    """A document and the stored stories that resemble its entries, which show how the feed behaves."""

    def __init__(
        self,
        entries: Sequence[Fingerprint],
        stories: Mapping[int, Fingerprint],
        read_entry: ReadEntry,
        read_story: ReadStory,
    ) -> None:
        self.entries = _completed(entries, entries)
        self.stories = dict(zip(stories, _completed(list(stories.values()), entries), strict=True))
        self.read_entry = read_entry
        self.read_story = read_story
        self._counts: dict[tuple[bool, tuple[str, ...]], Counter[object]] = {}

    def listed(self, fingerprint: Fingerprint, *parts: str) -> int:
        """How many entries of the document have these parts in common with `fingerprint`."""
        return self._count(fingerprint, parts, in_document=True)

    def stored(self, fingerprint: Fingerprint, *parts: str) -> int:
        """How many stories have these parts in common with `fingerprint`."""
        return self._count(fingerprint, parts, in_document=False)

    @cached_property
    def renamed(self) -> list[Fingerprint]:
        """The entries with a stored title, if there are several and all have a new id or link."""
        name = attrgetter("title", "stable_guid", "stable_link")
        titled = (each for each in self.entries if each.title is not None)
        found = [each for each in titled if self.listed(each, "title") == 1 and self.stored(each, "title")]
        all_new = set(map(name, self.stories.values())).isdisjoint(map(name, found))
        return found if len(found) > 1 and all_new else []

    @cached_property
    def renamed_in_same_period(self) -> bool:
        """Whether the renamed entries go back to their stories' dates. A series' next posts are all later."""
        titles = {each.title for each in self.renamed}
        new = [each.date for each in self.renamed if each.date]
        old = [each.date for each in self.stories.values() if each.date and each.title in titles]
        return bool(new and old) and min(new) <= max(old)

    def _count(self, fingerprint: Fingerprint, parts: tuple[str, ...], *, in_document: bool) -> int:
        key = attrgetter(*parts)
        if (in_document, parts) not in self._counts:
            counted = self.entries if in_document else self.stories.values()
            self._counts[in_document, parts] = Counter(map(key, counted))
        return self._counts[in_document, parts][key(fingerprint)]


def _completed(fingerprints: Sequence[Fingerprint], entries: Sequence[Fingerprint]) -> list[Fingerprint]:
    """Give those from storage format 1 the hashes that they lack, from an entry with the same part."""
    if all(each.parser for each in fingerprints):
        return list(fingerprints)
    guids = {each.guid: each.stable_guid for each in entries if each.parser}
    links = {each.link: each.stable_link for each in entries if each.parser}
    bodies = {each.body: (each.text, each.media) for each in entries if each.parser}

    def complete(old: Fingerprint) -> Fingerprint:
        text, media = bodies.get(old.body, (old.body, None))
        guid, link = guids.get(old.guid, old.guid), links.get(old.link, old.link)
        return old._replace(stable_guid=guid, stable_link=link, text=text, media=media)

    return [each if each.parser else complete(each) for each in fingerprints]


class Pair:
    """An entry, and a stored story that it may be."""

    def __init__(self, feed: FeedEvidence, position: int, story_id: int) -> None:
        self.feed = feed
        self.new, self.old = feed.entries[position], feed.stories[story_id]
        self._position, self._story_id = position, story_id

    def same(self, part: str) -> bool:
        value = getattr(self.new, part)
        return value is not None and value == getattr(self.old, part)

    def same_unique(self, part: str) -> bool:
        """Whether the part is the same, and no other entry of the document has it."""
        return self.same(part) and self.feed.listed(self.new, part) == 1

    def differs(self, part: str) -> bool:
        """Whether both have the part, with different values."""
        new, old = getattr(self.new, part), getattr(self.old, part)
        return None not in (new, old) and new != old

    def within(self, span: int) -> bool:
        """Whether the dates are that close. If one is missing, the time since the story arrived is used."""
        if self.new.date is None or self.old.date is None:
            return self.story is not None and abs(self.story.age) < span
        return abs(self.new.date - self.old.date) < span

    @property
    def same_moment(self) -> bool:
        """Whether the date is the same, has a time of day, and belongs to no other story."""
        has_time = (self.new.date or 0) % DAY != 0
        return has_time and self.same_unique("date") and self.feed.stored(self.old, "date") == 1

    @property
    def shared_link(self) -> CanonicalLink | None:
        """The link of both, if no other entry or story has it."""
        is_unique = self.same_unique("stable_link") and self.feed.stored(self.old, "stable_link") == 1
        return canonical_link(self.entry.link) if is_unique and self.entry else None

    @property
    def same_permalink(self) -> bool:
        return (link := self.shared_link) is not None and link.is_permalink

    @property
    def has_separate_id(self) -> bool:
        """Whether the entry's id is evidence of its own, and not just its link again."""
        return self.new.stable_guid not in (None, self.new.stable_link)

    @property
    def ids_shifted(self) -> bool:
        """Whether the entry has another story's id, or another entry has the story's, as with row numbers."""
        return self.differs("stable_guid") and bool(
            self.feed.stored(self.new, "stable_guid") or self.feed.listed(self.old, "stable_guid")
        )

    @cached_property
    def similar_text(self) -> bool:
        """Whether the texts are versions of one. A text that several entries share counts for nothing."""
        if self.new.text is None or self.feed.listed(self.new, "text") > 1:
            return False
        if self.same("text"):
            return True
        if self.words is None or not (self.same("date") or similarity.share_an_opening(*self.words)):
            return False
        return similarity.overlap(*self.words) >= (
            _REVISED if self.new.title == self.old.title else _RETITLED
        )

    @property
    def other_text(self) -> bool:
        """Whether the texts are known to be unrelated. An older parser may have garbled the story's."""
        if self.differs("parser") or not self.differs("text") or self.words is None:
            return False
        return similarity.overlap(*self.words) < _REVISED

    @property
    def same_content(self) -> bool:
        if self.new.text is None:
            return self.same_unique("media")
        return self.similar_text and not self.differs("media")

    @property
    def title_overlap(self) -> float:
        return (
            similarity.title_overlap(self.entry.title, self.story.title) if self.entry and self.story else 0
        )

    @property
    def is_removal(self) -> bool:
        """Whether the story's text has given way to nothing, or to a word or two such as "[removed]"."""
        if self.entry is None or self.words is None or self.new.media not in (None, self.old.media):
            return False
        new, old = self.words
        notice = {*new, *words_of("" if self.same("title") else self.entry.title or "")}
        return len(notice) <= _NOTICE_WORDS < len(old)

    @cached_property
    def entry(self) -> Entry | None:
        return self.feed.read_entry(self._position)

    @cached_property
    def story(self) -> StoredStory | None:
        return self.feed.read_story(self._story_id)

    @cached_property
    def words(self) -> tuple[list[str], list[str]] | None:
        """The words of the entry and of the story, if both can be read."""
        if self.entry is None or self.story is None:
            return None
        return similarity.words(self.entry.content_html), similarity.words(self.story.html)
