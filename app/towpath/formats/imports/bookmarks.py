"""Reads HTML bookmarks as stars: the Netscape format of browsers and services, and Pocket's lists."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from itertools import chain

from lxml import etree

from towpath.formats.errors import cut_off
from towpath.formats.imports.detection import nothing_to_import
from towpath.formats.imports.json_exports import with_towpath_fields
from towpath.formats.imports.json_records import Record
from towpath.formats.imports.times import read_time
from towpath.formats.text import one_line, printable
from towpath.formats.urls import absolute, for_display
from towpath.model.documents import Skipped
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _

_CHUNK = 64 * 1024
_LIST_START = re.compile(r"<[du]l[\s>]", re.IGNORECASE)
_LIST_END = re.compile(r"</[du]l\s*>", re.IGNORECASE)
_BUILT_IN_FOLDER = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}


def read_bookmarks(text: str) -> Iterator[Imported]:
    if len(_LIST_START.findall(text)) > len(_LIST_END.findall(text)):
        raise cut_off()
    bookmarks = _bookmarks(text)
    first = next(bookmarks, None)
    if first is None:
        raise nothing_to_import()
    yield FileKind(_("HTML bookmarks"))
    yield from (each.story() for each in chain([first], bookmarks))


def _bookmarks(text: str) -> Iterator["_Bookmark"]:
    # The format leaves most elements unclosed, so its tags are followed as they come, and no tree is built.
    collector = _Collector()
    # types-lxml demands the methods of a target that lxml treats as optional.
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
    for start in range(0, len(text), _CHUNK):
        parser.feed(printable(text[start : start + _CHUNK]).encode())
        yield from collector.take_finished()
    parser.close()
    yield from collector.take_finished()


@dataclass
class _Bookmark:
    attributes: Mapping[str, str]
    folder: str | None
    section: str
    is_first_version: bool  # of Towpath, which wrote a story's date and categories in place of the user's
    title: list[str] = field(default_factory=list)
    description: list[str] = field(default_factory=list)

    def story(self) -> ImportedStory | Skipped:
        written, title = self.attributes.get("href", ""), one_line("".join(self.title))
        link = absolute("", written)
        if not link:
            return Skipped(for_display(title or written), _("It is not a link to a web page."))
        added = read_time(self.attributes.get("add_date") or self.attributes.get("time_added") or "")
        tags = tuple(filter(None, map(one_line, self.attributes.get("tags", "").split(","))))
        lines = filter(None, map(str.strip, "".join(self.description).splitlines()))
        story = ImportedStory(
            link=link,
            title=None if title == written else title,
            html="".join(f"<p>{escape(line)}</p>" for line in lines),
            seen=self.attributes.get("toread") != "1" and self.section != "Unread",
            starred=True,
        )
        if own := _towpath_fields(self.attributes.get("data-towpath", "")):
            story = with_towpath_fields(story, own)
            return replace(
                story,
                html="" if story.note else story.html,  # the description is then the note
                published=own.date("date_published"),
                categories=tuple(tag for tag in tags if tag not in _as_tags(story.labels)),
            )
        if self.is_first_version:
            return replace(story, published=added, categories=tags)
        return replace(story, starred_at=added, labels=tags or ((self.folder,) if self.folder else ()))


def _towpath_fields(written: str) -> Record | None:
    try:
        return Record.of(json.loads(written)) if written else None
    except (ValueError, RecursionError):
        return None


def _as_tags(labels: tuple[str, ...]) -> set[str | None]:
    return {one_line(label.replace(",", " ")) for label in labels}


class _Collector:
    """A parser target for lxml."""

    def __init__(self) -> None:
        self._finished: list[_Bookmark] = []
        self._bookmark: _Bookmark | None = None
        self._text: list[str] | None = None  # where text goes at present
        self._title: list[str] = []
        self._section: list[str] = []  # Pocket's are "Unread" and "Read Archive"
        self._next_folder: list[str] = []
        self._folders: list[str | None] = []
        self._in_description = False

    def take_finished(self) -> list[_Bookmark]:
        finished, self._finished = self._finished, []
        return finished

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("dt", "dl", "li", "h1", "h3"):
            self.close()
        if tag == "a" and not self._in_description:
            self.close()
            folder = self._folders[-1] if self._folders else None
            is_first_version = "".join(self._title) == "Starred in Towpath"
            self._bookmark = _Bookmark(
                dict(attributes), folder, "".join(self._section).strip(), is_first_version
            )
            self._text = self._bookmark.title
        elif tag == "dd" and self._bookmark:
            self._text, self._in_description = self._bookmark.description, True
        elif tag == "dl":
            self._folders.append(one_line("".join(self._next_folder)))
            self._next_folder = []
        elif tag == "h3" and _BUILT_IN_FOLDER.isdisjoint(attributes):
            self._text = self._next_folder = []
        elif tag == "h1":
            self._text = self._section = []
        elif tag == "title":
            self._text = self._title = []
        elif tag in ("br", "p"):
            self.data("\n")

    def end(self, tag: str) -> None:
        if tag == "dl":
            self.close()
            del self._folders[-1:]
        elif tag in ("a", "h1", "h3", "title") and not self._in_description:
            self._text = None

    def data(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def close(self) -> None:
        """Finish the current bookmark. lxml also calls this at the end of the document."""
        if self._bookmark:
            self._finished.append(self._bookmark)
        self._bookmark, self._text, self._in_description = None, None, False
