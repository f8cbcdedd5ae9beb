"""Makes entries of a sync server's items, cleaned like those of any feed."""

from towpath.formats.feeds.bodies import with_body
from towpath.formats.feeds.entries import MOST_OF_A_KIND, base_for_body
from towpath.formats.html.sanitise import Prose
from towpath.formats.text import one_line, strip_markup
from towpath.formats.urls import link_url
from towpath.model.documents import Entry
from towpath.model.enclosures import Enclosure
from towpath.model.errors import TowpathError
from towpath.model.sync import ServerItem


def read_server_item(item: ServerItem, feed_url: str) -> Entry:
    link = link_url(feed_url, item.link)
    entry = Entry(
        title=strip_markup(item.title),
        link=link,
        author=one_line(item.author),
        published=item.published,
        enclosures=tuple(
            Enclosure(url, one_line((each.media_type or "").lower()))
            for each in item.enclosures[:MOST_OF_A_KIND]
            if (url := link_url(feed_url, each.url))
        ),
    )
    try:
        return with_body(entry, [Prose(item.html, True, base_for_body(link, feed_url))], None)
    except TowpathError:
        return entry  # a text past the limits must not hold up every later sync
