"""Handing an enclosure to the system's player.

The system opens every URL in the browser, so the player is given a playlist file that holds the URL.
"""

import asyncio
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from towpath.intake.services import Services
from towpath.library.media.downloads import check_response, enclosure_request
from towpath.model.enclosures import Enclosure
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import Story
from towpath.model.translation import _


class Player:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def playlist(self, story: Story, enclosure: Enclosure) -> Path:
        """Write the playlist. The player has no SSRF guard, so it gets a URL that has just passed ours."""
        request = await enclosure_request(self._services, story, enclosure)
        async with self._services.client.stream(replace(request, credentials=None)) as stream:
            if stream.head.status in (401, 403, 404) and request.credentials:
                words = _(
                    "This file needs the feed’s password, which stays in Towpath. Download it to play it."
                )
                raise TowpathError(ErrorKind.NEEDS_PASSWORD, words)
            check_response(stream, enclosure)
        url = quote(stream.head.url, safe="%/:?@!$&'()*+,;=~[]#")
        title = " ".join((story.title or story.feed_title).split())
        file = self._services.profile.cache / "player" / "Towpath.m3u"
        try:
            await asyncio.to_thread(_write, file, f"#EXTM3U\n#EXTINF:-1,{title}\n{url}\n")
        except OSError as error:
            words = _("The file could not be saved in {folder}: {cause}.")
            raise TowpathError(
                ErrorKind.FILE, words.format(folder=file.parent, cause=error.strerror)
            ) from error
        return file


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
