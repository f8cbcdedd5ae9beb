"""Short ways to give a library a sync account."""

from tests.support.feeds import item, rss
from tests.support.libraries import stories


async def connect(library, account):
    return await library.sync.connect(account.url, account.user, account.password)


async def start_syncing(library, account):
    await connect(library, account)
    return await library.sync.run(yes=True)


def serve_feed(publisher, clock, name, *titles):
    return publisher.serve(f"/{name}", rss(*(item(each, clock.now()) for each in titles), title=name))


async def story_named(library, title):
    return next(each for each in await stories(library) if each.title == title)
