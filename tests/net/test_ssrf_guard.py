import httpcore
import pytest

from tests.support.errors import raises
from tests.support.proxies import proxy
from towpath.model.errors import ErrorKind
from towpath.net.client import HttpClient
from towpath.net.messages import Request
from towpath.net.ssrf_guard import Address, is_plainly_private, is_private


@pytest.mark.parametrize(
    "ip",
    "127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: "  # noqa: SIM905
    "fe80::1 fc00::1 fec0::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::".split(),
)
def test_private_addresses(ip):
    assert is_private(ip)


@pytest.mark.parametrize(
    "ip", ["93.184.215.14", "2606:2800:21f::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"]
)
def test_public_addresses(ip):
    assert not is_private(ip)


@pytest.mark.parametrize(
    ("host", "private"),
    [("localhost", True), ("a.localhost.", True), ("::1", True), ("127.0.0.1", True), ("example.org", False)],
)
def test_hosts_that_are_private_on_their_face(host, private):
    assert is_plainly_private(host) is private


async def test_a_private_address_needs_permission(client, publisher):
    url = publisher.serve("/", "home")
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await client.fetch(Request(url))
    assert publisher.requests == []
    assert (await client.fetch(Request(url, allow_private=True))).head.on_private_network


async def test_the_system_resolver_knows_loopback_for_private(clock, publisher):
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await HttpClient(clock).fetch(Request(publisher.serve("/", "home")))


async def test_an_open_connection_is_no_way_round(client, publisher):
    url = publisher.serve("/", "home")
    await client.fetch(Request(url, allow_private=True))
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await client.fetch(Request(url))


async def test_a_public_server_cannot_redirect_inwards(client, publisher, resolver):
    resolver.private.add("router.test")
    url = publisher.redirect("/out", publisher.serve("/in", "secret", host="router.test"), host="news.test")
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await client.fetch(Request(url, allow_private=True))
    assert publisher.asked("/in") == []


async def test_a_private_server_can(client, publisher):
    url = publisher.redirect("/a", publisher.serve("/b", "here"))
    assert (await client.fetch(Request(url, allow_private=True))).body == b"here"


@pytest.mark.parametrize("target", ["file:///etc/hostname", "ftp://news.test/", "javascript:1"])
async def test_no_redirect_leads_to_another_scheme(client, publisher, target):
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await client.fetch(Request(publisher.redirect("/", target), allow_private=True))


async def test_the_address_checked_is_the_one_connected_to(clock, publisher):
    answers = [
        [Address("127.0.0.1", on_private_network=False)],
        [Address("127.0.0.1", on_private_network=True)],
    ]

    async def rebinding(host, port):
        return answers.pop(0)

    client, url = HttpClient(clock, rebinding), publisher.serve("/", "hello", host="turncoat.test")
    await client.fetch(Request(url))
    assert len(answers) == 1
    await client.close_idle()
    with raises(ErrorKind.FORBIDDEN_ADDRESS):
        await client.fetch(Request(url))


async def test_a_secret_in_the_clear_goes_to_private_addresses_only(client, publisher):
    with raises(ErrorKind.FORBIDDEN_ADDRESS, "https"):
        await client.fetch(Request(publisher.url(host="relay.test"), allow_private=True, allow_public=False))
    assert publisher.requests == []


async def test_the_guard_holds_behind_a_proxy(client, publisher, resolver):
    resolver.private.add("router.test")
    async with proxy() as (port, asked):
        client.proxy = f"http://127.0.0.1:{port}"
        for host in ("router.test", "127.0.0.1"):
            with raises(ErrorKind.FORBIDDEN_ADDRESS):
                await client.fetch(Request(publisher.url(host=host)))
    assert asked == publisher.requests == []


async def test_a_peer_that_the_guard_did_not_see_is_not_taken_for_private(client, publisher, monkeypatch):
    pool = httpcore.AsyncConnectionPool
    monkeypatch.setattr(httpcore, "AsyncConnectionPool", lambda **_ignored: pool())
    assert not (
        await client.fetch(Request(publisher.serve("/", "home"), allow_private=True))
    ).head.on_private_network


async def test_nothing_is_sent_if_httpcore_stops_taking_the_guard(client, publisher, monkeypatch):
    pool = httpcore.AsyncConnectionPool

    def renamed(*, backend=None, **others):
        return pool(network_backend=backend, **others)

    monkeypatch.setattr(httpcore, "AsyncConnectionPool", renamed)
    with pytest.raises(TypeError, match="network_backend"):
        await client.fetch(Request(publisher.serve("/", "home")))
    assert publisher.requests == []
