"""The parts of the library that organise and maintain what is stored. The window paints without them."""

from contextlib import suppress

from towpath.intake import clock_check
from towpath.intake.services import Services
from towpath.library.backups import Backups
from towpath.library.folders import Folders
from towpath.library.labels import Labels
from towpath.library.maintenance import Maintenance
from towpath.library.notes import Notes
from towpath.library.opml import Opml
from towpath.library.rebuilds import Rebuilds
from towpath.library.retention import Retention
from towpath.library.rules import Rules
from towpath.library.settings import Settings
from towpath.library.starred import KeptExports
from towpath.library.subscriptions import Subscriptions
from towpath.model.errors import TowpathError


class Management:
    def __init__(self, services: Services, settings: Settings) -> None:
        self._services = services
        self.subscriptions = Subscriptions(services)
        self.folders = Folders(services, self.subscriptions)
        self.rules = Rules(services)
        self.labels = Labels(services)
        self.notes = Notes(services)
        self.starred = KeptExports(services)
        self.opml = Opml(services)
        self.backups = Backups(services)
        self.retention = Retention(services, settings)
        self.rebuilds = Rebuilds(services)
        self.maintenance = Maintenance(services, self.backups, self.retention)

    async def before_closing(self) -> None:
        """Record the clock and take the daily backup, for a process that has written to the library."""
        db = self._services.db
        if db.durable_writes and not db.closed:
            # Times stored under a fast clock can be corrected later only if its reading is recorded.
            with suppress(TowpathError):
                await clock_check.check_clock(self._services)
        await self.backups.ensure_daily()
