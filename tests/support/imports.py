"""Files to import, in the shapes that other readers write."""

import json
import zipfile
from hashlib import sha256

from tests.support.feeds import opml


def kept(name, when=None, *, feed=None, text=None, link=None, **own):
    """A story of Towpath's own export, which can say the most. It is `tests.support.feeds.item` as a copy."""
    slug = name.lower().replace(" ", "-")
    return {
        "url": f"https://site.invalid/{slug}" if link is None else link,
        "title": name,
        "date_published": when and when.isoformat(),
        "content_html": f"About {name}." if text is None else text,
        "_towpath": {"feed_url": feed, "guid": slug if feed else None, "seen": False, "starred": True, **own},
    }


def own_export(*stories):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": stories})


def miniflux_export(feed, guid, *, title, link, when):
    entry = {
        "status": "read",
        "starred": True,
        "hash": sha256(guid.encode()).hexdigest(),
        "title": title,
        "url": link,
        "published_at": when.isoformat(),
        "content": "",
        "feed": {"feed_url": feed},
    }
    return json.dumps({"total": 1, "entries": [entry]})


def bookmarks(*links):
    lines = "".join(f'<DT><A HREF="{link}" ADD_DATE="1700000000">Saved page</A>\n' for link in links)
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{lines}</DL><p>\n"


def archive(file, *exports, feeds=()):
    """Write a zip of the exports and a list of `feeds`, and return its path."""
    with zipfile.ZipFile(file, "w") as written:
        if feeds:
            written.writestr("feeds.opml", opml(*feeds))
        for number, export in enumerate(exports):
            written.writestr(f"export-{number}", export)
    return file


async def import_file(library, source, **options):
    with await library.imports.read(source) as pending:
        return await pending.store(**options)
