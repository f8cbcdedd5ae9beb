"""Making the requests for images, icons, previews and full texts.

They have their own queue and their own host pauses. If they shared the feeds', a slow image could delay a
feed, and a host that rate-limits its pages would stop its feeds being checked.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from towpath.formats.images import pixels
from towpath.intake.services import Services
from towpath.library.media.queue import LatestFirst
from towpath.library.settings import Settings
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.net.error_pages import is_wall_without_wait, with_429_page
from towpath.net.headers import pause_asked
from towpath.net.messages import Head, Request, Response, Stream
from towpath.net.rate_limits import REQUESTS_PER_HOST, HostPaused, HostPauses, host_of, same_site
from towpath.net.status_errors import raise_for_status
from towpath.store.feeds import feeds

REQUESTS_OVERALL = 8
SECONDS = 60.0
SILENCE_SECONDS = 15.0
PAGE_BYTES = 2 * MEGABYTE  # how much of a page is read for its metadata

_IMAGE_TYPES = "image/webp, image/avif, image/png, image/jpeg, image/gif, */*;q=0.5"
_PAGE_TYPES = "text/html, application/xhtml+xml, */*;q=0.5"


async def request_for(services: Services, story: Story, url: str) -> Request:
    """A request for a file that a story names. The feed's password goes only to the feed's origin."""
    feed = await services.db.read(feeds.by_id, story.feed_id) if same_site(story.feed_url, url) else None
    credentials = await services.passwords.credentials(feed.login, url) if feed else None
    return Request(url, story.from_private_network, credentials=credentials, polite=False)


def media_type(head: Head) -> str:
    return (head.content_type or "").partition(";")[0].strip().lower()


def _is_page(head: Head) -> bool:
    return media_type(head) in ("text/html", "application/xhtml+xml", "")


class Fetcher:
    def __init__(self, services: Services, settings: Settings) -> None:
        self._services = services
        self._settings = settings
        self._queue = LatestFirst(REQUESTS_OVERALL, REQUESTS_PER_HOST)
        self._pauses = HostPauses(services.clock)

    @property
    def allowed(self) -> bool:
        return self._settings.preferences.load_pictures

    async def image(self, request: Request) -> bytes:
        async with self._open(request, _IMAGE_TYPES) as stream:
            return b"".join([chunk async for chunk in stream.chunks])

    async def page(self, request: Request) -> Response:
        """Fetch the start of a web page. Any other type is not downloaded, and gets an empty body."""
        body = bytearray()
        async with self._open(request, _PAGE_TYPES) as stream:
            if _is_page(stream.head):
                async for chunk in stream.chunks:
                    body += chunk
                    if len(body) > PAGE_BYTES:
                        del body[body.rfind(b"<") :]  # so that it does not end inside a character
                        break
        return Response(stream.head, bytes(body))

    async def article(self, request: Request) -> Response:
        """Fetch a whole web page, even with images turned off, since the user has asked for it."""
        async with self._open(request, _PAGE_TYPES, asked_for=True) as stream:
            if not _is_page(stream.head):
                raise TowpathError(
                    ErrorKind.WRONG_FORMAT, _("The story’s link leads to a file, not to a web page.")
                )
            return Response(stream.head, b"".join([chunk async for chunk in stream.chunks]))

    @asynccontextmanager
    async def _open(self, request: Request, accept: str, *, asked_for: bool = False) -> AsyncIterator[Stream]:
        client, host = self._services.client, host_of(request.url)
        request = replace(
            request,
            headers={"Accept": accept},
            max_bytes=pixels.MOST_BYTES,
            seconds=SECONDS,
            silence_seconds=SILENCE_SECONDS,
            polite=False,
        )
        async with self._queue.slot(host):
            # Both conditions may have changed during the wait in the queue.
            if not (self.allowed or asked_for):
                raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Pictures and previews are turned off."))
            if until := client.pauses.until(host) or self._pauses.until(host):
                raise HostPaused(host, until)
            async with client.stream(request) as stream:
                response, now = await with_429_page(stream), self._services.clock.now()
                if not is_wall_without_wait(response) and (wait := pause_asked(stream.head, now)):
                    self._pauses.pause(host, now + wait)
                raise_for_status(response)
                yield stream
