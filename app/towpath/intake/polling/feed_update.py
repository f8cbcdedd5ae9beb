"""What one step of a check stores, as a value, and the function that applies it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from towpath.intake.ingest import Arrival, Ingested, ingest
from towpath.intake.polling import move_feed, outcomes
from towpath.logic.polling.pagination import after_head
from towpath.logic.polling.schedule import ANNOUNCEMENT_LASTS, next_look
from towpath.logic.prepared_entries import PreparedDocument
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.store.db.database import Connection
from towpath.store.feeds import checks, feeds, push, schedule
from towpath.store.search.index import Unindexed


class Unsubscribed(Exception):
    """The feed was removed, or merged into another, while it was being fetched."""


@dataclass(frozen=True, slots=True)
class Success:
    """What is needed to record a successful check and schedule the next."""

    started: datetime
    previous_fetch: datetime | None  # the feed's `fetched_at` before this check
    prompted: bool  # a push signal asked for this check
    added_earlier: bool  # its earlier steps added a story
    more_pages: bool = False


@dataclass(frozen=True, slots=True)
class FeedUpdate:
    """Built on the event loop and applied on the writer's thread. The defaults change nothing."""

    state: PollState
    document: PreparedDocument | None = None
    arrival: Arrival = Arrival.POLL
    is_whole_feed: bool = False  # the document is neither a delta nor a further page
    sets_details: bool = False  # the feed takes its title, site and icon from the document
    state_if_gap_closed: PollState | None = None  # replaces `state` if a story from before the gap is met
    on_private_network: bool | None = None
    offers: push.Offers | None = None
    ends_redirect: bool = False
    success: Success | None = None


class Applied(NamedTuple):
    feed: Feed
    state: PollState
    ingested: Ingested


def apply(feed_id: int, update: FeedUpdate, now: datetime, db: Connection, unindexed: Unindexed) -> Applied:
    """Store the update inside the caller's transaction."""
    feed, document, ingested = current_feed(db, feed_id), update.document, Ingested()
    if document:
        # This comes first, since ingest needs the site's URL to recognise a link blog's own essays.
        if document.site_url and not feed.site_url:
            checks.set_site_url(db, feed_id, document.site_url)
        ingested = ingest(db, feed, document, update.arrival, now, update.state.stories, unindexed)
        if update.sets_details:
            title, site_url = document.title or feed.publisher_title, document.site_url or feed.site_url
            checks.set_publisher_details(
                db, feed_id, title=title, site_url=site_url, icon_url=document.icon_url
            )
    state = _state_after(update, ingested)
    if update.success:
        state = replace(state, refusals=0, outage_checks=0)
    schedule.save_state(db, feed_id, state)
    if update.on_private_network is not None:
        checks.set_on_private_network(db, feed_id, update.on_private_network)
    if update.offers:
        push.set_offers(db, feed_id, update.offers)
    if update.ends_redirect:
        move_feed.end_redirect(db, feed, now)
    if success := update.success:
        _settle_push(db, feed_id, success, ingested, now)
        outcomes.record_success(
            db,
            replace(feed, fetched_at=success.previous_fetch),
            state,
            now,
            more_pages=success.more_pages,
            announced=success.prompted and not (success.added_earlier or ingested.added),
        )
    return Applied(current_feed(db, feed_id), state, ingested)


def _settle_push(db: Connection, feed_id: int, success: Success, ingested: Ingested, now: datetime) -> None:
    """Doubt a hub that kept quiet about new stories, and look again for one that it announced in vain."""
    announced_at = push.announced_at(db, feed_id)
    if ingested.news and not (announced_at or success.prompted or push.is_prompted(db, feed_id)):
        push.doubt_hub(db, feed_id)
    push.clear_prompt(db, feed_id, success.started)
    if announced_at is None or announced_at > success.started:
        return
    if ingested.added or success.added_earlier or now - announced_at > ANNOUNCEMENT_LASTS:
        push.set_announced(db, [feed_id], None)
    elif again := next_look(announced_at, now):
        push.prompt(db, feed_id, again, now)


def current_feed(db: Connection, feed_id: int) -> Feed:
    feed = feeds.by_id(db, feed_id)
    if feed is None:
        raise Unsubscribed
    return feed


def _state_after(update: FeedUpdate, ingested: Ingested) -> PollState:
    """Complete the update's state with what depends on the stories that were already stored."""
    state = update.state
    # Entries shift between pages, so a story that this same check added does not close the gap.
    if update.state_if_gap_closed and any(each <= state.pagination.gap_floor for each in ingested.recognised):
        return update.state_if_gap_closed
    if not (update.document and update.is_whole_feed):
        return state
    # Only the last fetch can rule out a gap. A pushed story says nothing about the stories before it.
    listed_before = set(state.stories.values())
    has_gap = ingested.stories and listed_before.isdisjoint(ingested.recognised)
    gap_floor = max(listed_before, default=None) if has_gap else None
    pagination = after_head(state.pagination, update.document, ingested.newest, gap_floor)
    return replace(
        state, pagination=pagination, hints=update.document.hints, stories=ingested.stories or state.stories
    )
