"""The client that every request goes through. Any failure to get an answer is a TowpathError."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin, urlsplit

from towpath.model import limits
from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.error_pages import ERROR_PAGE_BYTES, is_wall_without_wait, with_429_page
from towpath.net.messages import Head, Request, Response, Stream
from towpath.net.proxies import proxy_for
from towpath.net.rate_limits import HostLimiter, HostPauses, host_of, same_site
from towpath.net.ssrf_guard import Resolver, system_resolver

if TYPE_CHECKING:
    from towpath.net.exchange import Exchanges

_PERMANENT = (301, 308)


class HttpClient:
    def __init__(
        self,
        clock: Clock,
        resolver: Resolver = system_resolver,
        tls: ssl.SSLContext | None = None,
        pauses: HostPauses | None = None,
    ) -> None:
        self.proxy: str | None = None  # None follows the system
        self.pauses = pauses or HostPauses(clock)
        self.last_public_answer = -inf  # on the event loop's clock; the computer was online then
        self._resolver = resolver
        self._tls = tls
        self._limiter = HostLimiter()
        self._exchanges: Exchanges | None = None
        self._starting = asyncio.Lock()

    async def fetch(self, request: Request) -> Response:
        """Return the whole response, whatever its status."""
        async with self.stream(request) as stream:
            body = bytearray()
            async for chunk in stream.chunks:
                body += chunk
                if request.stop_when and request.stop_when(body):
                    break
                if stream.head.status >= 400 and len(body) > ERROR_PAGE_BYTES:
                    break
        return Response(stream.head, bytes(body))

    @asynccontextmanager
    async def stream(self, request: Request) -> AsyncIterator[Stream]:
        """Yield the response after any redirects, with its body still to be read."""
        moved_to: str | None = None
        all_permanent = True
        visited: list[str] = []
        loop = asyncio.get_running_loop()
        for _hop in range(limits.REDIRECTS + 1):
            async with self._rate_limited(request):
                started = loop.time()
                async with self._exchange(request) as stream:
                    head = stream.head
                    if not (head.is_redirect and request.follow_redirects):
                        yield Stream(replace(head, moved_to=moved_to), stream.chunks)
                        return
            visited.append(request.url)
            request = _redirected(request, head, loop.time() - started)
            if request.url in visited:  # a detour to collect a cookie is not a move
                moved_to, all_permanent = None, False
            all_permanent &= head.status in _PERMANENT
            if all_permanent:
                moved_to = request.url
        if request.url in visited:
            raise TowpathError(ErrorKind.REDIRECT_LOOP, _("The address redirects round in circles."))
        words = _("The address redirects too many times. Towpath follows {count} redirects at most.")
        raise TowpathError(ErrorKind.REDIRECT_LOOP, words.format(count=limits.REDIRECTS))

    async def is_public(self, url: str) -> bool | None:
        """Whether the host resolves to public addresses. None if DNS fails or belongs to a SOCKS proxy."""
        parts = urlsplit(url)
        try:
            if (proxy_for(parts.scheme, parts.hostname or "", self.proxy) or "").startswith("socks"):
                return None
            return not any(each.on_private_network for each in await self._resolver(parts.hostname or "", 0))
        except (OSError, UnicodeError, TowpathError):
            return None

    async def warm_up(self) -> None:
        """Load what the first request would have to wait for. Nothing is sent."""
        await self._started()

    async def close_idle(self) -> None:
        """Close the connections that are not in use. The client can still be used."""
        if self._exchanges:
            await self._exchanges.transport.close_idle()

    @asynccontextmanager
    async def _rate_limited(self, request: Request) -> AsyncIterator[None]:
        host = host_of(request.url)
        if not request.polite:
            yield
            return
        # The turn is taken after the wait, because the request ahead in the queue may have caused a pause.
        async with self._limiter.at(host), self.pauses.turn(host):
            yield

    @asynccontextmanager
    async def _exchange(self, request: Request) -> AsyncIterator[Stream]:
        exchanges = await self._started()
        host = host_of(request.url)
        try:
            async with (
                asyncio.timeout(request.seconds) as deadline,
                exchanges.open(request, self.proxy) as stream,
            ):
                if _proves_online(stream.head):
                    self.last_public_answer = asyncio.get_running_loop().time()
                yield await self._recorded(stream) if request.polite else stream
        except TimeoutError as error:
            if not deadline.expired():
                raise
            raise TowpathError(
                ErrorKind.TIMED_OUT, _("{host} took too long to answer.").format(host=host)
            ) from error

    async def _recorded(self, stream: Stream) -> Stream:
        """Note what the response says about further requests, and return it with its body still to read."""
        response = await with_429_page(stream)
        if not is_wall_without_wait(response):
            await self.pauses.record(stream.head)

        async def page() -> AsyncIterator[bytes]:
            yield response.body

        return Stream(stream.head, page()) if stream.head.status == 429 else stream

    async def _started(self) -> "Exchanges":
        def start() -> "Exchanges":
            from towpath.net.exchange import Exchanges

            return Exchanges(self._resolver, self._tls)

        # Importing httpx takes as long as painting the window, so it is done late and off the loop.
        async with self._starting:
            self._exchanges = self._exchanges or await asyncio.to_thread(start)
            return self._exchanges


def redirect_target(head: Head) -> str:
    """Return the URL that a redirect leads to."""
    # Servers send raw UTF-8 and spaces here; percent-encoding the bytes keeps what they meant.
    location = quote(head.headers["location"].encode("latin-1"), safe="%/:?#[]@!$&'()*+,;=~")
    try:
        parts = urlsplit(urljoin(head.url, location))
        # A password here would be stored and shown as part of the feed's URL.
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
        urlsplit(url)  # removing the password can leave a host that does not parse
    except ValueError as error:
        raise TowpathError(ErrorKind.BAD_URL, _("The server redirects to a broken address.")) from error
    return url


def _proves_online(head: Head) -> bool:
    """Whether a captive portal, which answers plain HTTP with a redirect or a page, cannot have sent this."""
    unforged = head.status == 304 or (head.status == 200 and "html" not in (head.content_type or ""))
    return not head.on_private_network and (head.url.startswith("https://") or unforged)


def _redirected(request: Request, head: Head, seconds_spent: float) -> Request:
    url = redirect_target(head)
    if not url.lower().startswith(("http://", "https://")):
        raise TowpathError(
            ErrorKind.FORBIDDEN_ADDRESS, _("The server redirects to something that is not a web address.")
        )
    stays, see_other = same_site(request.url, url), head.status == 303
    return replace(
        request,
        url=url,
        allow_private=request.allow_private and head.on_private_network,
        method="GET" if see_other else request.method,
        body=None if see_other else request.body,
        credentials=request.credentials if stays else None,
        cookies=(*request.cookies, *((head.url, cookie) for cookie in head.set_cookies)),
        headers={
            name: value for name, value in request.headers.items() if stays or name.lower() != "authorization"
        },
        seconds=None if request.seconds is None else request.seconds - seconds_spent,
    )
