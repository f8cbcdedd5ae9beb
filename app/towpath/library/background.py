"""The half of the library that uses the network. It is slow to import, so the window paints without it."""

from collections.abc import Coroutine
from typing import Any

from towpath.intake.firehose.supervisor import FirehoseSupervisor
from towpath.intake.polling.poller import Poller
from towpath.intake.push.relay_connection import RelayConnection
from towpath.intake.services import Services
from towpath.intake.sources import Runner
from towpath.library.discovery import Discovery
from towpath.library.media.media import Media
from towpath.library.reading_lists import ReadingLists
from towpath.library.settings import Settings
from towpath.library.sync.sync import Sync


class Background:
    def __init__(self, services: Services, settings: Settings) -> None:
        self._runners: list[Runner] = [FirehoseSupervisor(services)]
        self.poller = Poller(services, self._retry_runners)
        self.relay = RelayConnection(services, self.poller.wake)
        self.discovery = Discovery(services, self.poller)
        self.reading_lists = ReadingLists(services)
        self.media = Media(services, settings)
        self.sync = Sync(services, self.poller)

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        """The work that runs for as long as the window's process does."""
        return [
            self.poller.run_forever(),
            self.relay.run_forever(),
            *(runner.run_forever() for runner in self._runners),
            self.reading_lists.run_forever(),
            self.sync.schedule.run_forever(),
            self.media.full_texts.run_forever(),
            self.media.offline.run_forever(),
        ]

    def retry_now(self) -> None:
        self.poller.catch_up()
        self.relay.retry_now()
        self.sync.schedule.soon()
        self.media.offline.retry_now()
        self._retry_runners()

    def _retry_runners(self) -> None:
        for runner in self._runners:
            runner.retry_now()
