"""Exporting the kept stories: those with a star, a label or a note."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from towpath.formats.exports import bookmarks
from towpath.intake.services import Services
from towpath.library.output_files import writing
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import KeptStory
from towpath.model.translation import _, ngettext
from towpath.store.db.database import Connection
from towpath.store.views import kept_stories

STORIES_AT_ONCE = 50


class Export(NamedTuple):
    stories: int
    without_link: int = 0  # how many stories were left out because a bookmark needs a link
    edited: int = 0  # how many were left out because the user has edited their Markdown files

    def in_words(self) -> str:
        if not (self.stories or self.without_link or self.edited):
            return _("No story has a star, a label or a note, so the export is empty.")
        done = ngettext("Exported {count:,} kept story.", "Exported {count:,} kept stories.", self.stories)
        without_link = ngettext(
            "{count:,} has no link, so bookmarks cannot hold it.",
            "{count:,} have no link, so bookmarks cannot hold them.",
            self.without_link,
        )
        edited = ngettext(
            "{count:,} file has been edited since the last export, and is left as it is.",
            "{count:,} files have been edited since the last export, and are left as they are.",
            self.edited,
        )
        remarks = ((without_link, self.without_link), (edited, self.edited))
        return " ".join(
            [done.format(count=self.stories), *(text.format(count=count) for text, count in remarks if count)]
        )


class KeptExports:
    def __init__(self, services: Services) -> None:
        self._db = services.db

    async def export(self, output: BinaryIO, *, as_json: bool) -> Export:
        """Write bookmarks or a JSON Feed to an open file, such as standard output."""

        def write(db: Connection) -> Export:
            try:
                return _write(db, output, as_json=as_json)
            except OSError as error:  # or it would be reported as a fault of the library
                words = _("The export cannot be written: {cause}.")
                raise TowpathError(ErrorKind.FILE, words.format(cause=error.strerror)) from error

        return await self._db.long_read(write)

    async def export_to(self, path: Path, *, as_json: bool) -> Export:
        def write(db: Connection) -> Export:
            with writing(path) as output:
                return _write(db, output, as_json=as_json)

        return await self._db.long_read(write)

    async def export_markdown(self, path: Path) -> Export:
        """Write a file for each story into a folder, or bring an earlier export there up to date."""
        from towpath.library.markdown_folder import MarkdownFolder  # slow to import, and seldom needed

        folder, total = await asyncio.to_thread(MarkdownFolder, path), 0
        story_ids = await self._db.read(kept_stories.all_ids)
        for start in range(0, len(story_ids), STORIES_AT_ONCE):
            kept = await self._db.read(kept_stories.with_texts, story_ids[start : start + STORIES_AT_ONCE])
            await asyncio.to_thread(folder.write, kept)
            total += len(kept)
        return Export(total - folder.edited, edited=folder.edited)


def _write(db: Connection, output: BinaryIO, *, as_json: bool) -> Export:
    """Only a few stories are in memory at a time."""
    written = without_link = 0

    def stories() -> Iterator[KeptStory]:
        nonlocal written, without_link
        story_ids = kept_stories.all_ids(db)
        for start in range(0, len(story_ids), STORIES_AT_ONCE):
            for kept in kept_stories.with_texts(db, story_ids[start : start + STORIES_AT_ONCE]):
                if as_json or kept.story.link:
                    written += 1
                    yield kept
                else:
                    without_link += 1

    db.execute("BEGIN")  # so that the export shows the library at one moment
    with db:
        output.writelines((bookmarks.write_json_feed if as_json else bookmarks.write_bookmarks)(stories()))
    output.flush()
    return Export(written, without_link)
