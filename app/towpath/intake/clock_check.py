"""Keeping a wrong clock from doing lasting harm. logic/polling/wrong_clock.py says how one is recognised."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime

from towpath.intake.services import Services
from towpath.logic.polling import wrong_clock
from towpath.logic.polling.wrong_clock import ClockRecord
from towpath.model.clock import TOLERANCE
from towpath.model.status import Change
from towpath.model.stories import from_millis, to_millis
from towpath.profile.paths import Profile
from towpath.store import clock_record, clock_repair
from towpath.store.backup import write_backups
from towpath.store.db import files
from towpath.store.db.database import Connection

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Findings:
    stored: ClockRecord | None
    before: ClockRecord
    after: ClockRecord
    arrivals: dict[int, int]  # corrected, by story id
    thorough: bool  # every story was examined

    @property
    def set_back(self) -> bool:
        return self.after.reading < self.before.reading - wrong_clock.TOLERANCE

    @property
    def was_fast(self) -> bool:
        return not self.after.slow and (self.set_back or self.before.slow)


async def check_clock(services: Services) -> None:
    """Record the clock's reading, and repair what a wrong clock stored. It usually costs two small queries.

    Call it before storing a time to wait for: the wait can be corrected only if this reading is known.
    """
    db, now = services.db, services.clock.now()
    if db.write_error or not (found := await db.read(_examine, to_millis(now))):
        return
    if await db.write(_repair, found):
        services.changes.announce(Change.STORIES, Change.FEEDS, Change.RULES)
    if found.thorough and not found.after.slow:
        await asyncio.to_thread(_redate_backups, services.profile, now)


async def trusted_now(services: Services) -> datetime:
    """Return the time to delete by. It leaves out a jump ahead until publishers confirm the new time."""
    now = services.clock.now()
    await check_clock(services)
    record = await services.db.read(clock_record.stored_record)
    if record is None:
        return now
    return min(now, from_millis(record.trusted) + min(now - from_millis(record.reading), TOLERANCE))


def _examine(db: Connection, now: int) -> _Findings | None:
    """Find what to record and repair, without writing. Return None if there is nothing."""
    stored = clock_record.stored_record(db)
    before = stored or clock_record.first_record(db, now)
    if before is None:
        return None
    after = wrong_clock.advance(before, clock_repair.stamps_after(db, before.story_id), now)
    if after.slow:
        return _Findings(stored, before, after, {}, thorough=False)
    no_new_stories = stored and not stored.slow and after.story_id == stored.story_id
    if no_new_stories and abs(now - before.reading) <= wrong_clock.TOLERANCE:
        return None
    thorough = not stored or before.slow or wrong_clock.has_jumped(before, now)
    examined, witnesses = (0, ()) if thorough else (before.story_id, before.witnesses)
    slow_days = wrong_clock.days_of_slow_clock(clock_repair.stamps_after(db, examined), now)
    stamps = clock_repair.stamps_after(db, examined)
    arrivals = wrong_clock.corrections(stamps, witnesses, after.created, slow_days, now)
    return _Findings(stored, before, after, arrivals, thorough)


def _repair(db: Connection, found: _Findings) -> bool:
    """Store the findings, and return whether anything needed repair."""
    if clock_record.stored_record(db) != found.stored:
        return False  # Another task or process has just done it.
    after, now = found.after, found.after.reading
    clock_record.save_record(db, after)
    if found.set_back:
        log.warning("The clock has gone back from %s", from_millis(found.before.reading))
        clock_repair.end_waits(db, now)
    if after.slow:
        return bool(clock_repair.raise_buried(db, after.story_id, after.floor)) or found.set_back
    if found.was_fast:
        clock_repair.undo_fast_clock(db, max(found.before.reading, now), now)
    clock_repair.restamp(db, found.arrivals)
    if found.thorough:
        clock_repair.lower_future_places(db, now)
    return found.was_fast or bool(found.arrivals)


def _redate_backups(profile: Profile, now: datetime) -> None:
    """Rename backups that are dated in the future, which would keep newer ones out of the rotation."""
    try:
        for backup in reversed(write_backups.find_all(profile)):
            if backup.taken > now + TOLERANCE:
                write_backups.owed(profile).touch()
                backup.file.rename(files.unused_name(profile.backups, backup.kind, now, backup.file.suffix))
    except OSError as error:
        log.warning("A backup keeps its date in the future: %s", error)
