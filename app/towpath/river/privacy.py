"""The one rule for whether a feed may be named to anyone but its publisher."""

from towpath.model.feeds import Feed, FeedKind, Privacy, Secrecy
from towpath.model.trouble import Trouble
from towpath.river.url_keys import keys_in


def why_secret(feed: Feed, *, to_private_network: bool) -> Secrecy | None:
    """Why no other server may hear of this feed, or None if one may.

    `to_private_network` says that the server in question is itself on a private network.
    """
    if feed.kind is FeedKind.FIREHOSE:
        return Secrecy.FIREHOSE
    if feed.login or feed.trouble is Trouble.NEEDS_PASSWORD:
        return Secrecy.PASSWORD
    if feed.privacy is Privacy.PRIVATE:
        return Secrecy.MARKED_PRIVATE
    if feed.privacy is Privacy.AUTOMATIC:
        if keys_in(feed.url):
            return Secrecy.KEY_IN_URL
        if feed.key_in_links:
            return Secrecy.KEY_IN_LINKS
    if feed.private and not to_private_network:
        return Secrecy.PRIVATE_NETWORK
    return None
