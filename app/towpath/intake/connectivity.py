"""Telling a feed that is down from a computer that is offline."""

import asyncio
from contextlib import suppress

from towpath.intake.services import Services
from towpath.model.trouble import TowpathError, Trouble
from towpath.net.manners import host_of
from towpath.net.messages import Request
from towpath.store import polling

# Each of these also happens with no network, or behind a hotel's sign-in page.
MAY_MEAN_OFFLINE = frozenset(
    {
        Trouble.OFFLINE,
        Trouble.NO_SUCH_HOST,
        Trouble.UNREACHABLE,
        Trouble.TIMED_OUT,
        Trouble.PROXY,
        Trouble.BAD_CERTIFICATE,
    }
)
WITNESSES = 3
WITNESS_SECONDS = 8.0


async def is_online(services: Services, since: float, doubted_hosts: set[str]) -> bool | None:
    """Whether a public server has answered since that event-loop time, or does now. None: none to ask."""
    client = services.client
    if client.last_public_answer > since:
        return True
    urls = await services.db.read(polling.lately_well, 200)
    witnesses = {host_of(url): url for url in urls if not client.pauses.until(host_of(url))}
    others = [url for host, url in witnesses.items() if host not in doubted_hosts]
    for url in others[:WITNESSES]:
        with suppress(TowpathError):
            await client.fetch(Request(url, method="HEAD", follow_redirects=False, seconds=WITNESS_SECONDS))
            return True
    return False if others else None


def loop_time() -> float:
    return asyncio.get_running_loop().time()
