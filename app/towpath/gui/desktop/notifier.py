"""Notifying the user of new stories while the window is not in front."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from towpath.gui.context import Context
from towpath.gui.desktop.notification_text import Message, Service, describe
from towpath.logic.notifications import NotificationBatcher, is_silenced
from towpath.model.background import repeat
from towpath.model.feeds import PushState
from towpath.model.status import Change
from towpath.model.stories import Story

REST_SECONDS = 0.1
STORE_RETRY = timedelta(minutes=1)


class Notifier:
    """Batches new stories into notifications. A click calls `chosen` with the story, or None for many."""

    def __init__(
        self,
        context: Context,
        service: Service,
        in_front: Callable[[], bool],
        chosen: Callable[[Story | None], object],
    ) -> None:
        self.batcher = NotificationBatcher()
        self.read_up_to = 0  # a story's id
        self._context = context
        self._library = context.library
        self._service = service
        self._in_front = in_front
        self._chosen = chosen
        self._wake = asyncio.Event()

    async def start(self) -> None:
        """Start notifying, for stories that are stored from now on."""
        self.read_up_to = await self._library.stories.last_stored()
        self._context.changed.connect(self._on_change)
        job, clock = self._notify_if_due, self._library.clock
        self._context.run(repeat(job, clock, self._wake, retry=STORE_RETRY, rest_seconds=REST_SECONDS))

    def forget(self) -> None:
        """Drop the pending notifications, because the user is looking at the window."""
        self.batcher.keep_only(())
        self._wake.set()

    def _on_change(self, change: Change) -> None:
        refresh_ended = change is Change.PROGRESS and not self._library.progress.busy
        if refresh_ended or change is Change.STORIES:
            self._wake.set()

    async def _notify_if_due(self) -> datetime | None:
        await self._collect_news()
        now = self._library.clock.now()
        due = self.batcher.due(now, polling=self._library.progress.busy)
        if due is not None and due <= now:
            await self._library.sync.before_notifying()
            await self._notify()
        return due

    def _unwanted(self) -> bool:
        local_time = self._library.clock.now().astimezone().time()
        return self._in_front() or is_silenced(self._context.preferences, local_time)

    async def _collect_news(self) -> None:
        library = self._library
        if self._unwanted():
            self.batcher.keep_only(())
            self.read_up_to = await library.stories.last_stored()
            return
        news, read_up_to = await library.stories.news_since(self.read_up_to)
        feeds = [await library.subscriptions.get(each) for each in {each.story.feed_id for each in news}]
        live = {feed.id for feed in feeds if feed and feed.push is PushState.LIVE}
        for each in news:
            self.batcher.add(each, library.clock.now(), pushed=each.story.feed_id in live)
        self.read_up_to = read_up_to

    async def _notify(self) -> None:
        if not self.batcher.story_ids:  # the user came back to the window during the sync
            return
        # Some stories may have been seen, muted, withdrawn or unsubscribed from since they were batched.
        still_news, _last = await self._library.stories.news_since(min(self.batcher.story_ids) - 1)
        self.batcher.keep_only(each.story.id for each in still_news)
        if notice := self.batcher.take(self._library.clock.now()):
            story = notice.news[0].story if len(notice.news) == 1 else None
            title, body = describe(notice)
            await self._service.show(Message(title, body, partial(self._chosen, story), notice.replaces))
