"""Moving a subscription to a new address, where another may already be."""

from towpath.river import identity
from towpath.store import entries, feeds, reading_lists
from towpath.store.database import Connection


def move_feed(db: Connection, feed_id: int, url: str, *, trusted: bool) -> None:
    """The moving feed survives a merge, so that a poll of it can carry on."""
    other_id = feeds.other_at(db, feed_id, url)
    if other_id is not None:
        _take_stories(db, feed_id, other_id)
        reading_lists.before_merging(db, feed_id, other_id)
        feeds.absorb(db, feed_id, other_id)
    feeds.change_url(db, feed_id, url, trusted=trusted)


def _take_stories(db: Connection, keeper_id: int, other_id: int) -> None:
    ours, theirs = entries.all_known(db, keeper_id), entries.all_known(db, other_id)
    twins = identity.match(
        [each.fingerprint for each in theirs.values()],
        {story_id: each.fingerprint for story_id, each in ours.items()},
    )
    for story_id, twin_id in zip(theirs, twins, strict=True):
        entries.hand_over(db, story_id, keeper_id)
        if twin_id is not None:
            # The copy that came first stays where the user met it, unless it has been pruned.
            kept, dropped = sorted((story_id, twin_id), key=lambda each: (not entries.exists(db, each), each))
            entries.fold_into(db, kept, dropped)
