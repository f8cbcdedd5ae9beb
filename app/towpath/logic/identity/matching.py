"""Matching a document's entries to the stories that its feed has brought before.

Publishers omit, reuse and rewrite ids, so an id is one piece of evidence among several. Where the evidence is
even, an entry counts as new: showing a story twice is a nuisance, but a false match hides one.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from towpath.logic.identity.evidence import DAY, HOUR, FeedEvidence, Pair, ReadEntry, ReadStory
from towpath.logic.identity.fingerprints import Fingerprint

SAME_DAY = 20 * HOUR  # less than the time between two daily posts
_NEXT_DAY = 36 * HOUR
_SAME_WEEK = 5 * DAY  # less than the time between two weekly posts
_DISTINCTIVE_WORDS = 10  # a shorter text may be a stock phrase
_CANDIDATES = 3  # of the stories that share a rule's key, only the newest few are tried


def distinct(entries: Sequence[Fingerprint]) -> list[int]:
    """The positions of one document's entries, without those that repeat an earlier one."""
    earlier: set[tuple[object, ...]] = set()
    positions = []
    for position, entry in enumerate(entries):
        keys: set[tuple[object, ...]] = {entry.parts}
        if entry.guid is not None and entry.title is not None and entry.date is not None:
            keys.add((entry.guid, entry.link, entry.title, entry.date))  # two revisions of one entry
        if entry.guid is not None and entry.link is not None:
            keys.add((entry.guid, entry.link, entry.title, "redated", entry.body))
        if earlier.isdisjoint(keys):
            positions.append(position)
        earlier |= keys
    return positions


def match(
    entries: Sequence[Fingerprint],
    stories: Mapping[int, Fingerprint],
    read_entry: ReadEntry = lambda position: None,
    read_story: ReadStory = lambda story_id: None,
) -> list[int | None]:
    """For each distinct entry of a document, the id of the story that it is, or None if it is new.

    The two functions are called only where hashes cannot decide.
    """
    matches: list[int | None] = [None] * len(entries)
    feed = FeedEvidence(entries, stories, read_entry, read_story)
    unclaimed = dict(sorted(feed.stories.items()))
    for rule in RULES:
        unmatched = [position for position, story_id in enumerate(matches) if story_id is None]
        if not (unclaimed and unmatched):
            break
        key = attrgetter(*rule.equal)
        candidates = defaultdict(list)
        for story_id, story in unclaimed.items():
            candidates[key(story)].append(story_id)
        for position in unmatched:
            alike = candidates.get(key(feed.entries[position]), [])
            for story_id in reversed(alike[-_CANDIDATES:]):
                pair = Pair(feed, position, story_id)
                if rule.holds(pair) and not _parameter_names_story(pair):
                    matches[position] = story_id
                    alike.remove(story_id)
                    del unclaimed[story_id]
                    break
    return matches


def _parameter_names_story(pair: Pair) -> bool:
    """What looks like tracking or a token, such as `?session=keynote`, comes with other content."""
    stripped = pair.same("stable_guid") or pair.same("stable_link")
    if not stripped or pair.same("guid") or pair.same("link") or pair.same("markup"):
        return False
    return pair.other_text or not (pair.new.title == pair.old.title or pair.same_content)


def _is_renumbered(pair: Pair) -> bool:
    """Ids that are row numbers, or that are made afresh, change while the entry does not."""
    new = pair.new
    if new.text is None and new.media is None and not pair.same("stable_link"):
        return new.link is None and pair.same_unique("title") and pair.ids_shifted
    is_nameless = new.title is None and new.stable_guid is None
    return pair.same("date") or pair.ids_shifted or (is_nameless and pair.same_content)


def _is_edit(pair: Pair) -> bool:
    """The id is the same, and something else shows that it has not been reused."""
    if not pair.same_unique("stable_guid"):
        return False
    if not pair.same("date"):
        return pair.same_content
    if pair.same_unique("stable_link") or pair.similar_text:
        return True
    return pair.same_unique("title") and not (pair.differs("stable_link") and pair.other_text)


def _is_update(pair: Pair) -> bool:
    """Id, link and title are the same. Other text is an edit, unless it is the next post of a series."""
    new, old = pair.new, pair.old
    if pair.feed.listed(new, "stable_guid", "stable_link", "title") > 1:
        return False
    if new.title is None and not pair.same_unique("stable_link"):
        return False
    if pair.same("date") or pair.same_content or new.body == old.body:
        return True
    is_comparable = new.parser == old.parser and pair.story is not None
    if new.date is None and (pair.same("text") or not is_comparable or pair.within(SAME_DAY)):
        return True
    if pair.same_permalink:
        is_unrefuted = (pair.has_separate_id or pair.story is None) and not pair.differs("media")
        return is_unrefuted or pair.within(_SAME_WEEK)
    if new.stable_guid is None:
        # Feeds without ids often date their entries by the last change.
        return pair.same("stable_link") and pair.within(
            _NEXT_DAY if pair.same_unique("stable_link") else SAME_DAY
        )
    return pair.within(SAME_DAY) or new.body is None


def _is_edit_at_link(pair: Pair) -> bool:
    """The link is the same, while the id is missing, shared or rewritten."""
    if pair.same("stable_link") and pair.same("date") and pair.same_unique("title"):
        return True
    if not pair.same_unique("stable_link"):
        return False
    if pair.new.stable_guid == pair.old.stable_guid:
        return pair.same_content or (pair.same("date") and pair.feed.stored(pair.old, "stable_link") == 1)
    return pair.same_content and (pair.new.date is None or pair.ids_shifted or pair.within(SAME_DAY))


def _is_moved(pair: Pair) -> bool:
    """Title and date are the same under another id and link, as when a podcast changes its host."""
    if not (pair.same("title") and pair.same("date")) or pair.feed.listed(pair.new, "title", "date") > 1:
        return False
    return (pair.same_moment and not pair.other_text) or (pair.similar_text and pair.same_unique("title"))


def _is_retitled(pair: Pair) -> bool:
    """A new headline has brought a new slug, and with it a new id."""
    if pair.new.body is None and pair.old.body is None:
        return pair.same_moment and pair.title_overlap == 1
    return pair.same("date") and pair.same_content and (pair.same_moment or pair.same("text"))


def _is_republished(pair: Pair) -> bool:
    """The same text is back within hours under a new id and link, with a reworded title or none."""
    if not (pair.same_unique("text") and pair.feed.stored(pair.old, "text") == 1 and pair.within(SAME_DAY)):
        return False
    is_untitled = pair.new.title is None and pair.old.title is None
    is_reworded = pair.differs("title") and pair.title_overlap >= 1 / 2
    return (is_untitled or is_reworded) and bool(pair.words and len(pair.words[0]) >= _DISTINCTIVE_WORDS)


def _is_migrated(pair: Pair) -> bool:
    """Every id has changed. A new CMS may also shift the dates by a time zone, or set them all anew."""
    feed = pair.feed
    if not (pair.same_unique("title") and feed.renamed):
        return False
    if feed.renamed_in_same_period:
        return pair.within(SAME_DAY) or pair.same_content
    if pair.same_unique("stable_link") or pair.same_unique("media"):
        return pair.same_content or pair.new.body == pair.old.body
    # The next posts of a series have dates of their own, while an import gives all the same date or none.
    if feed.listed(pair.new, "date") == 1:
        return False
    if pair.new.body is None and pair.old.body is None:
        return len(feed.renamed) > 2 or pair.within(SAME_DAY)
    return pair.same_content


def _is_rewritten(pair: Pair) -> bool:
    """The id is the same, but the title and the text are not, as in a live blog or a retraction."""
    if not pair.same_unique("stable_guid") or pair.feed.stored(pair.old, "stable_guid") > 1:
        return False
    if pair.same_moment or (pair.same_unique("stable_link") and pair.is_removal):
        return True
    if pair.has_separate_id and pair.same_permalink:
        return pair.within(_SAME_WEEK)
    return (link := pair.shared_link) is not None and link.may_name_one_story and pair.within(SAME_DAY)


def _is_reread(pair: Pair) -> bool:
    """An older parser may have read all but the date differently."""
    return pair.old.parser != pair.new.parser and pair.same_moment and None in (pair.new.guid, pair.old.guid)


class Rule(NamedTuple):
    name: str
    equal: tuple[str, ...]  # the parts of the fingerprint that must be equal, or missing from both
    holds: Callable[[Pair], bool]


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
    Rule("republished", ("text", "media"), _is_republished),
    Rule("migrated", ("title",), _is_migrated),
    Rule("rewritten", ("stable_guid",), _is_rewritten),
    Rule("reread", ("date",), _is_reread),
)
