"""Gathering the feeds and folders of another program's library."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from towpath.formats.errors import too_large, too_many_feeds
from towpath.formats.text import one_line
from towpath.formats.urls import absolute, for_display, split_credentials, web_url
from towpath.model import limits
from towpath.model.documents import ListedFeed, OpmlList, Skipped
from towpath.model.errors import TowpathError
from towpath.model.imports import ImportedStory
from towpath.model.translation import _
from towpath.store.db.errors import cause_of

T = TypeVar("T")


class Folder(NamedTuple):
    parent_id: str
    name: str


@dataclass
class Subscriptions:
    feeds: list[ListedFeed] = field(default_factory=list)
    folders: list[tuple[str, ...]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def add(
        self, source: str, title: str, site: str = "", folder: tuple[str, ...] = (), *, runs: bool = False
    ) -> ImportedStory:
        """List a feed, or the reason to skip it. `runs` says that a command produces or converts it.

        Returns a story with only the feed's fields set, as a template for the feed's stories.
        """
        if len(self.feeds) + len(self.skipped) >= limits.OPML_FEEDS:
            raise too_many_feeds()
        url = None if runs else feed_url(source)
        name = one_line(title if title != source else None)
        site_url = split_credentials(absolute("", site) or "")[0] or None
        if url:
            self.feeds.append(ListedFeed(url, name, site_url, folder))
        else:
            reason = (
                _("It runs a program, which Towpath never does.") if runs else _("It has no web address.")
            )
            # Of a command only the program is named, since its arguments may hold a password.
            shown = name or next(iter(source.split()), _("Untitled"))
            self.skipped.append(Skipped(for_display(shown), reason))
        return ImportedStory(feed_url=url, feed_title=name, site_url=site_url)

    def read_companion(self, paths: Iterable[Path], parse: Callable[[bytes], T]) -> T | None:
        """Parse the first of the files that exists. If it is unreadable, report it as skipped."""
        for path in filter(os.path.isfile, paths):
            try:
                with path.open("rb") as file:
                    body = file.read(limits.DOCUMENT_BYTES + 1)
                if len(body) > limits.DOCUMENT_BYTES:
                    raise too_large()
                return parse(body)
            except (OSError, TowpathError) as error:
                self.skipped.append(Skipped(path.name, cause_of(error)))
        return None

    def as_list(self) -> OpmlList:
        paths = [*self.folders, *(feed.folder for feed in self.feeds)]
        folders = dict.fromkeys(path[: end + 1] for path in paths for end in range(len(path)))
        return OpmlList(tuple(self.feeds), tuple(folders), tuple(self.skipped))


def feed_url(source: str) -> str | None:
    """The URL as lists of feeds give it. Without a scheme, the source is a file or a server's id."""
    with suppress(TowpathError):
        return web_url(source) if "://" in source else None
    return None


def ancestors(folders: Mapping[str, Folder], folder_id: str) -> list[str]:
    """The ids of a folder and of those around it, outermost first. Parents that form a circle end it."""
    found: dict[str, None] = {}
    while folder_id in folders and folder_id not in found and len(found) < limits.NESTING_DEPTH // 2:
        found[folder_id] = None
        folder_id = folders[folder_id].parent_id
    return list(reversed(found))


def folder_path(folders: Mapping[str, Folder], folder_id: str) -> tuple[str, ...]:
    return tuple(one_line(folders[each].name) or _("Untitled") for each in ancestors(folders, folder_id))


def deleted(title: str | None) -> Skipped:
    return Skipped(title or _("Untitled"), _("It was deleted in the other program."))
