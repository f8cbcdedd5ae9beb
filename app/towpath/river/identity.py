"""Which entries are stories that a feed has brought before.

An id is the first witness but not the only one, since publishers omit, reuse and rewrite ids. Where the
evidence is even, an entry counts as new: a repeat is a nuisance, but a false match hides a story.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from hashlib import sha256
from operator import attrgetter
from typing import NamedTuple

from towpath.model.documents import Entry
from towpath.model.stories import to_millis

_SCHEME = re.compile(r"^https?://(?:www\.)?", re.IGNORECASE)
_ORIGIN = re.compile(r'https?://[^/"\s]*')
_SAME_POST_MILLIS = 36 * 3600 * 1000


class Fingerprint(NamedTuple):
    """Hashes of an entry's parts, None where it has no such part. They outlive the story."""

    guid: int | None
    link: int | None
    title: int | None
    date: int | None
    body: int | None

    @property
    def words(self) -> int:
        """What to look it up by when neither id nor link helps."""
        return self.title or self.body or 0


class Known(NamedTuple):
    fingerprint: Fingerprint
    revision: int  # changes with any part of the entry
    updated: int | None


def digest(text: str) -> int:
    return int.from_bytes(sha256(text.encode()).digest()[:8], signed=True)


def id_hash(raw_id: str) -> int:
    """The same for an address before and after its site moves to https."""
    return digest(_SCHEME.sub("//", raw_id))


def fingerprint(entry: Entry) -> Fingerprint:
    # Relative addresses were resolved against wherever the feed was served, so hosts are no part of the body.
    body = _ORIGIN.sub("", entry.content_html + "".join(enclosure.url for enclosure in entry.enclosures))
    return Fingerprint(
        guid=id_hash(entry.raw_id) if entry.raw_id else None,
        link=id_hash(entry.link) if entry.link else None,
        title=digest(entry.title) if entry.title else None,
        date=to_millis(entry.date) if entry.date else None,
        body=digest(body) if body else None,
    )


def distinct(prints: Sequence[Fingerprint]) -> list[int]:
    """The positions of one document's entries, without those that repeat an earlier one."""
    met: set[tuple[object, ...]] = set()
    kept = []
    for position, mark in enumerate(prints):
        keys: set[tuple[object, ...]] = {mark}
        if mark.guid is not None and mark.title is not None and mark.date is not None:
            keys.add(mark[:4])  # two revisions of one entry
        if mark.guid is not None and mark.link is not None:
            keys.add((mark.guid, mark.link, mark.title, "redated", mark.body))
        if met.isdisjoint(keys):
            kept.append(position)
        met |= keys
    return kept


def match(prints: Sequence[Fingerprint], known: Mapping[int, Fingerprint]) -> list[int | None]:
    """For each distinct entry of a document, the id of the known story that it is, or None if it is new."""
    matches: list[int | None] = [None] * len(prints)
    unclaimed = dict(sorted(known.items()))
    if not unclaimed:
        return matches
    unmatched = list(enumerate(prints))
    for parts, allows in _Evidence(prints, known).rules():
        if not (unclaimed and unmatched):
            break
        key = attrgetter(*parts)
        candidates = defaultdict(list)
        for story_id, mark in unclaimed.items():
            candidates[key(mark)].append(story_id)
        for position, mark in unmatched:
            alike = candidates.get(key(mark))
            if alike and allows(mark, known[alike[-1]]):
                matches[position] = alike[-1]
                del unclaimed[alike.pop()]
        unmatched = [(position, mark) for position, mark in unmatched if matches[position] is None]
    return matches


def _is_later_post(new: Fingerprint, old: Fingerprint) -> bool:
    """Other text a day later may be an edit. Days later, it is the next notice under the same heading."""
    if new.date is None or old.date is None or new.body == old.body:
        return False
    return abs(new.date - old.date) > _SAME_POST_MILLIS


_Allows = Callable[[Fingerprint, Fingerprint], bool]


class _Evidence:
    """How far this feed's ids and links can be trusted, judged by how it uses them."""

    def __init__(self, prints: Sequence[Fingerprint], known: Mapping[int, Fingerprint]) -> None:
        self._guids = Counter(mark.guid for mark in prints)
        self._known_guids = Counter(mark.guid for mark in known.values())
        self._links = Counter(mark.link for mark in prints)
        self._known_links = Counter(mark.link for mark in known.values())
        self._names = Counter((mark.guid, mark.link, mark.title) for mark in prints)
        self._known_names = Counter((mark.guid, mark.link, mark.title) for mark in known.values())
        self._all_ids_new = len(prints) > 1 and not any(
            guid in self._known_guids for guid in self._guids if guid is not None
        )

    def rules(self) -> Iterator[tuple[tuple[str, ...], _Allows]]:
        """Strongest first: the parts that must be equal, and what else must hold."""
        yield Fingerprint._fields, lambda new, old: True
        yield ("guid",), self._is_edit
        yield ("guid", "link", "title", "date"), self._having("title", "date")
        yield ("guid", "link", "title"), self._has_own_name
        yield ("link", "title", "date"), self._having("link", "title", "date")
        yield ("link", "date", "body"), self._having("date", "body", own_link=True)
        yield ("title", "date", "body"), self._having("title", "date", "body")
        yield ("link", "title", "date", "body"), self._having("date", "body")
        yield ("link", "title", "body"), self._is_redated
        yield ("link", "date"), self._is_unnamed_edit
        yield ("link", "body"), self._is_unnamed_edit

    def _is_edit(self, new: Fingerprint, old: Fingerprint) -> bool:
        if new.guid is None or self._guids[new.guid] > 1 or self._known_guids[new.guid] > 1:
            return False
        # An id that keeps nothing else of its story has been reused.
        if new.link == old.link and not (new.link is None and _is_later_post(new, old)):
            return True
        return any(part is not None and part == former for part, former in zip(new[2:], old[2:], strict=True))

    def _has_own_name(self, new: Fingerprint, old: Fingerprint) -> bool:
        name = (new.guid, new.link, new.title)
        if self._names[name] > 1 or self._known_names[name] > 1 or _is_later_post(new, old):
            return False
        return self._has_own_link(new) if new.title is None else new.link is not None or new.date is None

    def _having(self, *parts: str, own_link: bool = False) -> _Allows:
        def allows(new: Fingerprint, old: Fingerprint) -> bool:
            present = all(getattr(new, part) is not None for part in parts)
            return present and self._may_be_renamed(new, old) and (not own_link or self._has_own_link(new))

        return allows

    def _is_redated(self, new: Fingerprint, old: Fingerprint) -> bool:
        """Some feeds stamp every entry with the time of the request, and make their ids from it."""
        same_id = new.guid == old.guid
        if new.body is None and not self._has_own_link(new):
            return False
        return same_id or (self._all_ids_new and self._has_own_link(new))

    def _is_unnamed_edit(self, new: Fingerprint, old: Fingerprint) -> bool:
        shares_more = (new.date is not None and new.date == old.date) or (
            new.body is not None and new.body == old.body
        )
        return new.guid == old.guid and shares_more and self._has_own_link(new)

    def _has_own_link(self, new: Fingerprint) -> bool:
        return new.link is not None and self._links[new.link] == 1 and self._known_links[new.link] == 1

    def _may_be_renamed(self, new: Fingerprint, old: Fingerprint) -> bool:
        """A story whose own id is still in the document has not been given another."""
        return new.guid == old.guid or old.guid is None or old.guid not in self._guids
