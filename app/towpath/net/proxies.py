"""Chooses the proxy, if any, that a request goes through."""

import urllib.request

from towpath.net.proxy_urls import checked_proxy
from towpath.net.ssrf_guard import is_plainly_private


def proxy_for(scheme: str, host: str, chosen: str | None) -> str | None:
    """Return the user's proxy, else the system's. Private addresses are reached directly."""
    if is_plainly_private(host):
        return None
    if chosen is None:
        chosen = _system_proxy(scheme)
        if not chosen or urllib.request.proxy_bypass(host):
            return None
    return checked_proxy(chosen)


def _system_proxy(scheme: str) -> str | None:
    system = urllib.request.getproxies()
    proxy = system.get(scheme) or system.get("all")
    # Python 3.11 to 3.14 mislabel the system's SOCKS proxy. On macOS it is given as http://, and on Windows
    # it is copied to the other schemes as socks4://.
    socks = system.get("socks", "").rpartition("://")[2]
    return f"socks5://{socks}" if socks and proxy in (None, f"socks4://{socks}") else proxy
