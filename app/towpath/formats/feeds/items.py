"""Builds an Entry from an RSS item or an Atom entry."""

from collections.abc import Iterator
from datetime import datetime

from towpath.formats.dates import parse_date
from towpath.formats.feeds.bodies import with_body
from towpath.formats.feeds.entries import base_for_body, count_in, distinct, raw_id
from towpath.formats.feeds.feedparser_fields import Fields, read_fields
from towpath.formats.feeds.media import attached_images, enclosures_of, gather_media, image_of, is_sensitive
from towpath.formats.html.sanitise import Prose
from towpath.formats.text import has_markup, one_line, strip_markup
from towpath.formats.urls import absolute, link_url
from towpath.formats.xml.tree import (
    Children,
    Element,
    attributes_of,
    base_of,
    children_of,
    first_text,
    inner_html,
)
from towpath.model.documents import Entry

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "dc:date", "created", "dcterms:created")
_UPDATED = ("updated", "modified", "dcterms:modified")


def read_entries(
    elements: list[tuple[int, Element]],
    base: str,
    *,
    is_atom: bool,
    has_base: bool,
    author: str | None,
    language: str | None,
) -> Iterator[Entry]:
    """Read the elements, each of which comes with its skip hash.

    `has_base` says that `base` comes from xml:base. `author` is for entries that name none.
    """
    entries = [(children_of(element), base_of(element, base)) for _source, element in elements]
    parsed = read_fields(entries, is_atom=is_atom)
    without_text = []
    for (source, element), (children, own_base), fields in zip(elements, entries, parsed, strict=True):
        gather_media(children)
        identifier = raw_id(
            first_text(children["guid"] + children["id"]) or attributes_of(element).get("about")
        )
        original = absolute("", first_text(children["feedburner:origlink"]))
        link = _link(fields, own_base) or _permalink(children, identifier, own_base)
        entry = Entry(
            source=source,
            raw_id=identifier,
            title=title_in(fields) or strip_markup(first_text(children["itunes:title"])),
            link=original or link,
            redirect_link=link if original else None,
            author=author_in(fields) or strip_markup(first_text(children["itunes:author"])) or author,
            published=_date(children, _PUBLISHED, language),
            updated=_date(children, _UPDATED, language),
            categories=_categories(fields),
            enclosures=enclosures_of(children, own_base),
            comments_link=_comments_link(fields, own_base),
            comment_count=_comment_count(children),
            external_link=_external_link(fields, own_base),
            image=image_of(children, own_base),
            images=attached_images(children, own_base),
            place_name=strip_markup(first_text(children["georss:featurename"])),
        )
        without_text.append((entry, fields, children, own_base))
    # The bodies have a loop of their own, because each loop's code then stays in the CPU's cache.
    for each in without_text:
        yield _with_text(*each, guessed=None if has_base else base)


def title_in(fields: Fields) -> str | None:
    is_plain = fields.get("title_detail", {}).get("type") == "text/plain"
    return one_line(fields.get("title")) if is_plain else strip_markup(fields.get("title"))


def author_in(fields: Fields) -> str | None:
    people = fields.get("authors", ())
    names = distinct(strip_markup(person.get("name")) for person in people)
    return one_line(", ".join(names or distinct(person.get("email") for person in people)))


def _with_text(entry: Entry, fields: Fields, children: Children, base: str, guessed: str | None) -> Entry:
    """Add the body and summary. `guessed` is the base URL, if it was inferred and not set by xml:base."""

    def prose(text: str, is_html: bool, stated: str) -> Prose:
        return Prose(text, is_html, base_for_body(entry.link, stated) if stated == guessed else stated)

    def readable(details: list[Fields]) -> list[Prose]:
        return [
            prose(detail["value"], detail["type"] == "text/html", detail["base"] or base)
            for detail in details
            if detail.get("value") and detail["type"].startswith("text/")
        ]

    contents = sorted(readable(fields.get("content", [])), key=lambda found: not found.is_html)
    summaries = readable([fields.get("summary_detail", {})])
    fallbacks = [
        prose(text, attributes_of(children[name][0]).get("type") == "html" or has_markup(text), base)
        for name in ("media:description", "itunes:summary", "itunes:subtitle")
        if (text := first_text(children[name]))
    ]
    return with_body(
        entry,
        contents + summaries + fallbacks,
        next(iter(summaries), None),
        is_sensitive=is_sensitive(children),
    )


def _link(fields: Fields, base: str) -> str | None:
    links = [link for link in fields.get("links", ()) if link["rel"] == "alternate"]
    links.sort(key=lambda link: not link["type"].startswith(_PAGE_TYPES))
    return link_url(base, *(link.get("href") for link in links))


def _external_link(fields: Fields, base: str) -> str | None:
    """A link post has one related page. Several are a list of further reading."""
    for relation in ("related", "via"):
        links = [link for link in fields.get("links", ()) if link["rel"] == relation]
        if len(links) == 1 and links[0]["type"].startswith(_PAGE_TYPES):
            return link_url(base, links[0].get("href"))
    return None


def _permalink(children: Children, identifier: str | None, base: str) -> str | None:
    stated = [attributes_of(guid).get("ispermalink", "").lower() for guid in children["guid"]]
    if "false" in stated:
        return None
    is_path = "true" in stated and (identifier or "").startswith("/")
    return absolute(base if is_path else "", identifier)


def _comments_link(fields: Fields, base: str) -> str | None:
    replies = [
        link.get("href")
        for link in fields.get("links", ())
        if link["rel"] == "replies" and link["type"].startswith(_PAGE_TYPES)
    ]
    return link_url(base, fields.get("comments"), *replies)


def _comment_count(children: Children) -> int | None:
    replies = [link for link in map(attributes_of, children["link"]) if link.get("rel") == "replies"]
    stated = first_text(children["slash:comments"] + children["thr:total"])
    return count_in(stated or next((link["count"] for link in replies if "count" in link), None))


def _categories(fields: Fields) -> tuple[str, ...]:
    # Blogger gives every post a category that names its own data type.
    return distinct(
        strip_markup(tag["label"] or tag["term"])
        for tag in fields.get("tags", ())
        if not (tag["scheme"] or "").endswith("#kind")
    )


def _date(children: Children, names: tuple[str, ...], language: str | None) -> datetime | None:
    texts = (
        inner_html(each) if len(each) else each.text for name in names for each in children.get(name, ())
    )
    return next(filter(None, (parse_date(text, language) for text in texts)), None)
