"""The rules for an entry that hold in every format."""

from collections.abc import Iterable
from hashlib import sha256

from towpath.formats.errors import too_large
from towpath.formats.text import printable, whole_number
from towpath.formats.urls import site_name
from towpath.model.documents import Entry
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import DOCUMENT_BYTES
from towpath.model.parser_version import skip_hash
from towpath.model.translation import _

MOST_OF_A_KIND = 100  # categories, authors, links or enclosures stored for one entry


def skip_hash_of(markup: bytes, *context: object) -> int:
    """Return the entry's skip hash. `context` is everything else that affects how it is parsed."""
    return skip_hash(int.from_bytes(sha256(repr(context).encode() + markup).digest()[:8], signed=True))


def collect(entries: Iterable[Entry], *, skipped: int) -> tuple[Entry, ...]:
    """Drop empty entries, and limit the total size, because sanitising can make a body grow.

    Raises TowpathError if there are entries but none can be read, and none was `skipped` as already read.
    """
    collected = []
    size = count = 0
    for entry in entries:
        count += 1
        size += len(entry.content_html)
        if size > 2 * DOCUMENT_BYTES:
            raise too_large()
        if entry.link or entry != Entry(author=entry.author):  # an author may be inherited from the feed
            collected.append(entry)
    if count and not skipped and not collected:
        raise unreadable_entries()
    return tuple(collected)


def unreadable_entries() -> TowpathError:
    return TowpathError(ErrorKind.MALFORMED, _("The feed has entries, but none of them can be read."))


def base_for_links(feed_url: str, site_url: str | None) -> str:
    """Return the base for relative links. If another host serves the feed, they refer to the site."""
    return site_url if site_url and site_name(site_url) != site_name(feed_url) else feed_url


def base_for_body(link: str | None, base: str) -> str:
    """Return the base for a body's relative URLs: the entry's page, unless that is on another site."""
    return link if link and site_name(link) == site_name(base) else base


def raw_id(text: str | None) -> str | None:
    return printable(text or "").strip() or None


def count_in(text: str | None) -> int | None:
    return 0 if text == "0" else whole_number(text)


def distinct(values: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values)))[:MOST_OF_A_KIND]
