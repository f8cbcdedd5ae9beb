"""Which entries are stories that a feed has brought before.

Publishers omit, reuse and rewrite ids, so an id is one piece of evidence among several. Where the evidence is
even, an entry counts as new: a repeat is a nuisance, but a false match hides a story.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from towpath.logic.identity import similarity
from towpath.logic.identity.canonical_links import canonical_link
from towpath.logic.identity.fingerprints import Fingerprint
from towpath.model.documents import Entry

_HOUR = 3600 * 1000
_DAY = 24 * _HOUR
_SAME_DAY = 20 * _HOUR  # less than the time between two daily posts
_NEXT_DAY = 36 * _HOUR
_SAME_WEEK = 5 * _DAY  # less than the time between two weekly posts
_REVISED = 0.7  # the overlap of two versions of a text under one title
_RETITLED = 0.9  # the overlap that is needed where the title has changed as well
_CANDIDATES = 3  # of the stories that share a rule's key, the newest few are tried

ReadEntry = Callable[[int], Entry | None]  # by position in the document; None if it was not parsed
ReadBody = Callable[[int], str | None]  # by story id; None if it has been pruned


def distinct(prints: Sequence[Fingerprint]) -> list[int]:
    """The positions of one document's entries, without those that repeat an earlier one."""
    met: set[tuple[object, ...]] = set()
    kept = []
    for position, mark in enumerate(prints):
        keys: set[tuple[object, ...]] = {mark.parts}
        if mark.guid is not None and mark.title is not None and mark.date is not None:
            keys.add((mark.guid, mark.link, mark.title, mark.date))  # two revisions of one entry
        if mark.guid is not None and mark.link is not None:
            keys.add((mark.guid, mark.link, mark.title, "redated", mark.body))
        if met.isdisjoint(keys):
            kept.append(position)
        met |= keys
    return kept


def match(
    prints: Sequence[Fingerprint],
    known: Mapping[int, Fingerprint],
    read_entry: ReadEntry = lambda position: None,
    read_body: ReadBody = lambda story_id: None,
) -> list[int | None]:
    """For each distinct entry of a document, the id of the known story that it is, or None if it is new.

    The two functions are called only where hashes cannot decide.
    """
    matches: list[int | None] = [None] * len(prints)
    if not known:
        return matches
    feed = _Feed(prints, known, read_entry, read_body)
    unclaimed = dict(sorted(feed.known.items()))
    for rule in RULES:
        unmatched = [position for position, story_id in enumerate(matches) if story_id is None]
        if not (unclaimed and unmatched):
            break
        key = attrgetter(*rule.equal)
        candidates = defaultdict(list)
        for story_id, mark in unclaimed.items():
            candidates[key(mark)].append(story_id)
        for position in unmatched:
            alike = candidates.get(key(feed.prints[position]), [])
            for story_id in reversed(alike[-_CANDIDATES:]):
                if rule.holds(_Pair(feed, position, story_id)):
                    matches[position] = story_id
                    alike.remove(story_id)
                    del unclaimed[story_id]
                    break
    return matches


class _Feed:
    """A document and the known stories that resemble its entries, which show how the feed behaves."""

    def __init__(
        self,
        prints: Sequence[Fingerprint],
        known: Mapping[int, Fingerprint],
        read_entry: ReadEntry,
        read_body: ReadBody,
    ) -> None:
        self.prints = _completed(prints, prints)
        self.known = dict(zip(known, _completed(list(known.values()), prints), strict=True))
        self.read_entry = read_entry
        self.read_body = read_body
        self._counts: dict[tuple[bool, tuple[str, ...]], Counter[object]] = {}

    def listed(self, mark: Fingerprint, *parts: str) -> int:
        """How many entries of the document have these parts in common with `mark`."""
        return self._count(mark, parts, in_document=True)

    def stored(self, mark: Fingerprint, *parts: str) -> int:
        """How many known stories have these parts in common with `mark`."""
        return self._count(mark, parts, in_document=False)

    @cached_property
    def renamed_all(self) -> bool:
        """Whether several known titles are back, all with another id or link, as after a change of CMS."""
        name = attrgetter("title", "stable_guid", "stable_link")
        names = set(map(name, self.known.values()))
        back = [
            name(mark)
            for mark in self.prints
            if mark.title is not None and self.listed(mark, "title") == 1 and self.stored(mark, "title")
        ]
        return len(back) > 1 and names.isdisjoint(back)

    def _count(self, mark: Fingerprint, parts: tuple[str, ...], *, in_document: bool) -> int:
        key = attrgetter(*parts)
        if (in_document, parts) not in self._counts:
            marks = self.prints if in_document else self.known.values()
            self._counts[in_document, parts] = Counter(map(key, marks))
        return self._counts[in_document, parts][key(mark)]


def _completed(marks: Sequence[Fingerprint], prints: Sequence[Fingerprint]) -> list[Fingerprint]:
    """Those from storage format 1 take the hashes that they lack from an entry with the same part."""
    if all(mark.parser for mark in marks):
        return list(marks)
    guids = {mark.guid: mark.stable_guid for mark in prints if mark.parser}
    links = {mark.link: mark.stable_link for mark in prints if mark.parser}
    bodies = {mark.body: (mark.text, mark.media) for mark in prints if mark.parser}

    def complete(mark: Fingerprint) -> Fingerprint:
        text, media = bodies.get(mark.body, (mark.body, None))
        guid, link = guids.get(mark.guid, mark.guid), links.get(mark.link, mark.link)
        return mark._replace(stable_guid=guid, stable_link=link, text=text, media=media)

    return [mark if mark.parser else complete(mark) for mark in marks]


class _Pair:
    """An entry, and a known story that it may be."""

    def __init__(self, feed: _Feed, position: int, story_id: int) -> None:
        self.feed = feed
        self.new, self.old = feed.prints[position], feed.known[story_id]
        self._position, self._story_id = position, story_id

    def same(self, part: str) -> bool:
        value = getattr(self.new, part)
        return value is not None and value == getattr(self.old, part)

    def same_own(self, part: str) -> bool:
        """The same, and shared with no other entry of the document."""
        return self.same(part) and self.feed.listed(self.new, part) == 1

    def within(self, span: int) -> bool:
        """Whether the dates are that close. A missing date is close to any."""
        return self.new.date is None or self.old.date is None or abs(self.new.date - self.old.date) < span

    @property
    def same_moment(self) -> bool:
        """The same date, which has a time of day and belongs to no other story."""
        has_time = (self.new.date or 0) % _DAY != 0
        return has_time and self.same_own("date") and self.feed.stored(self.old, "date") == 1

    @property
    def same_permalink(self) -> bool:
        """The same link, of a kind that names one story, and never used for another."""
        if not self.same_own("stable_link") or self.feed.stored(self.old, "stable_link") > 1:
            return False
        link = canonical_link(self.entry.link if self.entry else None)
        return link is not None and link.names_one_story

    @property
    def ids_shifted(self) -> bool:
        """Whether the entry has another story's id, or another entry has the story's, as with row numbers."""
        new, old = self.new, self.old
        if None in (new.stable_guid, old.stable_guid) or new.stable_guid == old.stable_guid:
            return False
        return bool(self.feed.stored(new, "stable_guid") or self.feed.listed(old, "stable_guid"))

    @property
    def other_media(self) -> bool:
        return None not in (self.new.media, self.old.media) and self.new.media != self.old.media

    @property
    def similar_text(self) -> bool:
        """A text that several entries share, such as "Comments", counts for nothing."""
        if self.new.text is None or self.feed.listed(self.new, "text") > 1:
            return False
        if self.same("text"):
            return True
        needed = _REVISED if self.new.title == self.old.title else _RETITLED
        return self.words is not None and similarity.overlap(*self.words) >= needed

    @property
    def same_content(self) -> bool:
        return self.same_own("media") if self.new.text is None else self.similar_text and not self.other_media

    @property
    def lacks_body(self) -> bool:
        return self.new.body is None or self.old.body is None

    @cached_property
    def entry(self) -> Entry | None:
        return self.feed.read_entry(self._position)

    @cached_property
    def words(self) -> tuple[list[str], list[str]] | None:
        """Those of the entry and of the story, if both can be read."""
        body = self.feed.read_body(self._story_id)
        if self.entry is None or body is None:
            return None
        return similarity.words(self.entry.content_html), similarity.words(body)


def _is_renumbered(pair: _Pair) -> bool:
    """Ids that are row numbers, or that are made afresh, change while the entry does not."""
    new = pair.new
    if new.text is None and new.media is None and not pair.same("stable_link"):
        return False
    is_nameless = new.title is None and new.stable_guid is None
    return pair.same("date") or pair.ids_shifted or (is_nameless and pair.same_content)


def _is_edit(pair: _Pair) -> bool:
    """The id is the same, and something else shows that it has not been reused."""
    if not pair.same_own("stable_guid"):
        return False
    if pair.same("date"):
        return pair.same_own("title") or pair.same_own("stable_link") or pair.similar_text
    return pair.same_content or (pair.same_own("title") and pair.lacks_body and pair.within(_SAME_DAY))


def _is_update(pair: _Pair) -> bool:
    """Id, link and title are the same. Other text is an edit, unless it is the next post of a series."""
    new = pair.new
    if pair.feed.listed(new, "stable_guid", "stable_link", "title") > 1:
        return False
    if new.title is None and not pair.same_own("stable_link"):
        return False
    if pair.same("date") or pair.same_content or new.body == pair.old.body or new.date is None:
        return True
    if pair.same_permalink:
        # An entry with no date but that of its last update says itself that it was edited.
        is_edited = pair.entry is not None and pair.entry.published is None
        return pair.within(_SAME_WEEK) or is_edited or (pair.words is None and not pair.other_media)
    if new.stable_guid is None and pair.same_own("stable_link") and pair.within(_NEXT_DAY):
        return True  # such feeds often stamp their entries with the time of the last change
    has_name = new.stable_guid is not None or new.stable_link is not None
    return has_name and (pair.within(_SAME_DAY) or new.body is None)


def _is_edit_at_link(pair: _Pair) -> bool:
    """The link is the same, while the id is missing, shared or rewritten."""
    if pair.same("stable_link") and pair.same("date") and pair.same_own("title"):
        return True
    if not pair.same_own("stable_link"):
        return False
    if pair.new.stable_guid == pair.old.stable_guid:
        return pair.same_content or (pair.same("date") and pair.feed.stored(pair.old, "stable_link") == 1)
    return pair.same_content and (pair.within(1) or pair.ids_shifted)


def _is_moved(pair: _Pair) -> bool:
    """Title and date are the same under another id and link, as when a podcast changes its host."""
    if not (pair.same("title") and pair.same("date")) or pair.feed.listed(pair.new, "title", "date") > 1:
        return False
    return pair.same_moment or (pair.similar_text and pair.same_own("title"))


def _is_retitled(pair: _Pair) -> bool:
    """A new headline has brought a new slug, and with it a new id."""
    return pair.same("date") and pair.same_content and (pair.same_moment or pair.same("text"))


def _is_migrated(pair: _Pair) -> bool:
    """Every id has changed. A new CMS may also shift the dates by a time zone, or set them all anew."""
    if not (pair.same_own("title") and pair.feed.renamed_all):
        return False
    if pair.same("date") or pair.similar_text:
        return True
    if pair.new.text is None or pair.words is None:  # there is no text to compare
        return pair.within(_SAME_DAY) or (pair.same_own("stable_link") and pair.new.body == pair.old.body)
    return False


def _is_rewritten(pair: _Pair) -> bool:
    """The id is the same, but the title and the text are not, as in a live blog or a retraction."""
    new, feed = pair.new, pair.feed
    if not pair.same_own("stable_guid") or feed.stored(pair.old, "stable_guid") > 1:
        return False
    if pair.same_moment:
        return True
    if not pair.same_own("stable_link"):
        return False
    if new.date is not None and pair.old.date is not None and pair.within(_SAME_DAY):
        return True
    is_removed = pair.words is not None and any(pair.words) and similarity.is_removal_notice(*pair.words)
    # An id that is only the link says nothing more than the link does.
    names_one_story = pair.same_permalink or new.stable_guid != new.stable_link
    return names_one_story and (pair.within(_SAME_DAY) or is_removed)


def _is_reread(pair: _Pair) -> bool:
    """An older parser may have read all but the date differently."""
    has_id = pair.new.guid is not None, pair.old.guid is not None
    return pair.old.parser != pair.new.parser and pair.same_moment and not all(has_id)


class Rule(NamedTuple):
    name: str
    equal: tuple[str, ...]  # the parts of the fingerprint that must be equal, or missing from both
    holds: Callable[[_Pair], bool]


# Strongest first. Each is tried on all entries before the next, and a story is matched only once.
RULES = (
    Rule("same markup", ("markup",), lambda pair: pair.same("markup")),
    Rule("same parts", ("stable_guid", "stable_link", "title", "date", "body"), lambda pair: True),
    Rule("renumbered", ("title", "date", "text", "media"), _is_renumbered),
    Rule("edited", ("stable_guid",), _is_edit),
    Rule("updated", ("stable_guid", "stable_link", "title"), _is_update),
    Rule("edited at its link", ("stable_link",), _is_edit_at_link),
    Rule("moved", ("title", "date"), _is_moved),
    Rule("retitled", ("date",), _is_retitled),
    Rule("migrated", ("title",), _is_migrated),
    Rule("rewritten", ("stable_guid",), _is_rewritten),
    Rule("reread", ("date",), _is_reread),
)
