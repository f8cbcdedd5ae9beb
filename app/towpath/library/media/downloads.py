"""Saving enclosures. A download runs in the background, and leaves either a whole file or none."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import platformdirs

from towpath.intake.services import Services
from towpath.library.media.fetcher import media_type, request_for
from towpath.library.media.file_names import file_name
from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.net.messages import Request, Response, Stream
from towpath.net.status_errors import raise_for_status

MOST_BYTES = 20 * 1024 * MEGABYTE


@dataclass(slots=True)
class Download:
    received: int = 0
    total: int | None = None
    file: Path | None = None  # once it is complete
    error: str | None = None

    @property
    def running(self) -> bool:
        return self.file is None and self.error is None


async def enclosure_request(services: Services, story: Story, enclosure: Enclosure) -> Request:
    return replace(await request_for(services, story, enclosure.url), max_bytes=MOST_BYTES, seconds=None)


def check_response(stream: Stream, enclosure: Enclosure) -> None:
    raise_for_status(Response(stream.head, b""))
    if media_type(stream.head) == "text/html" and enclosure.media_type != "text/html":
        raise TowpathError(ErrorKind.WEB_PAGE, _("The server sent a web page in place of the file."))


class Downloads:
    def __init__(self, services: Services) -> None:
        self.folder: Path | None = None  # None is the user's downloads folder
        self._services = services
        self._downloads: dict[str, tuple[Download, asyncio.Task[None]]] = {}
        self._listeners: list[Callable[[Download], None]] = []

    def listen(self, ended: Callable[[Download], None]) -> Callable[[], None]:
        """Call `ended` when a download is saved or fails. Returns the function that removes it."""
        self._listeners.append(ended)
        return lambda: self._listeners.remove(ended)

    def of(self, enclosure: Enclosure) -> Download | None:
        entry = self._downloads.get(enclosure.url)
        return entry[0] if entry else None

    def start(self, story: Story, enclosure: Enclosure) -> Download:
        download = self.of(enclosure)
        if download is None or not download.running:
            download = Download()
            work = self._services.tasks.start(self._run(story, enclosure, download))
            self._downloads[enclosure.url] = (download, work)
        return download

    def cancel(self, enclosure: Enclosure) -> None:
        if entry := self._downloads.pop(enclosure.url, None):
            entry[1].cancel()

    async def _run(self, story: Story, enclosure: Enclosure, download: Download) -> None:
        folder = self.folder or platformdirs.user_downloads_path()
        try:
            request = await enclosure_request(self._services, story, enclosure)
            async with self._services.client.stream(request) as stream:
                check_response(stream, enclosure)
                name = file_name(story.title, enclosure.url, media_type(stream.head), enclosure.media_type)
                download.file = await _save(stream, folder, name, download)
        except TowpathError as error:
            download.error = str(error)
        except OSError as error:
            words = _("The file could not be saved in {folder}: {cause}.")
            download.error = words.format(folder=folder, cause=error.strerror)
        for listener in list(self._listeners):
            listener(download)


async def _save(stream: Stream, folder: Path, name: tuple[str, str], download: Download) -> Path:
    length = stream.head.headers.get("content-length", "")
    if length.isdecimal() and "content-encoding" not in stream.head.headers:
        download.total = int(length)
    await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
    unfinished = folder / f"towpath-{secrets.token_hex(4)}.part"
    try:
        with unfinished.open("xb") as file:
            async for chunk in stream.chunks:
                download.received += await asyncio.to_thread(file.write, chunk)
        if not download.received:
            raise TowpathError(ErrorKind.EMPTY, _("The server sent an empty file."))
        return unfinished.replace(_claim(folder, *name))
    finally:
        unfinished.unlink(missing_ok=True)


def _claim(folder: Path, stem: str, ending: str) -> Path:
    """Reserve the first free name by creating an empty file."""
    numbers = count(2)
    file = folder / f"{stem}.{ending}"
    while True:
        with suppress(FileExistsError):
            file.touch(exist_ok=False)
            return file
        file = folder / f"{stem} ({next(numbers)}).{ending}"
