"""Builds the health report: each feed's last event, next check, publishing rate and remedies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from towpath.formats.sites.hosts import quota_host, site_with_outages
from towpath.intake.sources import SOURCES
from towpath.logic.polling import redirects
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Feed, ScheduleReason
from towpath.model.health import Health, Remedy
from towpath.model.moves import Move
from towpath.model.translation import _, ngettext
from towpath.net.rate_limits import host_of, same_site
from towpath.store import feed_merges
from towpath.store.db.database import Connection
from towpath.store.feeds import activity, moves

WEEK = timedelta(weeks=1)
SILENT_AFTER = timedelta(days=30)
SILENT_GAPS = 5  # a silent feed has also missed this many of its usual gaps between stories

_MOVED = (Remedy.FIND_AGAIN, Remedy.RETRY, Remedy.UNSUBSCRIBE)
_TEMPORARY = (Remedy.RETRY, Remedy.FIND_AGAIN, Remedy.UNSUBSCRIBE)
_REMEDIES = {
    ErrorKind.NOT_FOUND: _MOVED,
    ErrorKind.WEB_PAGE: _MOVED,
    ErrorKind.WRONG_FORMAT: _MOVED,
    ErrorKind.FEED_LIST: _MOVED,
    ErrorKind.REDIRECT_LOOP: _MOVED,
    ErrorKind.FORBIDDEN_ADDRESS: _MOVED,
    ErrorKind.BOT_WALL: _MOVED,
    ErrorKind.GONE: (Remedy.UNSUBSCRIBE, Remedy.FIND_AGAIN, Remedy.RETRY),
    ErrorKind.NEEDS_PASSWORD: (Remedy.SIGN_IN, Remedy.UNSUBSCRIBE),
    ErrorKind.FIREHOSE: (),  # the remedy is to enter a filter in its settings
}


def of_feeds(db: Connection, subscribed: list[Feed], now: datetime) -> list[Health]:
    # gettext searches for its catalogue on every call, and there are only a few distinct reasons.
    why = cache(_why)
    activities = activity.of_feeds(db, (feed.id for feed in subscribed), now)
    report = []
    for feed in subscribed:
        health = _health(feed, activities[feed.id], why(feed.reason), now)
        if source := SOURCES.get(feed.kind):
            health = source.describe_health(db, health, now)
        report.append(_with_move(db, health, now) if feed.moving_to else health)
    return sorted(report, key=_most_urgent_first)


def site_notes(report: Sequence[Health]) -> list[str]:
    """Return a sentence for each host that keeps feeds waiting, and each site whose feeds are down."""
    feeds = [health.feed for health in report]
    down = Counter(site_with_outages(feed.url) for feed in feeds if feed.reason is ScheduleReason.SITE_DOWN)
    waiting = Counter(
        quota_host(host_of(feed.url)) for feed in feeds if feed.reason is ScheduleReason.HOST_PAUSED
    )
    notes = [
        ngettext(
            "{site}’s feeds seem to be down, which usually passes within hours. {count} feed is affected.",
            "{site}’s feeds seem to be down, which usually passes within hours. {count} feeds are affected.",
            count,
        ).format(site=site, count=count)
        for site, count in down.most_common()
        if site
    ]
    return notes + [
        ngettext(
            "{host} limits how often it may be asked, so {count} feed is waiting its turn.",
            "{host} limits how often it may be asked, so {count} feeds are waiting their turn.",
            count,
        ).format(host=host, count=count)
        for host, count in waiting.most_common()
    ]


def why_unread(feed: Feed) -> str | None:
    """Say why a feed was not read, if the cause is its host's and not its own."""
    if feed.reason is ScheduleReason.SITE_DOWN and (site := site_with_outages(feed.url)):
        return _("{site}’s feeds seem to be down. Towpath keeps trying.").format(site=site)
    if feed.reason is ScheduleReason.HOST_PAUSED and feed.checked_at is None:
        words = _("It will be read in its turn, since {host} limits how often it may be asked.")
        return words.format(host=quota_host(host_of(feed.url)))
    return None


def _most_urgent_first(health: Health) -> tuple[bool, ...]:
    return health.feed.error_kind is None, not health.merge_proposed, health.gap is None, not health.silent


def _health(feed: Feed, recent: activity.Activity, why_next: str, now: datetime) -> Health:
    # A busy feed lists only its last few hours, so its rate is measured over the time that is known.
    known_from = min(filter(None, (recent.oldest, feed.added_at)), default=now)
    known_for = min(max(now - known_from, timedelta(days=1)), activity.SPAN)
    silent = bool(recent.newest and now - recent.newest > max(SILENT_AFTER, SILENT_GAPS * recent.usual_gap))
    remedies: tuple[Remedy, ...]
    if feed.reason is ScheduleReason.LEFT_LIST:
        remedies = (Remedy.KEEP, Remedy.UNSUBSCRIBE)
    elif feed.error_kind:
        remedies = _REMEDIES.get(feed.error_kind, _TEMPORARY)
    else:
        remedies = (Remedy.FIND_AGAIN, Remedy.UNSUBSCRIBE) if silent else ()
    return Health(
        feed=feed,
        last_event=_last_event(feed, silent),
        why_next=why_next,
        stories_a_week=recent.stories_lately * (WEEK / known_for),
        last_story=recent.newest,
        silent=silent,
        remedies=remedies,
    )


def _with_move(db: Connection, health: Health, now: datetime) -> Health:
    feed, redirect = health.feed, moves.redirect_of(db, health.feed.id)
    if redirect is None:
        return health
    merge = feed_merges.merge_at(db, feed.id, redirect.url, now)
    proposed = merge is not None and redirects.has_stood(redirect) and not redirect.merge_declined
    remedies = health.remedies
    if proposed:
        remedies = (Remedy.MERGE, Remedy.KEEP_BOTH, *(remedies or (Remedy.UNSUBSCRIBE,)))
    elif feed.error_kind is ErrorKind.NEEDS_PASSWORD and not same_site(feed.url, redirect.url):
        # Signing in cannot help yet: a password is sent only to the site of the stored URL.
        remedies = (Remedy.MERGE if merge else Remedy.MOVE, Remedy.UNSUBSCRIBE)
    return replace(health, move=Move(redirect, merge, proposed), remedies=remedies)


def _last_event(feed: Feed, silent: bool) -> str:
    if feed.reason is ScheduleReason.LEFT_LIST:
        return _("It has left its reading list. Its stories stay, and it is checked again if it returns.")
    if feed.error_kind is None:
        if cause := why_unread(feed):
            return cause
        if feed.checked_at is None:
            return _("Not checked yet.")
        return _("It answers, but has gone quiet.") if silent else _("The last check went well.")
    advice = {
        ErrorKind.NOT_FOUND: _("The feed may have moved."),
        ErrorKind.GONE: _("Towpath has stopped checking it."),
        ErrorKind.BAD_CERTIFICATE: _("Nothing is read from it until the publisher mends that."),
        ErrorKind.BOT_WALL: _("Only the publisher can let them in."),
        ErrorKind.MALFORMED: _("Publishers often mend this with their next story."),
    }.get(feed.error_kind)
    return " ".join(filter(None, (feed.error, advice)))


def _why(reason: ScheduleReason) -> str:
    return {
        ScheduleReason.NEW: _("it is new"),
        ScheduleReason.DEFAULT: _("hourly until its rhythm is known"),
        ScheduleReason.RHYTHM: _("to match how often it publishes"),
        ScheduleReason.CHOSEN: _("the interval that you chose"),
        ScheduleReason.TTL: _("the feed asks not to be checked sooner (ttl)"),
        ScheduleReason.UPDATE_PERIOD: _("the feed says that it updates no sooner"),
        ScheduleReason.CACHE: _("the server says that its copy is good until then"),
        ScheduleReason.SKIP: _("the feed asks to be left alone at certain hours"),
        ScheduleReason.BACKOFF: _("waiting longer after each failure"),
        ScheduleReason.HOST_PAUSED: _("waiting its turn at the server"),
        ScheduleReason.SITE_DOWN: _("until the site’s feeds are back"),
        ScheduleReason.MORE_PAGES: _("there are more pages to read"),
        ScheduleReason.LIVE: _("stories come by push, so this is only a safety check"),
        ScheduleReason.ANNOUNCED: _("its hub has announced something new"),
        ScheduleReason.FIREHOSE: _("a firehose is held open while the window or “towpath watch” runs"),
        ScheduleReason.LEFT_LIST: _("its reading list no longer has it"),
        ScheduleReason.GONE: _("the publisher has removed it"),
    }[reason]
