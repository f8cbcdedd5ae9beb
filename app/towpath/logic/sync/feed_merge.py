"""The three-way merge of our subscriptions with the server's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from towpath.logic.privacy.secret_feeds import why_secret
from towpath.logic.sync.feed_fields import merge_folder, merge_title
from towpath.logic.sync.feed_pairing import Match, pair_feeds
from towpath.model.feeds import Feed, ScheduleReason, Secrecy
from towpath.model.sync import ServerFeed
from towpath.model.sync_feeds import FeedAnswers, FeedPair, LocalFeed, PendingFeed, PendingReason, SecretFeed

MASS_REMOVAL = 5  # feeds gone in one sync; two are enough if they are half of all


@dataclass(slots=True)
class FeedMerge:
    pairs: list[FeedPair] = field(default_factory=list)  # all of them, with the titles and folders to send
    pending: dict[int, PendingFeed] = field(default_factory=dict)  # all of them
    add_here: list[ServerFeed] = field(default_factory=list)
    titles_here: dict[int, str] = field(default_factory=dict)
    folders_here: dict[int, str] = field(default_factory=dict)
    remove_here: list[Feed] = field(default_factory=list)
    add_there: list[Feed] = field(default_factory=list)
    refused: list[Feed] = field(default_factory=list)
    secret: list[SecretFeed] = field(default_factory=list)
    missing: list[Feed] = field(default_factory=list)


def merge_feeds(
    ours: Mapping[int, LocalFeed],
    theirs: Sequence[ServerFeed],
    pairs: Sequence[FeedPair],
    answers: FeedAnswers,
    *,
    server_is_private: bool,
    now: datetime,
) -> FeedMerge:
    """Decide what changes. A feed that was unsubscribed here stays paired until its removal is sent."""
    merge, pairing = FeedMerge(), pair_feeds(ours, theirs, pairs)
    for match in pairing.matches:
        _merge_match(merge, match)

    on_server = {pair.feed_id for pair in merge.pairs}
    only_here = [each for key, each in ours.items() if key not in on_server and each.removed_at is None]
    paired_before = {pair.feed_id for pair in pairs}
    gone = {each.feed.id for each in only_here if each.feed.id in paired_before and not each.pending}
    doubt = _doubt(len(gone), len(paired_before), was_reset=pairing.server_was_reset)

    for local in only_here:
        feed = local.feed
        pending = PendingFeed(doubt) if feed.id in gone and doubt else local.pending
        if pending and pending.reason is not PendingReason.SENDING:
            if feed.id in answers.keep:
                _offer(merge, feed, None, answers, server_is_private, now)
            elif feed.id in answers.remove:
                merge.remove_here.append(feed)
            else:
                merge.missing.append(feed)
                merge.pending[feed.id] = pending
        elif feed.id in gone:
            merge.remove_here.append(feed)
        else:
            _offer(merge, feed, pending, answers, server_is_private, now)
    return merge


def _merge_match(merge: FeedMerge, match: Match) -> None:
    server, local, pair = match
    if local is None:
        merge.add_here.append(server)
        return
    if pair and local.removed_at:
        merge.pairs.append(pair)
        return
    title, folder_name = merge_title(local, server, pair), merge_folder(local, server, pair)
    merge.pairs.append(FeedPair(server.id, server.url, local.feed.id, title.agreed, folder_name.agreed))
    if title.take:
        merge.titles_here[local.feed.id] = title.agreed.ours
    if folder_name.take:
        merge.folders_here[local.feed.id] = folder_name.agreed.ours


def _doubt(gone: int, paired: int, *, was_reset: bool) -> PendingReason | None:
    """Return why the user must be asked before this many feeds are removed, if they must."""
    if was_reset:
        return PendingReason.SERVER_RESET
    if gone >= MASS_REMOVAL or (gone > 1 and gone * 2 >= paired):
        return PendingReason.MASS_REMOVAL
    return None


def _offer(
    merge: FeedMerge,
    feed: Feed,
    pending: PendingFeed | None,
    answers: FeedAnswers,
    server_is_private: bool,
    now: datetime,
) -> None:
    """Decide whether to send a feed that the server lacks."""
    why = why_secret(feed, to_private_network=server_is_private)
    if why is Secrecy.FIREHOSE or feed.reason is ScheduleReason.LEFT_LIST:
        return
    if feed.id in answers.send_secret:
        merge.add_there.append(feed)
    elif why:
        merge.secret.append(SecretFeed(feed, why))
    elif pending and pending.retry_at and pending.retry_at > now:
        merge.refused.append(feed)
        merge.pending[feed.id] = pending
    elif feed.fetched_at or not feed.checked_at:  # one that has only ever failed may yet prove secret
        merge.add_there.append(feed)
