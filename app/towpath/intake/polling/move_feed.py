"""Moving a subscription to a new URL, and merging it with any that is already there."""

from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime

from towpath.logic.identity import matching
from towpath.logic.polling import redirects
from towpath.model.documents import ListedFeed
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed, Privacy
from towpath.model.moves import Redirect
from towpath.model.polling import PollState, Validators
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _
from towpath.store import feed_merges
from towpath.store.db.database import Connection
from towpath.store.feeds import checks, feed_settings, feeds, moves, schedule
from towpath.store.search import renaming
from towpath.store.stories import identities, mutations


def record_redirect(
    db: Connection, feed: Feed, url: str, now: datetime, *, may_reach_private_network: bool
) -> None:
    """Record that a check was redirected to `url`, and move the feed once that has lasted for a week."""
    before = moves.redirect_of(db, feed.id)
    if before and before.url != url:
        end_redirect(db, feed, now)
    redirect = redirects.after_check(before, url, now, may_reach_private_network=may_reach_private_network)
    moves.save_redirect(db, feed.id, redirect)
    if redirects.has_stood(redirect) and feed_merges.merge_at(db, feed.id, url, now) is None:
        _move(db, feed.id, redirect)
        # The next check must parse the whole feed, since its title was ignored while it redirected.
        state = replace(schedule.state(db, feed.id), validators=Validators(), stories={})
        schedule.save_state(db, feed.id, state)


def end_redirect(db: Connection, feed: Feed, now: datetime) -> None:
    """Forget the feed's redirect. If the user had asked for its target too, subscribe to that."""
    redirect = moves.redirect_of(db, feed.id)
    moves.delete_redirect(db, feed.id)
    if redirect and redirect.target_wanted:
        privacy = Privacy.PRIVATE if feed.privacy is Privacy.PRIVATE else Privacy.AUTOMATIC
        target = ListedFeed(redirect.url, privacy=privacy)
        target_id, added = feeds.add(
            db, target, may_reach_private_network=redirect.may_reach_private_network, now=now, due=now
        )
        if added:
            feed_settings.change(db, [target_id], folder_id=feed.folder_id)


def move_as_asked(
    db: Connection, feed_id: int, target: FoundFeed | Redirect, now: datetime, *, merge: bool
) -> None:
    """Move a feed because the user said so, and make it due. `merge` says that they have agreed to one."""
    feed, url = feeds.by_id(db, feed_id), target.url
    if feed is None:
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("That feed has been unsubscribed."))
    if feed.moving_to != url:
        end_redirect(db, feed, now)
    needed = feed_merges.merge_at(db, feed_id, url, now)
    if needed and not merge:
        words = _("“{other}” is already at that address. Nothing has been changed.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(other=needed.title))
    with renaming.merging_feeds(db, feed_id, needed.feed_id) if needed else nullcontext():
        _move(db, feed_id, target)
    schedule.save_state(db, feed_id, PollState())
    if feed.next_check:
        checks.set_next_check(db, feed_id, now)


def _move(db: Connection, feed_id: int, target: FoundFeed | Redirect) -> None:
    """Change the feed's URL. The moving feed survives a merge, so that a check of it can carry on."""
    other_id = feeds.other_at(db, feed_id, target.url)
    if other_id is not None:
        _take_stories(db, feed_id, other_id)
        feed_merges.absorb(db, feed_id, other_id)
    feeds.change_url(db, feed_id, target.url, may_reach_private_network=target.may_reach_private_network)
    moves.delete_redirect(db, feed_id)


def _take_stories(db: Connection, feed_id: int, other_id: int) -> None:
    ours, theirs = identities.all_known(db, feed_id), identities.all_known(db, other_id)
    duplicate_ids = matching.match(
        [each.fingerprint for each in theirs.values()],
        {story_id: each.fingerprint for story_id, each in ours.items()},
    )
    for story_id, duplicate_id in zip(theirs, duplicate_ids, strict=True):
        mutations.move_to_feed(db, story_id, feed_id)
        if duplicate_id is not None:
            # The earlier of the two keeps its place in the river, unless it has been pruned.
            survivor, dropped = sorted(
                (story_id, duplicate_id), key=lambda each: (not mutations.exists(db, each), each)
            )
            mutations.merge_into(db, survivor, dropped)
