import gzip
import socket
import zlib

import pytest

from tests.support.errors import raises
from tests.support.feeds import item, rss
from tests.support.libraries import follow, titles
from tests.support.publisher import Reply
from towpath.model import limits
from towpath.model.errors import ErrorKind
from towpath.net.messages import Request
from towpath.net.status_errors import raise_for_status

BODY = bytes(range(256)) * 9


def ask(url):
    return Request(url, allow_private=True)


@pytest.mark.parametrize(
    ("encoding", "packed"),
    [
        ("deflate", zlib.compress(BODY)),
        ("deflate", zlib.compress(BODY, wbits=-15)),
        ("deflate", gzip.compress(BODY)),
        ("gzip", gzip.compress(BODY)[:-8]),
    ],
    ids=["deflate", "raw deflate", "gzip called deflate", "gzip without its trailer"],
)
async def test_odd_compression(client, publisher, encoding, packed):
    url = publisher.serve("/", packed, headers={"Content-Encoding": encoding})
    assert (await client.fetch(ask(url))).body == BODY


async def test_a_feed_in_a_gzip_file(library, publisher):
    packed, headers = gzip.compress(rss(item("A"))), {"Content-Type": "application/gzip"}
    await follow(library, publisher.serve("/feed.xml.gz", packed, headers=headers))
    assert await titles(library) == ["A"]
    with raises(ErrorKind.TRUNCATED):
        await library.discovery.find(publisher.serve("/cut.xml.gz", packed[:-20]))
    with raises(ErrorKind.TOO_LARGE):
        bomb = gzip.compress(bytes(limits.DOCUMENT_BYTES + 1), 1)
        await library.discovery.find(publisher.serve("/bomb.xml.gz", bomb))


async def test_the_first_of_two_locations_is_followed(client, publisher):
    publisher.serve("/a,b", "here")
    url = publisher.serve("/", status=302, headers={"Location": "/a,b", "location": "/c"})
    assert (await client.fetch(ask(url))).body == b"here"


async def test_an_emoji_domain(library, publisher):
    await follow(library, publisher.serve("/", rss(item("A")), host="i❤.test"))
    assert await titles(library) == ["A"]
    assert publisher.requests[0].headers["Host"] == f"xn--i-7iq.test:{publisher.port}"


@pytest.mark.parametrize(
    "headers", [{"Cache Control": "none"}, {"Transfer-Encoding": "chunked", "transfer-encoding": "chunked"}]
)
async def test_invalid_headers_are_named(client, publisher, headers):
    with raises(ErrorKind.UNREACHABLE, "not valid HTTP"):
        await client.fetch(ask(publisher.serve("/", headers=headers)))


async def test_hanging_up_is_not_called_invalid_headers(client, publisher):
    def crash(asked):
        raise RuntimeError

    with raises(ErrorKind.UNREACHABLE, "hung up"):
        await client.fetch(ask(publisher.serve("/", crash)))


async def test_a_long_chain_of_redirects_is_not_called_a_loop(client, publisher):
    url = publisher.serve("/", lambda asked: Reply(status=302, headers={"Location": f"/?{asked.path[2:]}x"}))
    with raises(ErrorKind.REDIRECT_LOOP, "too many times"):
        await client.fetch(ask(url))


WALL = "<!doctype html><title>Vercel Security Checkpoint</title>"


@pytest.mark.parametrize(("body", "headers"), [("", {"x-vercel-mitigated": "challenge"}), (WALL, {})])
async def test_a_bot_wall_that_answers_429_does_not_pause_its_host(client, publisher, body, headers):
    url = publisher.serve("/", body, status=429, headers=headers)
    for _attempt in range(2):
        with raises(ErrorKind.BOT_WALL):
            raise_for_status(await client.fetch(ask(url)))


@pytest.mark.parametrize(
    ("body", "headers"), [(WALL, {"Retry-After": "60"}), ("Not gzip", {"Content-Encoding": "gzip"})]
)
async def test_a_429_that_names_a_wait_or_has_a_broken_body_pauses_its_host(client, publisher, body, headers):
    url = publisher.serve("/", body, status=429, headers=headers)
    assert (await client.fetch(ask(url))).head.status == 429
    with raises(ErrorKind.RATE_LIMITED, "pause"):
        await client.fetch(ask(url))


async def test_a_rate_limit_behind_a_firewall_is_not_a_bot_wall(client, publisher):
    url = publisher.serve("/", status=429, headers={"x-datadome": "protected"})
    with raises(ErrorKind.RATE_LIMITED):
        raise_for_status(await client.fetch(ask(url)))


async def test_dead_name_servers_are_named_once_the_computer_proves_online(open_library, resolver, publisher):
    async def dns(host, port):
        if host in dead:
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return await resolver(host, port)

    dead, library = set(), await open_library(resolver=dns)
    await follow(library, publisher.serve("/", rss(), host="well.test"))
    feed = await follow(library, publisher.url("/", host="lapsed.test"))
    dead.add("lapsed.test")
    [(_feed, error)] = (await library.poller.refresh(feed_ids=[feed.id])).failed
    assert str(error) == f"The name servers for lapsed.test:{publisher.port} do not answer."
