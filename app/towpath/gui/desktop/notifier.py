"""Telling the user of news while they are looking elsewhere."""

import asyncio
import logging
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from towpath.gui.context import Context
from towpath.gui.desktop.notification_text import Message, Service, describe
from towpath.logic.notifications import NotificationBatcher, is_silenced
from towpath.model.clock import wait_for_event
from towpath.model.errors import TowpathError
from towpath.model.feeds import PushState
from towpath.model.status import Change
from towpath.model.stories import Story

log = logging.getLogger(__name__)

REST_SECONDS = 0.1
STORE_RETRY = timedelta(minutes=1)


class Notifier:
    """`chosen` gets the story that was clicked, or None for a summary."""

    def __init__(
        self,
        context: Context,
        service: Service,
        in_front: Callable[[], bool],
        chosen: Callable[[Story | None], object],
    ) -> None:
        self.gathering = NotificationBatcher()
        self.read_up_to = 0  # a story's id
        self._context = context
        self._library = context.library
        self._service = service
        self._in_front = in_front
        self._chosen = chosen
        self._wake = asyncio.Event()

    async def start(self) -> None:
        """What is stored already is not news."""
        self.read_up_to = await self._library.stories.last_stored()
        self._context.changed.connect(self._heard)
        self._context.run(self._run())

    def forget(self) -> None:
        """The user has come to see for themselves."""
        self.gathering.keep_only(())
        self._wake.set()

    def _heard(self, change: Change) -> None:
        round_ended = change is Change.PROGRESS and not self._library.progress.busy
        if round_ended or change is Change.STORIES:
            self._wake.set()

    async def _run(self) -> None:
        clock = self._library.clock
        while True:
            self._wake.clear()
            try:
                await self._gather()
                now = clock.now()
                due = self.gathering.due(now, polling=self._library.progress.busy)
                if due is not None and due <= now:
                    await self._tell()
                    continue
            except TowpathError as error:
                log.warning("%s", error)
                due = clock.now() + STORE_RETRY
            await asyncio.sleep(REST_SECONDS)
            await wait_for_event(clock, self._wake, due)

    def _unwanted(self) -> bool:
        local_time = self._library.clock.now().astimezone().time()
        return self._in_front() or is_silenced(self._context.preferences, local_time)

    async def _gather(self) -> None:
        library = self._library
        if self._unwanted():
            self.gathering.keep_only(())
            self.read_up_to = await library.stories.last_stored()
            return
        news, read_up_to = await library.stories.news_since(self.read_up_to)
        feeds = [await library.subscriptions.get(each) for each in {each.story.feed_id for each in news}]
        live = {feed.id for feed in feeds if feed and feed.push is PushState.LIVE}
        for each in news:
            self.gathering.add(each, library.clock.now(), pushed=each.story.feed_id in live)
        self.read_up_to = read_up_to

    async def _tell(self) -> None:
        # While they waited, some may have been seen, muted, withdrawn or unsubscribed from.
        still_news, _last = await self._library.stories.news_since(min(self.gathering.story_ids) - 1)
        self.gathering.keep_only(each.story.id for each in still_news)
        if notice := self.gathering.take(self._library.clock.now()):
            story = notice.news[0].story if len(notice.news) == 1 else None
            title, body = describe(notice)
            await self._service.show(Message(title, body, partial(self._chosen, story), notice.replaces))
