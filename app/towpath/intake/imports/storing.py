"""Storing a file's staged stories and their marks, in the caller's transaction."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from towpath.formats.text import one_line
from towpath.formats.urls import absolute, split_credentials
from towpath.intake.imports.recognising import Recogniser
from towpath.logic import placement
from towpath.logic.imported_marks import Marks
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model.imports import StoryCounts
from towpath.model.translation import _
from towpath.store.db.database import Connection
from towpath.store.imports import lookups, records
from towpath.store.imports.lookups import Home, StoredMarks
from towpath.store.imports.records import Record
from towpath.store.imports.staging import StagedFeed, StagedStory, Staging
from towpath.store.stories import duplicates, labels, mutations, notes, provisional, versions
from towpath.store.views import marks

_UNMARKED = StoredMarks(seen=False, starred=False)
_NEVER_IMPORTED = Record(None, frozenset())


class Stored(NamedTuple):
    added: StoryCounts
    already_there: int
    left_out: int


class _Story(NamedTuple):
    staged: StagedStory
    entry: PreparedEntry
    marks: Marks  # all that the file gives it
    before: Record

    @property
    def date(self) -> datetime | None:
        """Its own, or else when the other program fetched it."""
        seconds = self.staged.keys.date
        return self.entry.date or (None if seconds is None else datetime.fromtimestamp(seconds, UTC))

    @property
    def new_marks(self) -> Marks:
        """Those that no earlier import brought. The user may have taken the others off since."""
        return self.marks.without(self.before.marks)


def store_stories(
    db: Connection, staging: Staging, star_flags: str, now: datetime, report: Callable[[int], None]
) -> Stored:
    """`report` is often told how many stories are done, and may raise to stop."""
    writer, done = _Writer(db, now), 0
    recogniser = Recogniser(db, staging, lambda: report(done))
    for feed, home in recogniser.feeds():
        # All are recognised before any is stored, since two stories that the file tells apart must stay two.
        story_ids = iter(recogniser.story_ids(feed, home))
        for batch in staging.with_entries(feed):
            before = records.of(db, (staged.key for staged, _entry in batch))
            stories = [
                _Story(
                    staged,
                    entry,
                    staged.marks.without_flags(star_flags),
                    before.get(staged.key, _NEVER_IMPORTED),
                )
                for staged, entry in batch
            ]
            home = writer.store(feed, home, stories, list(islice(story_ids, len(batch))))
            report(done := done + len(batch))
    return Stored(StoryCounts(**writer.added), writer.already_there, writer.left_out)


class _Writer:
    def __init__(self, db: Connection, now: datetime) -> None:
        self.added = Counter[str]()  # by the fields of `StoryCounts`
        self.already_there = 0
        self.left_out = 0
        self._db = db
        self._now = now
        self._revived: dict[int, int] = {}  # new story ids by old

    def store(
        self, feed: StagedFeed, home: Home, stories: Sequence[_Story], story_ids: Sequence[int | None]
    ) -> Home:
        """Store one batch. Returns the feed, which has a row now if it needed one."""
        absent = []
        for story, story_id in zip(stories, story_ids, strict=True):
            if story_id is None:
                absent.append(story)
            else:
                self._add_to_existing(story, self._revived.get(story_id, story_id), home)
        wanted = self._wanted(absent, home)
        if wanted:
            feed_id = home.id or self._add_feed(feed)
            self._insert(wanted, feed_id, followed=home.followed)
            return home._replace(id=feed_id)
        return home

    def _wanted(self, stories: Sequence[_Story], home: Home) -> list[_Story]:
        """Kept stories are always wanted. Others are if their feed is followed and has not withdrawn them."""
        guids = (story.staged.fingerprint.guid for story in stories)
        withdrawn = mutations.tombstone_times(self._db, home.id, guids) if home.id else {}
        wanted = []
        for story in stories:
            if story.staged.fingerprint.guid in withdrawn and not story.new_marks.keep:
                self.already_there += 1
            elif home.followed or story.new_marks.keep:
                wanted.append(story)
            elif story.before is _NEVER_IMPORTED:
                self.left_out += 1
            else:
                self.already_there += 1
        return wanted

    def _add_feed(self, feed: StagedFeed) -> int:
        if not feed.url:
            return lookups.add_unfollowed(self._db, lookups.NO_FEED, _("Imported"), None, self._now)
        site_url = absolute("", feed.site_url)
        site_url = site_url and split_credentials(site_url)[0]
        return lookups.add_unfollowed(self._db, feed.url, one_line(feed.title), site_url, self._now)

    def _insert(self, stories: Sequence[_Story], feed_id: int, *, followed: bool) -> None:
        entries = _without_common_keys([story.entry for story in stories])
        placed = list(zip(entries, map(self._position, stories), strict=True))
        new = dict(zip(provisional.insert(self._db, feed_id, placed, self._now), stories, strict=True))
        keys = {story_id: story.staged.keys for story_id, story in new.items()}
        provisional.set_imported(self._db, keys, followed=followed)
        seen = [story_id for story_id, story in new.items() if story.marks.seen]
        marks.set_seen(self._db, seen, True)
        self.added.update(stories=len(new), seen=len(seen))
        for story_id, story in new.items():
            self._mark(story_id, story, replace(story.new_marks, seen=False), _UNMARKED)
        records.save(
            self._db, {story.staged.key: _record(story, story_id) for story_id, story in new.items()}
        )

    def _add_to_existing(self, story: _Story, story_id: int, home: Home) -> None:
        db, new_marks = self._db, story.new_marks
        if story.before == _record(story, story_id):
            self.already_there += 1
            return
        stored = lookups.stored_marks(db, [story_id]).get(story_id)
        if stored is None and new_marks.keep:
            new_id = provisional.revive(db, story_id, story.entry, self._position(story), self._now)
            self._revived[story_id], story_id = new_id, new_id
            self.added["stories"] += 1
            self._mark(story_id, story, replace(new_marks, seen=story.marks.seen), _UNMARKED)
        else:
            self.already_there += 1
        if stored is not None:
            if home.id and home.followed and story.before.story_id is None:
                mutations.move_to_feed(db, story_id, home.id)  # it may have been imported without its feed
            if new_marks.keep:
                versions.show_if_fuller(db, story_id, story.entry)
            self._mark(story_id, story, new_marks, stored)
        records.save(db, {story.staged.key: _record(story, story_id)})

    def _mark(self, story_id: int, story: _Story, given: Marks, stored: StoredMarks) -> None:
        db = self._db
        if given.seen and not stored.seen:
            marks.set_seen(db, [story_id], True)
            self.added["seen"] += 1
        if given.starred and not stored.starred:
            starred_at = given.starred_at or story.date or self._now
            marks.set_starred(db, [story_id], True, min(starred_at, self._now))
            self.added["starred"] += 1
        self.added["labelled"] += labels.add(db, story_id, given.labels) > 0
        self.added["noted"] += sum(notes.append(db, story_id, note) for note in given.notes) > 0

    def _position(self, story: _Story) -> placement.Position:
        """As history. A story without a date goes by its arrival or its star, or else at the river's foot."""
        listed = placement.ListedEntry(story.date or story.marks.starred_at, new=True)
        return placement.place([listed], now=self._now, newest_shown=None, last_fetch=None)[0]


def _without_common_keys(entries: Sequence[PreparedEntry]) -> list[PreparedEntry]:
    """Drop the duplicate keys that many stories of one feed share, such as those of a standard opening.

    They point to no duplicate, and comparing each story with the others would take most of an import's time.
    """
    counts = Counter(key for entry in entries for key in entry.duplicate_keys)
    common = {key for key, count in counts.items() if count > duplicates.CANDIDATES}
    return [
        replace(entry, duplicate_keys=entry.duplicate_keys - common)
        if entry.duplicate_keys & common
        else entry
        for entry in entries
    ]


def _record(story: _Story, story_id: int) -> Record:
    return Record(story_id, story.before.marks | story.marks.hashes())
