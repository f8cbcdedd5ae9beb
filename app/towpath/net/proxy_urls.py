"""Checks a proxy's URL, and moves its password in and out of it."""

import re
from urllib.parse import quote, unquote, urlsplit

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.translation import _

_HOST = re.compile(r"[\w.:-]+")


def checked_proxy(proxy: str) -> str:
    """Validate `proxy` and return it as a full URL. A bare host:port is an HTTP proxy."""
    proxy = proxy.strip() if "://" in proxy else f"http://{proxy.strip()}"
    try:
        parts = urlsplit(proxy)
        # Desktops write socks:// for SOCKS 5.
        scheme = "socks5" if parts.scheme == "socks" else parts.scheme
        if (
            scheme in ("http", "https", "socks5", "socks5h")
            and _HOST.fullmatch(parts.hostname or "")
            and parts.port != 0
        ):
            return f"{scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise TowpathError(
        ErrorKind.PROXY, _("A proxy address looks like http://host:8080 or socks5://host:1080.")
    )


def without_credentials(proxy: str) -> tuple[str, Credentials | None]:
    parts = urlsplit(proxy)
    credentials = Credentials(unquote(parts.username or ""), unquote(parts.password or ""))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", credentials if "@" in parts.netloc else None


def with_credentials(proxy: str, credentials: Credentials) -> str:
    name, password = (quote(part, safe="") for part in (credentials.name, credentials.password))
    return proxy.replace("://", f"://{name}:{password}@", 1)
