"""Working through many feeds with a few tasks, so that a round of any size takes the same memory."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST, host_of
from towpath.profile.locks import FeedBusy


async def check_by_host(
    feeds: Iterable[tuple[int, str]], check: Callable[[int, str], Awaitable[object]]
) -> None:
    """A task stays with a host until that has no feeds left, so one connection serves several.

    It also leaves on FeedBusy: the other process has that turn at the host, and the feeds behind it.
    """
    by_host = defaultdict(list)
    for feed_id, url in feeds:
        by_host[host_of(url)].append((feed_id, url))
    # Every host gets one task before any gets another.
    lanes = [iter(each) for each in by_host.values()] * REQUESTS_PER_HOST
    free = iter(lanes)

    async def work() -> None:
        for lane in free:
            with suppress(FeedBusy):
                for feed in lane:
                    await check(*feed)

    await asyncio.gather(*(work() for _each in lanes[:REQUESTS_OVERALL]))
