"""Finding the feed of a subscription that was imported with only its site's address."""

import logging

from towpath.intake.discovery.finder import find_feeds
from towpath.intake.polling.move_feed import move_as_asked
from towpath.intake.services import Services
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds

log = logging.getLogger(__name__)


async def move_to_feed_of_site(services: Services, feed_id: int) -> bool:
    """Call this when a check has found a web page. Returns whether the subscription has a new URL now.

    Only a feed that has never loaded is moved, and only where its site leaves no choice to make.
    """
    try:
        feed = await services.db.read(feeds.by_id, feed_id)
        if feed is None or feed.url != feed.site_url or feed.fetched_at or feed.login or feed.list_id:
            return False
        if feed.error_kind is ErrorKind.WEB_PAGE:
            return False  # Its site has been searched.
        finds = await find_feeds(services, feed.url, may_reach_private_network=feed.may_reach_private_network)
        found = [find.feed for find in finds if find.feed.kind.is_polled]
        fitting = [each for each in found if each.title == feed.title or len(found) == 1]
        if not fitting or fitting[0].url == feed.url:
            return False

        def move(db: Connection) -> None:
            if feeds.id_at(db, feed.url) == feed_id:  # The user may have changed it during the search.
                move_as_asked(db, feed_id, fitting[0], services.clock.now(), merge=False)

        await services.db.write(move)
    except TowpathError as error:
        log.info("Feed %d stays at its site's address: %s", feed_id, error)
        return False
    services.changes.announce(Change.FEEDS, Change.STORIES)
    return True
