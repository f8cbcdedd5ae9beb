import asyncio
import gzip
import re
import threading
import tracemalloc
from hashlib import md5
from itertools import repeat

import brotli
import pytest

from tests.support import tls
from tests.support.errors import raises
from tests.support.proxies import proxy
from tests.support.publisher import Reply, behind_basic
from tests.support.waiting import eventually
from towpath import __version__
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Credentials
from towpath.model.limits import MEGABYTE
from towpath.net.client import HttpClient
from towpath.net.messages import Request
from towpath.net.rate_limits import REQUESTS_OVERALL
from towpath.net.ssrf_guard import Address

COMPRESSORS = {
    "gzip": lambda body: gzip.compress(body, 1),
    "br": lambda body: brotli.compress(body, quality=1),
}


def ask(url, **options):
    return Request(url, allow_private=True, **options)


async def test_requests_are_honest_and_carry_nothing_over(client, publisher):
    publisher.serve("/b", "done")
    url = publisher.serve("/a", status=302, headers={"Location": "/b", "Set-Cookie": "who=you"})
    await client.fetch(ask(url))
    await client.fetch(ask(url))
    assert len(publisher.requests) == 4
    for asked in publisher.requests:
        assert asked.headers["User-Agent"].startswith(f"Towpath/{__version__}")
        assert asked.headers["Referer"] is None
    assert [asked.headers["Cookie"] for asked in publisher.requests] == [None, "who=you"] * 2


@pytest.mark.parametrize("encoding", COMPRESSORS)
async def test_compression(client, publisher, encoding):
    body = b"river " * MEGABYTE
    url = publisher.serve("/", COMPRESSORS[encoding](body), headers={"Content-Encoding": encoding})
    assert (await client.fetch(ask(url))).body == body
    assert encoding in publisher.requests[0].headers["Accept-Encoding"]


@pytest.mark.parametrize("encoding", COMPRESSORS)
async def test_a_decompression_bomb_is_refused_in_bounded_memory(client, publisher, encoding):
    url = publisher.serve(
        "/", COMPRESSORS[encoding](bytes(100 * MEGABYTE)), headers={"Content-Encoding": encoding}
    )
    await client.fetch(ask(publisher.serve("/warm")))
    tracemalloc.start()
    try:
        with raises(ErrorKind.TOO_LARGE, "2 MB"):
            await client.fetch(ask(url, max_bytes=2 * MEGABYTE))
        assert tracemalloc.get_traced_memory()[1] < 12 * MEGABYTE
    finally:
        tracemalloc.stop()


async def test_an_endless_response_is_refused_at_the_limit(client, publisher):
    with raises(ErrorKind.TOO_LARGE, "50 MB"):
        await client.fetch(ask(publisher.serve("/", repeat(bytes(MEGABYTE)))))


async def test_a_dripping_response_meets_the_deadline(client, publisher):
    def drip():
        while not publisher.closing.wait(0.01):
            yield b"."

    with raises(ErrorKind.TIMED_OUT):
        await client.fetch(ask(publisher.serve("/", drip()), seconds=0.2))


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (b"half", {"Content-Length": "8"}),
        *(
            (pack(bytes(range(256)) * 9)[:-9], {"Content-Encoding": name})
            for name, pack in COMPRESSORS.items()
        ),
    ],
    ids=["length", *COMPRESSORS],
)
async def test_a_download_cut_short_says_so(client, publisher, body, headers):
    with raises(ErrorKind.TRUNCATED):
        await client.fetch(ask(publisher.serve("/", body, headers=headers)))


async def test_only_leading_permanent_redirects_are_a_move(client, publisher):
    publisher.redirect("/a", "/b", 308)
    publisher.redirect("/b", "/c", 302)
    publisher.redirect("/c", "/d", 301)
    publisher.serve("/d")
    head = (await client.fetch(ask(publisher.url("/a")))).head
    assert (head.moved_to, head.url) == (publisher.url("/b"), publisher.url("/d"))
    assert (await client.fetch(ask(publisher.url("/b")))).head.moved_to is None


async def test_a_redirect_loop_ends(client, publisher):
    with raises(ErrorKind.REDIRECT_LOOP, "circles"):
        await client.fetch(ask(publisher.redirect("/", "/")))


async def test_a_redirect_in_raw_utf8_arrives(client, publisher):
    publisher.serve("/caf%C3%A9%20news", "found")
    url = publisher.redirect("/", "/café news".encode().decode("latin-1"))
    assert (await client.fetch(ask(url))).body == b"found"


@pytest.mark.parametrize(
    "url", ["http://", "http://[::1", "http://a..b/", "http://a:99999/", "ftp://a/", "http://a/\n"]
)
async def test_broken_addresses(client, url):
    with raises(ErrorKind.BAD_URL):
        await client.fetch(ask(url))


async def test_failures_to_connect_are_told_apart(client, make_publisher, resolver):
    closed, secure = make_publisher(), make_publisher(tls=tls.contexts("127.0.0.1")[0])
    closed.close()
    with raises(ErrorKind.UNREACHABLE, "not taking connections"):
        await client.fetch(ask(closed.url()))
    with raises(ErrorKind.BAD_CERTIFICATE):
        await client.fetch(ask(secure.url()))
    with raises(ErrorKind.NO_SUCH_HOST, "nowhere.invalid"):
        await client.fetch(ask("http://nowhere.invalid/"))
    resolver.offline = True
    with raises(ErrorKind.OFFLINE):
        await client.fetch(ask("http://news.test/"))


async def test_the_next_address_is_tried(clock, publisher):
    async def two_addresses(host, port):
        return [
            Address("127.0.0.2", on_private_network=False),
            Address("127.0.0.1", on_private_network=False),
        ]

    client = HttpClient(clock, two_addresses)
    assert (await client.fetch(Request(publisher.serve("/", "second", host="news.test")))).body == b"second"
    await client.close_idle()


@pytest.mark.parametrize(("hosts", "most"), [(1, 2), (50, REQUESTS_OVERALL)])
async def test_limits_on_requests_at_once(client, publisher, hosts, most):
    release, at_once = threading.Event(), []

    def slow(asked):
        release.wait()
        return Reply()

    publisher.serve("/", slow)
    fetches = asyncio.gather(
        *(client.fetch(ask(publisher.url(host=f"h{n % hosts}.test"))) for n in range(100))
    )
    await eventually(lambda: len(publisher.requests) >= most)
    # A request that needs no turn makes a full round trip, in which any that slipped through would arrive.
    await client.fetch(ask(publisher.url("/other"), polite=False))
    at_once.append(len(publisher.asked("/")))
    release.set()
    await fetches
    assert at_once == [most]


async def test_basic_is_sent_in_the_clear_only_when_asked_for(client, publisher):
    url = publisher.serve("/", behind_basic("ann", "pä:ss", "members"))
    assert (await client.fetch(ask(url, credentials=Credentials("ann", "pä:ss")))).body == b"members"
    assert [asked.headers["Authorization"] is None for asked in publisher.requests] == [True, False]
    assert (await client.fetch(ask(url, credentials=Credentials("ann", "wrong")))).head.status == 401


async def test_digest(client, publisher):
    def hexed(text):
        return md5(text.encode()).hexdigest()

    def route(asked):
        sent = dict(re.findall(r'(\w+)="?([^",]*)', asked.headers["Authorization"] or ""))
        right = (
            f"{hexed('ann:feeds:sesame')}:n1:{sent.get('nc')}:{sent.get('cnonce')}:auth:{hexed('GET:/feed')}"
        )
        if sent.get("response") == hexed(right):
            return Reply("members")
        challenge = 'Digest realm="feeds", nonce="n1", qop="auth"'
        return Reply(status=401, headers={"WWW-Authenticate": challenge, "Set-Cookie": "who=you"})

    response = await client.fetch(
        ask(publisher.serve("/feed", route), credentials=Credentials("ann", "sesame"))
    )
    assert response.body == b"members"
    assert publisher.requests[-1].headers["Cookie"] is None


async def test_a_password_never_follows_a_redirect_to_another_origin(clock, resolver, make_publisher):
    server, trust = tls.contexts("home.test", "other.test")
    publisher, client = make_publisher(tls=server), HttpClient(clock, resolver, trust)
    elsewhere = publisher.serve("/b", behind_basic("ann", "sesame", "leaked"), host="other.test")
    url = publisher.redirect("/a", elsewhere, host="home.test")
    assert (await client.fetch(ask(url, credentials=Credentials("ann", "sesame")))).head.status == 401
    assert publisher.asked("/a")[0].headers["Authorization"]
    assert [asked.headers["Authorization"] for asked in publisher.asked("/b")] == [None]
    await client.close_idle()


@pytest.mark.parametrize(("scheme", "protocol"), [("http", "http"), ("socks5", "socks")])
async def test_the_chosen_proxy(client, publisher, resolver, scheme, protocol):
    async with proxy() as (port, asked):
        client.proxy = f"{scheme}://127.0.0.1:{port}"
        assert (await client.fetch(Request(publisher.serve("/", "far", host="news.test")))).body == b"far"
    assert asked == [(protocol, "news.test")]
    assert ("news.test" in resolver.asked) is (protocol == "http")


async def test_the_system_proxy_and_its_exceptions(client, publisher, monkeypatch):
    publisher.serve("/")
    async with proxy() as (port, asked):
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "direct.test")
        for host in ("news.test", "direct.test", "127.0.0.1"):
            await client.fetch(ask(publisher.url(host=host)))
    assert asked == [("http", "news.test")]


async def test_a_proxy_that_is_down_is_named_and_not_gone_round(client, make_publisher):
    down, publisher = make_publisher(), make_publisher()
    down.close()
    client.proxy = down.url()
    with raises(ErrorKind.PROXY):
        await client.fetch(ask(publisher.url(host="news.test")))
    assert publisher.requests == []
