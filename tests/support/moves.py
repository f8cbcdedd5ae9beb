"""Short ways to let a redirect stand, and to see where feeds are."""

from urllib.parse import urlsplit


async def refresh_daily(library, clock, days):
    """Check every feed now, and again after each of so many days."""
    await library.poller.refresh(force=True)
    for _ in range(days):
        clock.advance(days=1)
        await library.poller.refresh(force=True)


async def addresses(library):
    """The path of each subscription, sorted."""
    return sorted(urlsplit(feed.url).path for feed in await library.subscriptions.all())
