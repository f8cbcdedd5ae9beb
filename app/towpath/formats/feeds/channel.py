"""Reads an RSS or Atom document: the feed's own fields, and which of its entries need parsing."""

from collections import defaultdict
from collections.abc import Container, Iterator

from lxml import etree

from towpath.formats.dates import parse_date
from towpath.formats.errors import too_many_entries
from towpath.formats.feeds.entries import (
    base_for_links,
    collect,
    distinct,
    raw_id,
    skip_hash_of,
    unreadable_entries,
)
from towpath.formats.feeds.feedparser_fields import read_fields
from towpath.formats.feeds.items import author_in, read_entries, title_in
from towpath.formats.feeds.polling_hints import read_hints
from towpath.formats.sniffing import DocumentKind, Recognised, not_a_feed
from towpath.formats.text import whole_number
from towpath.formats.urls import absolute, link_url
from towpath.formats.xml.tree import (
    XML,
    Children,
    Element,
    attributes_of,
    base_of,
    children_of,
    first_text,
    name_of,
    read_tree,
)
from towpath.model import limits
from towpath.model.documents import Document, Tombstone

_ENTRIES = ("item", "entry")
_SUP = ("http://api.friendfeed.com/2008/03#sup", "updates")


def read_xml_feed(document: Recognised, url: str, known: Container[int], *, accept_cut_off: bool) -> Document:
    root = read_tree(document, _refuse_too_many, accept_cut_off=accept_cut_off)
    is_atom = name_of(root).endswith("feed")
    items = list(_entry_elements(root))
    if len(items) > limits.DOCUMENT_ENTRIES:
        raise too_many_entries()
    holder = next((child for child in root if name_of(child) == "channel"), root)
    if holder is root and name_of(root).endswith("rdf") and not items:
        raise not_a_feed(DocumentKind.OTHER_XML)
    if not items and any(name_of(each).rpartition(":")[2] in _ENTRIES for each in (*root, *holder)):
        raise unreadable_entries()  # they are in a namespace that we do not know
    channel = children_of(holder)
    base = base_of(root, url) if holder is root else base_of(holder, base_of(root, url))
    has_base = any(element.get(f"{XML}base") for element in (root, holder))
    links = _links(channel, base)
    site_url = next(iter(links["alternate"]), None)
    about: Children = defaultdict(list, {name: channel[name] for name in ("title", "dc:title", "author")})
    (fields,) = read_fields([(about, base)], is_atom=is_atom)
    entry_base = base if has_base else base_for_links(url, site_url)
    author = author_in(fields) if is_atom else None
    context = (entry_base, is_atom, has_base, author)
    sources = tuple(
        skip_hash_of(etree.tostring(item, encoding="utf-8", with_tail=False), *context) for item in items
    )
    unread = [(source, item) for source, item in zip(sources, items, strict=True) if source not in known]
    language = first_text(channel["language"] + channel["dc:language"]) or root.get(f"{XML}lang")
    entries = read_entries(
        unread, entry_base, is_atom=is_atom, has_base=has_base, author=author, language=language
    )
    return Document(
        title=title_in(fields),
        site_url=site_url,
        icon_url=_icon(channel, base),
        entries=collect(entries, skipped=len(items) - len(unread)),
        sources=sources,
        tombstones=tuple(_tombstones(channel)),
        hints=read_hints(channel),
        next_url=next(iter(links["next"]), None),
        older_url=next(iter(links["prev-archive"]), None),
        self_url=next(iter(links["self"]), None),
        hubs=distinct(links["hub"]),
        cloud_url=_cloud(channel),
        sup_url=next((url for relation in _SUP for url in links[relation] if url.partition("#")[2]), None),
    )


def _refuse_too_many(element: Element, count: int) -> None:
    if count > limits.DOCUMENT_ENTRIES and name_of(element) in _ENTRIES:
        raise too_many_entries()


def _entry_elements(parent: Element) -> Iterator[Element]:
    """Yield items and entries at any depth, except those nested in another."""
    for child in parent:
        if name_of(child) in _ENTRIES:
            yield child
        elif len(child):
            yield from _entry_elements(child)


def _links(channel: Children, base: str) -> defaultdict[str, list[str]]:
    """Return the channel's link URLs by relation."""
    links = defaultdict(list)
    # RSS's own <link> comes before any Atom link beside it.
    for element in sorted(channel["link"], key=lambda link: "href" in link.attrib):
        attributes = attributes_of(element)
        if url := link_url(base_of(element, base), attributes.get("href") or element.text):
            for relation in attributes.get("rel", "").lower().split() or ["alternate"]:
                if relation != "alternate" or "html" in (attributes.get("type") or "html"):
                    links[relation.removeprefix("http://www.iana.org/assignments/relation/")].append(url)
    return links


def _tombstones(channel: Children) -> Iterator[Tombstone]:
    for attributes in map(attributes_of, channel["at:deleted-entry"]):
        if identifier := raw_id(attributes.get("ref")):
            yield Tombstone(identifier, parse_date(attributes.get("when")))


def _icon(channel: Children, base: str) -> str | None:
    """A channel's image is usually a wide banner, so it is used only if it seems to be square."""
    candidates = [first_text(channel["icon"] + channel["webfeeds:icon"])]
    for image in map(children_of, channel["image"]):
        url = first_text(image["url"]) or ""
        width, height = (whole_number(first_text(image[side])) for side in ("width", "height"))
        named_as_icon = any(word in url.lower() for word in ("icon", "avatar", "32x32"))
        if 0.8 <= width / height <= 1.25 if width and height else named_as_icon:
            candidates.append(url)
    # Apple requires a podcast's artwork to be square.
    candidates += [attributes_of(artwork).get("href") for artwork in channel["itunes:image"]]
    return absolute(base, *candidates)


def _cloud(channel: Children) -> str | None:
    if url := absolute("", first_text(channel["source:cloud"])):
        return url
    for cloud in map(attributes_of, channel["cloud"]):
        if cloud.get("protocol", "").lower() == "http-post" and cloud.get("domain"):
            port = whole_number(cloud.get("port")) or 80
            origin = f"{'https' if port == 443 else 'http'}://{cloud['domain']}"
            origin += "" if port in (80, 443) else f":{port}"
            return absolute("", f"{origin}/{cloud.get('path', '').removeprefix('/')}")
    return None
