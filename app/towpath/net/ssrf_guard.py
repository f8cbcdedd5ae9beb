"""The SSRF guard: a URL from a public server may not lead to a private address."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

# These carry an IPv4 address in their last 32 bits: mapped, compatible and NAT64.
_IPV4_CARRIERS = (ip_network("::ffff:0:0/96"), ip_network("::/96"), ip_network("64:ff9b::/96"))
_LOCAL_NAT64 = ip_network("64:ff9b:1::/48")
# Proxies such as Clash, Surge and sing-box answer every look-up with an address from this range.
_FAKE_IPS = ip_network("198.18.0.0/15")
_LOCAL_NAME = re.compile(r"[^.]*|.*\.(?:local|localdomain|lan|home|arpa|internal|intranet|corp|fritz\.box)")


@dataclass(frozen=True, slots=True)
class Address:
    ip: str
    on_private_network: bool
    port: int | None = None  # overrides the port that was looked up


Resolver = Callable[[str, int], Awaitable[list[Address]]]


def is_private(ip: str) -> bool:
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if address.is_site_local or address in _LOCAL_NAT64:
            return True
        if any(address in carrier for carrier in _IPV4_CARRIERS):
            address = IPv4Address(address.packed[-4:])
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


def is_plainly_private(host: str) -> bool:
    """Whether `host` is localhost or a private IP literal. Makes no DNS look-up."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        # The system also takes forms such as 0x7f.1 and 2130706433.
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
    except (OSError, UnicodeError):
        return False
    return is_private(str(found[0][4][0]))


async def system_resolver(host: str, port: int) -> list[Address]:
    """The app's resolver. A fake-IP proxy's address counts as public, unless the name itself is local."""
    found = await strict_resolver(host, port)
    fake = [Address(each.ip, on_private_network=False) for each in found if ip_address(each.ip) in _FAKE_IPS]
    # Only these are returned, because such a proxy's IPv6 answers look like any private address.
    return fake if fake and not _is_local_name(host) else found


def _is_local_name(host: str) -> bool:
    name = host.lower().rstrip(".")
    return bool(_LOCAL_NAME.fullmatch(name)) or is_plainly_private(name)


async def strict_resolver(host: str, port: int) -> list[Address]:
    """The relay's resolver. On a server, 198.18.0.0/15 can be a real internal network."""
    with suppress(ValueError):  # an IP literal needs no look-up, and so no thread
        return [Address(host, is_private(host))]
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    ips = dict.fromkeys(str(address[0]) for *_rest, address in found)
    return [Address(ip, is_private(ip)) for ip in ips]


def is_blocked(host: str, found: list[Address]) -> bool:
    """Whether a name resolves to 0.0.0.0 or ::, which is how a Pi-hole or a hosts file blocks it."""
    unspecified = bool(found) and all(ip_address(each.ip).is_unspecified for each in found)
    return unspecified and not is_plainly_private(host)


def blocked(host: str) -> TowpathError:
    return TowpathError(
        ErrorKind.NO_SUCH_HOST,
        _("{host} is blocked by this network’s DNS or by the hosts file.").format(host=host),
    )


def forbidden(host: str) -> TowpathError:
    return TowpathError(
        ErrorKind.FORBIDDEN_ADDRESS,
        _("{host} is a private address, and a public server may not lead there.").format(host=host),
    )


def not_private(host: str) -> TowpathError:
    return TowpathError(
        ErrorKind.FORBIDDEN_ADDRESS,
        _("{host} is on the open internet, so it needs an https address.").format(host=host),
    )
