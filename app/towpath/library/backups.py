"""Writing and restoring backups. Restoring is done by plain functions, since the library must be closed."""

import asyncio
import logging
from datetime import date, datetime
from pathlib import Path

from towpath.intake.services import Services
from towpath.model.backups import Backup, BackupContents, BackupKind, Restored
from towpath.model.errors import TowpathError
from towpath.model.translation import _, ngettext
from towpath.profile.paths import Profile
from towpath.store.backup import write_backups
from towpath.store.feeds import feeds

log = logging.getLogger(__name__)


class Backups:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._day: date | None = None  # the latest day that is known to have a backup
        self._durable_writes = 0  # how many of this process's durable writes that backup has

    @property
    def behind(self) -> bool:
        return (
            self._durable_writes != self._db.durable_writes or self._day != self._services.clock.now().date()
        )

    async def write(self, file: Path) -> None:
        """Back up the whole library, except for passwords and tokens."""
        await self._db.long_read(write_backups.write_whole, self._services.profile, file)

    async def ensure_daily(self) -> None:
        """Take today's backup, or take it again if the user has changed something since."""
        profile, now = self._services.profile, self._services.clock.now()
        durable_writes = self._db.durable_writes
        if self._db.closed or self._db.write_error or not self.behind:
            return
        days = {each.taken.date() for each in await kept(profile) if each.kind is BackupKind.DAILY}
        owed = write_backups.owed(profile)
        try:
            if durable_writes != self._durable_writes:
                owed.touch()  # if quitting interrupts the backup, the next start takes it
            if (owed.exists() or now.date() not in days) and await self._db.read(feeds.any_known):
                await self._db.long_read(write_backups.add, profile, BackupKind.DAILY, now)
            owed.unlink(missing_ok=True)
        except (TowpathError, OSError) as error:
            log.warning("%s", error)
        self._day, self._durable_writes = now.date(), durable_writes


async def kept(profile: Profile) -> list[Backup]:
    """Return the profile's own backups, newest first."""
    return await asyncio.to_thread(write_backups.find_all, profile)


async def describe(file: Path) -> BackupContents:
    from towpath.store.backup import restore as restoring

    return await asyncio.to_thread(restoring.describe, file)


async def restore(profile: Profile, file: Path | None, now: datetime) -> Restored:
    """Restore a backup, or without a file, rebuild a damaged library from its remains and its backups."""
    from towpath.store.backup import restore as restoring

    if file is None:
        return await asyncio.to_thread(restoring.rescue, profile, now)
    return await asyncio.to_thread(restoring.restore, profile, file, now)


def in_words(contents: BackupContents) -> str:
    words = (
        _("{feeds} and {stories} ({stars:,} starred, and {others:,} more with a label or a note)")
        if contents.other_kept
        else _("{feeds} and {stories} ({stars:,} starred)")
    )
    return words.format(
        feeds=ngettext("{count:,} feed", "{count:,} feeds", contents.feeds).format(count=contents.feeds),
        stories=ngettext("{count:,} story", "{count:,} stories", contents.stories).format(
            count=contents.stories
        ),
        stars=contents.stars,
        others=contents.other_kept,
    )


def left_out() -> str:
    return _("Passwords, a sync account and a relay’s pairing are secrets, so a backup does not hold them.")


def outcome_in_words(restored: Restored) -> list[str]:
    sentences = [_("Restored {contents}.").format(contents=in_words(restored.contents))]
    if restored.contents.partial:
        sentences.append(_("The next refresh brings back any other stories that the feeds still offer."))
    if restored.replaced:
        sentences.append(_("The former library is kept in {file}.").format(file=restored.replaced))
    return sentences
