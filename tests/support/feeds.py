"""Made-up feeds."""

from email.utils import format_datetime
from xml.sax.saxutils import escape, quoteattr


def item(name, when=None, *, text=None, link=None, extra=""):
    """An RSS item whose title is `name` and whose id and link are made from it."""
    slug = escape(name.lower().replace(" ", "-"))
    date = f"<pubDate>{format_datetime(when)}</pubDate>" if when else ""
    return (
        f'<item><title>{escape(name)}</title><guid isPermaLink="false">{slug}</guid>'
        f"<link>{escape(link) if link else f'https://site.invalid/{slug}'}</link>{date}"
        f"<description>{escape(f'About {name}.' if text is None else text)}</description>{extra}</item>"
    )


def rss(*items, title="Harbour Notes", head=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?><rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"'
        ' xmlns:sy="http://purl.org/rss/1.0/modules/syndication/" xmlns:media="http://search.yahoo.com/mrss/"'
        ' xmlns:at="http://purl.org/atompub/tombstones/1.0" xmlns:georss="http://www.georss.org/georss"'
        ' xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">'
        f"<channel><title>{escape(title)}</title>{head}{''.join(items)}</channel></rss>"
    ).encode()


def link(rel, href):
    return f"<atom:link rel={quoteattr(rel)} href={quoteattr(href)}/>"


def opml(*urls):
    outlines = "".join(f'<outline type="rss" xmlUrl={quoteattr(url)}/>' for url in urls)
    return f'<?xml version="1.0"?><opml version="2.0"><head/><body>{outlines}</body></opml>'.encode()
