"""The one rule for whether a feed may be named to anyone but its publisher."""

from towpath.logic.privacy.url_keys import keys_in
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Feed, FeedKind, Privacy, Secrecy

_SHORTEST_CARRIED_KEY = 6  # a shorter one may be in a URL by chance


def why_secret(feed: Feed, *, to_private_network: bool) -> Secrecy | None:
    """Return why no other server may be told of this feed, or None if one may.

    `to_private_network` says that the server in question is itself on a private network.
    """
    if feed.kind is FeedKind.FIREHOSE:
        return Secrecy.FIREHOSE
    if feed.login or feed.error_kind is ErrorKind.NEEDS_PASSWORD:
        return Secrecy.PASSWORD
    if feed.privacy is Privacy.PRIVATE:
        return Secrecy.MARKED_PRIVATE
    if feed.privacy is Privacy.AUTOMATIC:
        if keys_in(feed.url):
            return Secrecy.KEY_IN_URL
        if feed.key_in_links:
            return Secrecy.KEY_IN_LINKS
    if feed.on_private_network and not to_private_network:
        return Secrecy.PRIVATE_NETWORK
    return None


def privacy_after_move(privacy: Privacy, old_url: str, new_url: str) -> Privacy:
    """Return the privacy setting for a feed whose URL changes."""
    old_keys, new_keys = keys_in(old_url), keys_in(new_url)
    # The user called the old URL public, which carries over only to a URL with the same keys.
    if privacy is Privacy.PUBLIC and not (new_keys and new_keys <= old_keys):
        return Privacy.AUTOMATIC
    # A key may move to where it no longer looks like one, as from ?token=abcdef to /feeds/abcdef.
    carried = any(len(key) >= _SHORTEST_CARRIED_KEY and key in new_url for key in old_keys)
    if privacy is Privacy.AUTOMATIC and carried and not new_keys:
        return Privacy.PRIVATE
    return privacy
