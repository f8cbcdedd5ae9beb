"""Reads JSON exports. The shape of the first record tells which program wrote one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import escape
from itertools import chain
from typing import IO

from towpath.formats.imports.detection import nothing_to_import, other_kind
from towpath.formats.imports.json_records import Record, RecordStream
from towpath.formats.imports.youtube import read_newpipe
from towpath.formats.sniffing import DocumentKind
from towpath.formats.text import decode_references, strip_markup
from towpath.formats.urls import absolute
from towpath.model.documents import Skipped
from towpath.model.enclosures import Enclosure
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _

_STATE = re.compile(r"user/[^/]+/state/(?:com\.google|org\.freshrss)/(.+)")
_LABEL = re.compile(r"user/[^/]+/label/(.+)", re.DOTALL)


def read_json_export(file: IO[bytes]) -> Iterator[Imported]:
    stream = RecordStream(file)
    records = iter(stream)
    first = next(records, None)
    if first is None:
        raise nothing_to_import() if stream.has_list else other_kind(DocumentKind.JSON)
    records = chain([first], records)
    if first.has("service_id", "url"):
        yield from (FileKind(_("NewPipe subscriptions")), read_newpipe(records))
        return
    name, read_story = _choose_reader(first, stream.header)
    yield FileKind(name)
    for story in map(read_story, records):
        if story.link or story.title or story.html or story.enclosures:
            yield story
        else:
            yield Skipped(_("Untitled"), _("It has no link, title or text."))


def _choose_reader(first: Record, header: Record) -> tuple[str, Callable[[Record], ImportedStory]]:
    if first.has("_towpath"):
        return _("Towpath export"), _towpath_story
    if "jsonfeed.org" in (header.text("version") or ""):
        raise other_kind(DocumentKind.XML_FEED)
    if first.has("status", "starred", "url"):
        return _("Miniflux entries"), _miniflux_story
    if first.has("url", "published", "content") or first.has("url", "published", "created_at"):
        return _("Feedbin stars"), _feedbin_story
    if first.has("origin") or (
        first.has("categories") and (first.has("alternate") or first.has("canonical"))
    ):
        stream_id = header.text("id") or ""
        is_freshrss = "/org.freshrss/" in stream_id or first.record("origin").has("feedUrl")
        state = _STATE.fullmatch(stream_id)
        read_story = partial(
            _google_reader_story, is_freshrss=is_freshrss, in_starred=bool(state and state[1] == "starred")
        )
        return _("FreshRSS export") if is_freshrss else _("Inoreader or Google Reader export"), read_story
    raise other_kind(DocumentKind.JSON)


def _google_reader_story(item: Record, *, is_freshrss: bool, in_starred: bool) -> ImportedStory:
    categories, origin = item.texts("categories"), item.record("origin")
    states = {found[1] for each in categories if (found := _STATE.fullmatch(each))}
    links = (each.text("href") for key in ("canonical", "alternate") for each in item.records(key))
    # FreshRSS puts labelled stories in its file of stars too, and states every mark. Others may state none.
    starred_by_file = in_starred and not (is_freshrss and states)
    guid = item.text("guid")
    if is_freshrss and not guid and not (item.text("id") or "").startswith("tag:google.com,2005:reader/"):
        guid = item.text("id")  # where older versions have it
    stream_url = (origin.text("streamId") or "").removeprefix("feed/")
    return ImportedStory(
        feed_url=origin.text("feedUrl") or (stream_url if absolute("", stream_url) else None),
        feed_title=strip_markup(origin.text("title")),
        site_url=origin.text("htmlUrl"),
        guid=guid and (decode_references(guid) if is_freshrss else guid),  # FreshRSS stores it as HTML
        link=next(filter(None, links), None),
        title=strip_markup(item.text("title")),
        author=strip_markup((item.text("author") or "").strip("; ")),
        html=item.record("content").text("content") or item.record("summary").text("content") or "",
        published=item.date("published"),
        updated=item.date("updated"),
        arrived=item.date("crawlTimeMsec"),
        categories=tuple(each for each in categories if not each.startswith("user/")),
        enclosures=tuple(
            Enclosure(url, each.text("type"), each.number("length"))
            for each in item.records("enclosure")
            if (url := each.text("href") or each.text("url"))
        ),
        seen="read" in states,
        starred="starred" in states or item.flag("starred") or starred_by_file,
        starred_at=item.date("starred"),
        labels=tuple(found[1] for each in categories if (found := _LABEL.fullmatch(each))),
        note="\n\n".join(_annotations(item)) or None,
    )


def _annotations(item: Record) -> Iterator[str]:
    """Yield Inoreader's highlights as quotations, and the notes on them."""
    for annotation in item.records("annotations"):
        if passage := annotation.text("text"):
            yield "\n".join(f"> {line}" for line in passage.splitlines())
        if note := annotation.text("note"):
            yield note


def _feedbin_story(entry: Record) -> ImportedStory:
    return ImportedStory(
        link=entry.text("url"),
        title=strip_markup(entry.text("title")),
        author=entry.text("author"),
        html=entry.text("content") or "",
        published=entry.date("published") or entry.date("created_at"),
        seen=True,
        starred=True,
    )


def _miniflux_story(entry: Record) -> ImportedStory:
    feed = entry.record("feed")
    return ImportedStory(
        feed_url=feed.text("feed_url"),
        feed_title=feed.text("title"),
        site_url=feed.text("site_url"),
        guid_sha256=entry.text("hash"),
        link=entry.text("url"),
        title=entry.text("title"),
        author=entry.text("author"),
        html=entry.text("content") or "",
        published=entry.date("published_at"),
        arrived=entry.date("created_at"),
        categories=entry.texts("tags"),
        enclosures=tuple(
            Enclosure(url, each.text("mime_type"), each.number("size"))
            for each in entry.records("enclosures")
            if (url := each.text("url"))
        ),
        comments_link=entry.text("comments_url"),
        seen=entry.text("status") in ("read", "removed"),
        starred=entry.flag("starred"),
    )


def _towpath_story(item: Record) -> ImportedStory:
    """The item's `id` is the other library's row number, so it is not used."""
    story = ImportedStory(
        link=item.text("url"),
        title=item.text("title"),
        author=next((author.text("name") for author in item.records("authors")), None),
        html=item.text("content_html") or escape(item.text("summary") or ""),
        summary=item.text("summary"),
        image=item.text("image"),
        published=item.date("date_published"),
        updated=item.date("date_modified"),
        categories=item.texts("tags"),
        enclosures=tuple(
            Enclosure(
                url, each.text("mime_type"), each.number("size_in_bytes"), each.number("duration_in_seconds")
            )
            for each in item.records("attachments")
            if (url := each.text("url"))
        ),
    )
    return with_towpath_fields(story, item.record("_towpath"))


def with_towpath_fields(story: ImportedStory, own: Record) -> ImportedStory:
    """Add what Towpath's exports say beyond their formats. The first version wrote only stars, unmarked."""
    return replace(
        story,
        feed_url=own.text("feed_url"),
        feed_title=own.text("feed_title"),
        site_url=own.text("site_url"),
        guid=own.text("guid"),
        comments_link=own.text("comments_url"),
        seen=own.flag("seen", default=True),
        starred=own.flag("starred", default=True),
        starred_at=own.date("starred_at"),
        labels=own.texts("labels"),
        note=own.text("note"),
    )
