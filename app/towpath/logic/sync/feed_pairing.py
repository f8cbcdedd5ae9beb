"""Finds which of the server's feeds is which of ours."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from towpath.model.sync import ServerFeed
from towpath.model.sync_feeds import FeedPair, LocalFeed, PendingReason

_SCHEME_AND_WWW = re.compile(r"https?://(www\.)?")


class Match(NamedTuple):
    server: ServerFeed
    local: LocalFeed | None
    pair: FeedPair | None  # None if they have not agreed on anything yet


class Pairing(NamedTuple):
    matches: list[Match]  # one for each of the server's feeds
    server_was_reset: bool  # no stored pair holds


def pair_feeds(
    ours: Mapping[int, LocalFeed], theirs: Sequence[ServerFeed], pairs: Iterable[FeedPair]
) -> Pairing:
    """Several of the server's feeds can be one of ours, as after a merge of two feeds here."""
    stored = {pair.server_id: pair for pair in pairs}
    candidates = [local for local in ours.values() if local.removed_at is None or _was_sent(local)]
    by_url = {url: local for local in candidates for url in local.urls}
    by_url |= {local.feed.url: local for local in candidates}
    by_loose_url = {_loose(url): local for url, local in by_url.items()}
    by_answer = {local.pending.server_id: local for local in candidates if local.pending}

    def still_holds(pair: FeedPair, server: ServerFeed) -> bool:
        """Servers follow redirects, so a new URL is the same feed's unless something says otherwise."""
        if server.url == pair.server_url or server.url in ours[pair.feed_id].urls:
            return True
        return server.url not in by_url and server.title == pair.title.theirs

    # A rebuilt server has none of the old ids, or gives them to other feeds.
    holding = [still_holds(stored[each.id], each) for each in theirs if each.id in stored]
    rebuilt = not (holding and all(holding))
    by_server_url = {pair.server_url: ours[pair.feed_id] for pair in stored.values()}

    def match(server: ServerFeed) -> Match:
        if not rebuilt and (pair := stored.get(server.id)):
            return Match(server, ours[pair.feed_id], pair)
        paired_before = by_server_url.get(server.url)
        local = (
            by_url.get(server.url)
            or by_answer.get(server.id)
            or (paired_before if paired_before and paired_before.removed_at is None else None)
            or by_loose_url.get(_loose(server.url))
        )
        return Match(server, local, None)

    return Pairing([match(server) for server in theirs], rebuilt)


def _was_sent(local: LocalFeed) -> bool:
    """The server may then have it from us, and not from someone who wants it back."""
    pending = local.pending
    return bool(pending and pending.reason is PendingReason.SENDING and pending.retry_at is None)


def _loose(url: str) -> str:
    return _SCHEME_AND_WWW.sub("", url, count=1).removesuffix("/")
