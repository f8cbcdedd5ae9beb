"""What DNS answers mean. No test here connects to an address outside loopback."""

import socket
import urllib.request

import httpcore
import pytest

from tests.support.errors import raises
from tests.support.proxies import proxy
from towpath.model.errors import ErrorKind
from towpath.net.client import HttpClient
from towpath.net.messages import Request
from towpath.net.proxies import proxy_for
from towpath.net.ssrf_guard import Address, strict_resolver, system_resolver
from towpath.net.transport import CONNECT_SECONDS


@pytest.fixture
def dns(monkeypatch):
    """The addresses that the system's resolver gives for every name."""
    answers, real = [], socket.getaddrinfo

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
        try:
            return real(host, port, flags=socket.AI_NUMERICHOST)
        except socket.gaierror:
            if flags & socket.AI_NUMERICHOST:
                raise
        return [(0, 0, 0, "", (ip, port)) for ip in answers]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


async def test_a_name_behind_a_fake_ip_proxy_is_public_except_to_a_relay(dns):
    dns += ["fc00::5", "198.19.0.5"]
    assert await system_resolver("news.test", 443) == [Address("198.19.0.5", on_private_network=False)]
    assert [each.on_private_network for each in await strict_resolver("news.test", 443)] == [True, True]


@pytest.mark.parametrize(
    "host",
    ["198.18.0.5", "198.18.5", "0xc6.0x12.0.5", "nas", "NAS.local.", "a.lan", "a.home.arpa", "a.localhost"],
)
async def test_literals_and_local_names_stay_private_behind_a_fake_ip_proxy(dns, host):
    dns.append("198.18.0.5")
    assert await system_resolver(host, 80) == [Address("198.18.0.5", on_private_network=True)]


@pytest.mark.parametrize("typed", [True, False])
async def test_a_name_that_the_local_dns_blocks(dns, clock, publisher, typed):
    dns += ["0.0.0.0", "::"]
    with raises(ErrorKind.NO_SUCH_HOST, "ads.test is blocked"):
        await HttpClient(clock).fetch(Request(publisher.url(host="ads.test"), allow_private=typed))
    assert publisher.requests == []


@pytest.mark.parametrize(("silence", "allowed"), [(30, CONNECT_SECONDS), (2, 2)])
async def test_a_host_that_is_switched_off_is_not_given_as_long_as_a_slow_one(
    clock, monkeypatch, silence, allowed
):
    waited = []

    async def switched_off(backend, host, port, **options):
        waited.append(options["timeout"])
        raise httpcore.ConnectTimeout

    monkeypatch.setattr(httpcore.AnyIOBackend, "connect_tcp", switched_off)
    with raises(ErrorKind.TIMED_OUT):
        await HttpClient(clock).fetch(
            Request("http://127.0.0.1/", allow_private=True, silence_seconds=silence)
        )
    assert waited == [allowed]


async def test_ipv4_is_tried_second_however_many_ipv6_addresses_fail(clock, publisher, monkeypatch):
    tried, connect = [], httpcore.AnyIOBackend.connect_tcp

    async def without_ipv6(backend, host, port, **options):
        tried.append(host)
        if host != "127.0.0.1":
            raise httpcore.ConnectError
        return await connect(backend, host, port, **options)

    async def cloudfront(host, port):
        ips = [*(f"2001:db8::{number}" for number in range(8)), "127.0.0.1"]
        return [Address(ip, on_private_network=False) for ip in ips]

    monkeypatch.setattr(httpcore.AnyIOBackend, "connect_tcp", without_ipv6)
    client = HttpClient(clock, cloudfront)
    assert (await client.fetch(Request(publisher.serve("/", "here", host="cdn.test")))).body == b"here"
    assert tried[:2] == ["2001:db8::0", "127.0.0.1"]
    await client.close_idle()


@pytest.mark.parametrize(
    "reported",
    [{"socks": "socks://", "http": "socks4://", "https": "socks4://"}, {"socks": "http://"}],
    ids=["windows", "macos"],
)
async def test_the_systems_socks_proxy(client, publisher, resolver, monkeypatch, reported):
    async with proxy() as (port, asked):
        system = {name: f"{scheme}127.0.0.1:{port}" for name, scheme in reported.items()}
        monkeypatch.setattr(urllib.request, "getproxies", lambda: system)
        assert (await client.fetch(Request(publisher.serve("/", "far", host="news.test")))).body == b"far"
    assert asked == [("socks", "news.test")]
    assert "news.test" not in resolver.asked


def test_the_systems_http_proxy_comes_before_its_socks_proxy(monkeypatch):
    system = {"http": "http://proxy.test:80", "socks": "http://proxy.test:1080"}
    monkeypatch.setattr(urllib.request, "getproxies", lambda: system)
    assert proxy_for("http", "news.test", None) == "http://proxy.test:80"
    assert proxy_for("https", "news.test", None) == "socks5://proxy.test:1080"
