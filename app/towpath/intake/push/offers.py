"""The ways in which a fetched feed offers push."""

from urllib.parse import urlsplit

from towpath.formats.sites.hosts import secure_hub, unadvertised_hubs
from towpath.logic.polling.push_topics import is_same_feed
from towpath.logic.privacy.url_keys import keys_in
from towpath.model.documents import Document
from towpath.model.feeds import Feed
from towpath.net.headers import links, sup_url_of
from towpath.net.messages import Head
from towpath.net.ssrf_guard import is_plainly_private
from towpath.store.feeds.push import Offers
from towpath.wire import Subscription, SubscriptionKind

HUBS_PER_FEED = 4
LONGEST_URL = 2000


def push_offers(feed: Feed, head: Head, document: Document) -> Offers:
    """Collect the offers. Link headers win over the document, and the topic is the feed's self link."""
    topic = next(iter(links(head, "self")), None) or document.self_url or head.url
    hubs = dict.fromkeys(map(secure_hub, links(head, "hub") or document.hubs))
    offers = [Subscription(SubscriptionKind.WEBSUB, hub, topic) for hub in hubs][:HUBS_PER_FEED]
    # A redirect may be passing or a mistake, so its target does not count as the same feed.
    aliases = []
    if not offers:
        offers = [Subscription(SubscriptionKind.WEBSUB, *known) for known in unadvertised_hubs(head.url)]
        if is_same_feed(head.url, [feed.url]):
            aliases = [offer.topic for offer in offers]
    if document.cloud_url:
        offers.append(Subscription(SubscriptionKind.RSSCLOUD, document.cloud_url, topic))
    if sup := sup_url_of(head, document.sup_url):
        offers.append(Subscription(SubscriptionKind.SUP, sup, head.url))
    # The fragment of a SUP URL is an id that its publisher lists in public.
    urls = [head.url, topic, *(offer.hub.partition("#")[0] for offer in offers)]
    usable = [offer for offer in offers if _is_usable(offer.hub, head) and _is_usable(offer.topic, head)]
    # A document without the key, such as a maintenance notice, does not make the feed public.
    return Offers(usable, aliases, key_in_links=feed.key_in_links or any(map(keys_in, urls)))


def _is_usable(url: str, head: Head) -> bool:
    """Whether a relay could act on the URL. A public feed may not send the relay to a private address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if len(url) > LONGEST_URL or not parts.hostname or parts.password is not None:
        return False
    return head.on_private_network or not is_plainly_private(parts.hostname)
