"""Short ways to set up and look into a real library."""

import io
from contextlib import asynccontextmanager

from towpath.model.documents import ListedFeed, OpmlList
from towpath.model.stories import View
from towpath.store.opening import open_database


async def subscribe(library, *urls, folder=()):
    """Subscribe as an import does, without fetching. Returns the first feed."""
    await library.opml.subscribe(OpmlList(tuple(ListedFeed(url, folder=folder) for url in urls)))
    return await library.subscriptions.at(urls[0])


async def follow(library, *urls, folder=()):
    """Subscribe and fetch. Returns the first feed."""
    feed = await subscribe(library, *urls, folder=folder)
    await library.poller.refresh()
    return await library.subscriptions.get(feed.id)


async def check(library, feed):
    """Check one feed now. Returns it as it then stands."""
    await library.poller.refresh(feed_ids=[feed.id])
    return await library.subscriptions.get(feed.id)


async def stories(library, view=None):
    return await library.stories.older(view or View(with_duplicates=True), limit=100_000)


async def titles(library, view=None):
    return [story.title for story in await stories(library, view)]


async def export_of(library, *, as_json):
    """The kept stories as a JSON Feed or as bookmarks."""
    await library.starred.export(output := io.BytesIO(), as_json=as_json)
    return output.getvalue()


async def read_stored(library, query, *arguments, **options):
    """Run one of the store's queries on the library's profile, as another process would."""
    async with _database(library) as db:
        return await db.read(query, *arguments, **options)


async def write_stored(library, change, *arguments, **options):
    """Run one of the store's changes on the library's profile, without announcing it."""
    async with _database(library) as db:
        return await db.write(change, *arguments, **options)


@asynccontextmanager
async def _database(library):
    db = await open_database(library.profile, library.clock)
    try:
        yield db
    finally:
        await db.close()
