"""The three-way merge of a feed's title and folder."""

from typing import NamedTuple

from towpath.model.sync import DEFAULT_FOLDERS, ServerFeed
from towpath.model.sync_feeds import Agreed, FeedPair, LocalFeed

FOLDER_SEPARATOR = " › "  # not "/", at which RSS Guard cuts a folder name


class Merged(NamedTuple):
    agreed: Agreed  # if its `sending` is set, that is to be sent
    take: bool = False  # ours is to become `agreed.ours`


def folder_name_of(path: tuple[str, ...]) -> str:
    return FOLDER_SEPARATOR.join(path)


def path_of(folder_name: str) -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(name.split()) for name in folder_name.split(FOLDER_SEPARATOR))))


def merge_title(local: LocalFeed, server: ServerFeed, pair: FeedPair | None) -> Merged:
    """Our side of the agreement is the custom title, so that a publisher's new title is no change."""
    feed, theirs = local.feed, server.title
    ours = feed.custom_title or ""
    as_sent = ours or feed.publisher_title or theirs
    as_taken = "" if theirs == feed.publisher_title else theirs
    is_chosen = ours not in ("", feed.publisher_title) or not theirs
    agreed = pair.title if pair else _first_agreement(ours, theirs, ours_wins=is_chosen)
    return _merge(agreed, ours, theirs, as_sent, as_taken)


def merge_folder(local: LocalFeed, server: ServerFeed, pair: FeedPair | None) -> Merged:
    ours, theirs = folder_name_of(local.folder), server.folder_name
    as_sent = "" if ours in DEFAULT_FOLDERS else ours
    # Miniflux puts a new feed in the first of its folders, which nobody chose.
    just_added = bool(local.pending and local.pending.server_id == server.id)
    agreed = pair.folder_name if pair else _first_agreement(ours, theirs, ours_wins=bool(ours) or just_added)
    return _merge(agreed, ours, theirs, as_sent, as_taken=folder_name_of(path_of(theirs)))


def _first_agreement(ours: str, theirs: str, *, ours_wins: bool) -> Agreed:
    """Return an agreement from which only the winning side differs."""
    return Agreed(theirs, theirs, sending=theirs) if ours_wins else Agreed(ours, ours)


def _merge(agreed: Agreed, ours: str, theirs: str, as_sent: str, as_taken: str) -> Merged:
    if as_sent == theirs:
        return Merged(Agreed(ours, theirs))
    if agreed.sending is None:
        we_changed, they_changed = ours != agreed.ours, theirs != agreed.theirs
    else:
        # Whether or not the unanswered change arrived, any third value on the server came after it.
        they_changed = theirs not in (agreed.theirs, agreed.sending)
        we_changed = as_sent != agreed.sending or not they_changed
    if we_changed:
        return Merged(Agreed(ours, theirs, sending=as_sent))
    if they_changed:
        return Merged(Agreed(as_taken, theirs), take=as_taken != ours)
    return Merged(agreed)
