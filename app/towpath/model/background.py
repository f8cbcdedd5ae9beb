"""The loop that background jobs run in, and exponential back-off."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import NoReturn

from towpath.model.clock import Clock, wait_for_event
from towpath.model.errors import TowpathError

log = logging.getLogger(__name__)

LONGEST_RETRY = timedelta(hours=1)
_MOST_DOUBLINGS = 20  # many more would overflow a timedelta


def backoff(first: timedelta, longest: timedelta, doublings: int) -> timedelta:
    """Return `first` doubled that many times, but no more than `longest`."""
    return min(first * (1 << min(doublings, _MOST_DOUBLINGS)), longest)


async def repeat(
    job: Callable[[], Awaitable[datetime | None]],
    clock: Clock,
    wake: asyncio.Event,
    *,
    retry: timedelta | None = None,
    rest_seconds: float = 0,
) -> NoReturn:
    """Run `job` now, and again whenever `wake` is set or the time that the job returned has come.

    `ChangeBus.watch` makes an event that changes set. A TowpathError is logged, and the job is tried again
    after `retry` with back-off, or without `retry` only when woken. Runs are at least `rest_seconds` apart,
    so that a burst of changes causes few of them.
    """
    failures = 0
    while True:
        wake.clear()
        try:
            due, failures = await job(), 0
        except TowpathError as error:
            log.warning("%s is left for later: %s", getattr(job, "__qualname__", "A job"), error)
            due = clock.now() + backoff(retry, LONGEST_RETRY, failures) if retry else None
            failures += 1
        await asyncio.sleep(rest_seconds)
        await wait_for_event(clock, wake, due)
