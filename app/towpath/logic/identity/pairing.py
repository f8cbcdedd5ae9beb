"""Pairing items, which are another program's copies of entries, with the stories of the same feed.

That program, a sync server or a reader that is imported from, has rewritten the text and may have dropped
the guid, so the rules in `matching` are not enough. A false pair would hide a story, so an item that might be
either of two stories is left unpaired.
"""

import html
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from towpath.logic.identity.canonical_links import canonical_link, without_volatile_parts
from towpath.logic.identity.fingerprints import digest, id_hash
from towpath.logic.identity.matching import SAME_DAY
from towpath.logic.search.search_text import words_of
from towpath.model.documents import Entry

ItemId = TypeVar("ItemId")

NEAR_SECONDS = SAME_DAY // 1000
_SAME_MOMENT = timedelta(seconds=5)
_MOST_WITH_ONE_LINK = 3  # a story, its item and one repeat; a link that more share belongs to a series


class Keys(NamedTuple):
    """Hashes of what an item and a story can have in common, None where there is no such part."""

    link: int | None
    stable_link: int | None  # without tracking parameters, which Miniflux strips
    title: int | None  # without case, accents and punctuation
    date: int | None  # in seconds
    specific_link: bool = False  # it names one story, unlike /news; known only for an item
    date_is_arrival: bool = False  # a server gives that where it finds no date, or cannot read it
    guid: int | None = None  # the `digest` of the raw id, which is also the start of Miniflux's hash
    text: int | None = None  # as in a `Fingerprint`
    front_page: bool = False  # the link is only a site's; known only for an entry

    @property
    def may_be_undated(self) -> bool:
        return self.date is None or self.date_is_arrival


def keys_of(
    link: str | None,
    title: str | None,
    date: datetime | None,
    arrived: datetime | None = None,
    *,
    raw_id: str | None = None,
) -> Keys:
    canonical = canonical_link(link)
    return Keys(
        id_hash(link) if link else None,
        id_hash(without_volatile_parts(link)) if link else None,
        title_key(title),
        int(date.timestamp()) if date else None,
        canonical is not None and canonical.names_one_story,
        date is not None and arrived is not None and abs(arrived - date) < _SAME_MOMENT,
        digest(raw_id) if raw_id else None,
    )


def of_entry(entry: Entry, text: int | None, arrived: datetime | None = None) -> Keys:
    """`arrived` stands in for a missing date."""
    date, arrived = (entry.date, None) if entry.date else (arrived, arrived)
    keys = keys_of(entry.link, entry.title, date, arrived, raw_id=entry.raw_id)
    return keys._replace(text=text, front_page=not keys.specific_link and canonical_link(entry.link) is None)


def title_key(title: str | None) -> int | None:
    words = words_of(html.unescape(title or ""))
    return digest(" ".join(words)) if words else None


def _guid_holds(item: Keys, story: Keys) -> bool:
    """Whether something besides the guid agrees, or nothing can be compared. Publishers reuse guids too."""
    parts = [(item.title, story.title), (item.date, story.date)]
    if item.specific_link or item.stable_link != story.stable_link:
        parts.append((item.stable_link, story.stable_link))
    agreements = [ours == theirs for ours, theirs in parts if None not in (ours, theirs)]
    return any(agreements) or not agreements


def _link_holds(item: Keys, story: Keys) -> bool:
    """Whether something besides the link agrees, since publishers use a link again for another story."""
    if None not in (item.guid, story.guid) and item.guid != story.guid and not _are_near(item, story):
        return False
    if item.specific_link and (item.title == story.title or story.title is None):
        return True
    if item.may_be_undated or story.date is None:
        return item.specific_link or item.title == story.title
    return item.specific_link and _are_near(item, story)


def _text_holds(item: Keys, story: Keys) -> bool:
    """Whether only the date differs. Some readers put the time of the fetch there, with no sign of it."""
    has_other_guid = None not in (item.guid, story.guid) and item.guid != story.guid
    return (item.stable_link, item.title) == (story.stable_link, story.title) and not has_other_guid


def _are_near(item: Keys, story: Keys) -> bool:
    if item.date is None or item.date_is_arrival or story.date is None:
        return True
    return abs(item.date - story.date) < NEAR_SECONDS


class _Rule(NamedTuple):
    equal: tuple[str, ...]
    holds: Callable[[Keys, Keys], bool] = lambda item, story: True
    allows_repeats: bool = False  # a server stores an entry again when its guid changes

    def key(self, keys: Keys) -> tuple[int, ...] | None:
        values = tuple(getattr(keys, part) for part in self.equal)
        return None if None in values else values


_RULES = (
    _Rule(("guid",), _guid_holds),
    _Rule(("link", "title", "date"), allows_repeats=True),
    _Rule(("stable_link", "title", "date"), allows_repeats=True),
    _Rule(("link", "date")),
    _Rule(("stable_link", "date")),
    _Rule(("link",), _link_holds),
    _Rule(("stable_link",), _link_holds),
    _Rule(("title", "date")),
    _Rule(("stable_link", "title"), _are_near),
    _Rule(("text",), _text_holds),
)


def pair(
    items: Mapping[ItemId, Keys], stories: Mapping[int, Keys], paired: Mapping[ItemId, int]
) -> dict[ItemId, int]:
    """Return the story id for each item that can be paired now.

    `items` and `stories` include those already in `paired`, which show whether a key is unique.
    """
    found: dict[ItemId, int] = {}
    taken = set(paired.values())
    waiting = {item_id: item for item_id, item in items.items() if item_id not in paired}
    for rule in _RULES:
        if not waiting:
            break
        item_counts = Counter(map(rule.key, items.values()))
        story_ids = defaultdict(list)
        for story_id, story in stories.items():
            story_ids[rule.key(story)].append(story_id)
        for item_id, item in list(waiting.items()):
            key = rule.key(item)
            if key is None or len(story_ids[key]) != 1:
                continue
            (story_id,) = story_ids[key]
            is_only_fit = item_counts[key] == 1 and story_id not in taken
            if (rule.allows_repeats or is_only_fit) and rule.holds(item, stories[story_id]):
                found[item_id] = story_id
                taken.add(story_id)
                del waiting[item_id]
    return found


def pair_across_feeds(
    items: Mapping[ItemId, Keys], stories: Mapping[int, Keys], feed_ids: Mapping[int, int]
) -> dict[ItemId, int]:
    """Pair items with stories that have the same link. The feeds are tried in the order of `feed_ids`.

    `feed_ids` has each story's feed. A link is all that a bookmark has, so a short one counts as specific.
    """
    by_link: dict[int | None, dict[ItemId, Keys]] = defaultdict(dict)
    for item_id, item in items.items():
        by_link[item.stable_link][item_id] = item._replace(specific_link=not item.front_page)
    groups: dict[tuple[int, int | None], dict[int, Keys]] = defaultdict(dict)
    for story_id, feed_id in feed_ids.items():
        groups[feed_id, stories[story_id].stable_link][story_id] = stories[story_id]
    found: dict[ItemId, int] = {}
    for (_feed_id, link), group in groups.items():
        for item_id, story_id in pair(by_link[link], group, {}).items():
            found.setdefault(item_id, story_id)
    return found


def absent(unpaired: Mapping[ItemId, Keys], stories: Iterable[Keys]) -> list[ItemId]:
    """Return the items that can be stored without showing a story twice: none of `stories` may be theirs."""
    stories = list(stories)
    link_counts = Counter(each.stable_link for each in (*unpaired.values(), *stories))
    sharing: dict[Hashable, list[Keys]] = defaultdict(list)

    def add(story: Keys) -> None:
        for part in _parts(story):
            sharing[part].append(story)

    for story in stories:
        add(story)
    # Such a story has only its text, so any item without a date of its own may be it.
    has_keyless_story = any(not _parts(story) for story in stories)
    found = []
    for item_id, item in unpaired.items():
        if has_keyless_story and item.may_be_undated:
            continue
        is_series = link_counts[item.stable_link] > _MOST_WITH_ONE_LINK
        alike = (story for part in _parts(item) for story in sharing[part])
        if not any(_may_be(item, story, is_series=is_series) for story in alike):
            found.append(item_id)
            add(item)
    return found


def _parts(keys: Keys) -> list[Hashable]:
    parts = {"link": keys.stable_link, "title": keys.title, "date": keys.date}
    return [part for part in parts.items() if part[1] is not None]


def _may_be(item: Keys, story: Keys, *, is_series: bool) -> bool:
    same_link = item.stable_link is not None and item.stable_link == story.stable_link
    if same_link and not is_series and _link_holds(item, story):
        return True
    if story.title is None:
        return item.date == story.date and (same_link or story.link is None)
    return item.title == story.title and _are_near(item, story)


def is_same_item(before: Keys, now: Keys) -> bool:
    """Whether an id still stands for the item that it did. A publisher's edit changes only some parts."""
    same_link = before.stable_link == now.stable_link
    return (same_link and now.specific_link) or sum(
        (same_link, before.title == now.title, before.date == now.date)
    ) >= 2
