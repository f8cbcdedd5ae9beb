"""Makes the changes that a merge of subscriptions calls for in the library."""

from collections.abc import Mapping
from contextlib import nullcontext
from datetime import datetime

from towpath.logic.sync.feed_fields import folder_name_of, path_of
from towpath.logic.sync.feed_merge import FeedMerge
from towpath.model.documents import ListedFeed
from towpath.model.sync import ServerFeed
from towpath.model.sync_feeds import Agreed, FeedPair
from towpath.store.db.database import Connection
from towpath.store.feeds import feed_settings, feeds, folders, reading_lists
from towpath.store.search import renaming
from towpath.store.sync import feed_pairs, items


def store_merge(
    db: Connection, merge: FeedMerge, logins: Mapping[str, str], *, server_is_private: bool, now: datetime
) -> None:
    """`logins` has the keyring entries of the new feeds that came with a password, by URL."""
    # A folder may have the separator in its own name, so a name is looked up before it is split.
    known_paths = {folder_name_of(each.path): each.path for each in folders.all_folders(db)}

    def path(folder_name: str) -> tuple[str, ...]:
        return known_paths.get(folder_name) or path_of(folder_name)

    def add(server: ServerFeed) -> FeedPair:
        listed = ListedFeed(server.url, server.title or None, server.site_url, path(server.folder_name))
        feed_id, is_new = feeds.add(db, listed, may_reach_private_network=server_is_private, now=now, due=now)
        if is_new and server.url in logins:
            feeds.set_login(db, feed_id, logins[server.url])
        title = Agreed(server.title, server.title)
        folder_name = Agreed(folder_name_of(listed.folder), server.folder_name)
        return FeedPair(server.id, server.url, feed_id, title, folder_name)

    added = [add(server) for server in merge.add_here]
    with renaming.renaming_feeds(db, merge.titles_here) if merge.titles_here else nullcontext():
        for feed_id, title in merge.titles_here.items():
            feed_settings.change(db, [feed_id], custom_title=title or None)
    for feed_id, folder_name in merge.folders_here.items():
        feed_settings.change(db, [feed_id], folder_id=folders.ensure(db, path(folder_name)))
    for feed in merge.remove_here:
        feeds.set_removed(db, [feed.id], now, by_sync=True)
        reading_lists.block_readding(db, feed.id)
    paired_before = feed_pairs.feed_ids(db).items()
    feed_pairs.replace_all(db, [*merge.pairs, *added], merge.pending)
    items.doubt_streams(db, dict(paired_before - feed_pairs.feed_ids(db).items()))
