"""Exporting the starred stories."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from towpath.formats.exports import bookmarks
from towpath.intake.services import Services
from towpath.library.opml import write_file
from towpath.model.translation import _, ngettext
from towpath.store.db.database import Connection
from towpath.store.views import starred as stars


class Export(NamedTuple):
    content: bytes
    stories: int
    without_link: int = 0  # how many stories were left out because a bookmark needs a link

    def in_words(self) -> str:
        done = ngettext(
            "Exported {count:,} starred story.", "Exported {count:,} starred stories.", self.stories
        )
        left = ngettext(
            "{count:,} has no link, so only the JSON export can hold it.",
            "{count:,} have no link, so only the JSON export can hold them.",
            self.without_link,
        )
        if not (self.stories or self.without_link):
            return _("No story is starred, so the export is empty.")
        done = done.format(count=self.stories)
        return f"{done} {left.format(count=self.without_link)}" if self.without_link else done


class StarredStories:
    def __init__(self, services: Services) -> None:
        self._db = services.db

    async def export(self, *, as_json: bool) -> Export:
        def write(db: Connection) -> Export:
            starred = stars.with_texts(db)
            if as_json:
                return Export(bookmarks.write_json_feed(starred), len(starred))
            linked = [each.story for each in starred if each.story.link]
            return Export(bookmarks.write_bookmarks(linked), len(linked), len(starred) - len(linked))

        return await self._db.read(write)

    async def export_to(self, path: Path, *, as_json: bool) -> Export:
        export = await self.export(as_json=as_json)
        await asyncio.to_thread(write_file, path, export.content)
        return export
