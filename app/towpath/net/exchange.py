"""Sends one request and reads its response, without following redirects. No referrer is sent."""

import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import httpcore
import httpx
import socksio

from towpath import __version__
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.translation import _
from towpath.net import connection_errors
from towpath.net.cookies import with_cookies
from towpath.net.decompression import ACCEPT_ENCODING, decoded, too_large
from towpath.net.messages import Head, Request, Stream
from towpath.net.proxies import proxy_for
from towpath.net.rate_limits import host_of
from towpath.net.ssrf_guard import Resolver
from towpath.net.transport import Route, Transport

USER_AGENT = f"Towpath/{__version__} (feed reader)"

_CONNECTION_ERRORS = (
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    socksio.SOCKSError,
    OSError,
)


class Exchanges:
    def __init__(self, resolver: Resolver, tls: ssl.SSLContext | None) -> None:
        self.transport = Transport(resolver, tls)

    @asynccontextmanager
    async def open(self, request: Request, proxy: str | None) -> AsyncIterator[Stream]:
        outgoing = _outgoing(request)
        url, host = outgoing.url, outgoing.url.raw_host.decode()
        proxy = proxy_for(url.scheme, host, proxy) if request.allow_public else None
        route = Route(url.scheme, host, url.port, proxy, request.allow_private, request.allow_public)
        if request.credentials and url.scheme == "https":
            # Some servers answer 404, not 401, until they see a password. Over plain HTTP the password is
            # sent only after a challenge.
            outgoing = _with_basic(outgoing, request.credentials)
        exchange = partial(self.transport.exchange, route)
        async with AsyncExitStack() as last, AsyncExitStack() as stack:
            try:
                response, on_private_network = await stack.enter_async_context(exchange(outgoing))
                if request.credentials and (again := _authenticated(outgoing, response, request.credentials)):
                    await stack.aclose()
                    response, on_private_network = await stack.enter_async_context(exchange(again))
            except _CONNECTION_ERRORS as error:
                proxied = route.proxy is not None
                raise connection_errors.explain(
                    error, host_of(request.url), proxied=proxied, answered=False
                ) from error
            head = _head(request, response, on_private_network)
            # qasync 0.28 does not finalise async generators, so an unread body must be closed here.
            yield Stream(head, await last.enter_async_context(aclosing(_body(request, response))))


def _head(request: Request, response: httpx.Response, on_private_network: bool) -> Head:
    response.headers.encoding = "latin-1"
    headers = dict(response.headers)
    if locations := response.headers.get_list("location"):
        headers["location"] = locations[0]  # joined by a comma, two would make one wrong URL
    cookies = tuple(response.headers.get_list("set-cookie"))
    return Head(response.status_code, request.url, headers, on_private_network, set_cookies=cookies)


def _parsed(url: str) -> httpx.URL:
    try:
        return httpx.URL(url)
    except httpx.InvalidURL:
        # httpx 0.29 follows IDNA 2008, which forbids emoji. Browsers allow them, as Python's codec does.
        host = urlsplit(url).netloc.partition(":")[0]
        return httpx.URL(url.replace(host, host.encode("idna").decode(), 1))


def _outgoing(request: Request) -> httpx.Request:
    try:
        url = _parsed(request.url)
        url.raw_host.decode().encode("idna")  # the resolver would raise on an empty or overlong label
        if url.scheme in ("http", "https") and url.raw_host and 0 < (url.port or 1) < 65536:
            headers = {
                "Host": url.netloc.decode(),  # httpx would decode the host to add this, and fail on an emoji
                "User-Agent": USER_AGENT,
                "Accept": "*/*",
                "Accept-Encoding": ACCEPT_ENCODING,
                **with_cookies(request).headers,
            }
            return httpx.Request(
                request.method,
                url,
                headers=[(name.encode(), value.encode("latin-1")) for name, value in headers.items()],
                content=request.body,
                extensions={"timeout": httpx.Timeout(request.silence_seconds).as_dict()},
            )
    except (httpx.InvalidURL, ValueError):
        pass
    raise TowpathError(ErrorKind.BAD_URL, _("That is not an http or https address."))


def _with_basic(outgoing: httpx.Request, credentials: Credentials) -> httpx.Request:
    return next(httpx.BasicAuth(credentials.name, credentials.password).auth_flow(outgoing))


def _authenticated(
    outgoing: httpx.Request, response: httpx.Response, credentials: Credentials
) -> httpx.Request | None:
    """Return the request with a 401's challenge answered, or None if there is nothing more to try."""
    if response.status_code != 401:
        return None
    challenges = response.headers.get_list("www-authenticate")
    digest = next((challenge for challenge in challenges if challenge.lower().startswith("digest ")), None)
    if digest is None:
        return None if "authorization" in outgoing.headers else _with_basic(outgoing, credentials)
    flow = httpx.DigestAuth(credentials.name, credentials.password).auth_flow(outgoing)
    try:
        # Only the challenge is passed on, as httpx would send the response's cookies back.
        return flow.send(httpx.Response(401, headers={"WWW-Authenticate": digest}, request=next(flow)))
    except (httpx.ProtocolError, KeyError, ValueError, NotImplementedError):
        return None  # a kind of Digest that httpx does not know


async def _body(request: Request, response: httpx.Response) -> AsyncGenerator[bytes, None]:
    length = response.headers.get("content-length", "")
    if response.is_success and length.isdecimal() and int(length) > request.max_bytes:
        raise too_large(request.max_bytes)
    encoding = response.headers.get("content-encoding", "")
    try:
        async for piece in decoded(response.aiter_raw(), encoding, request.max_bytes):
            yield piece
    except _CONNECTION_ERRORS as error:
        raise connection_errors.explain(error, host_of(request.url), proxied=False, answered=True) from error
