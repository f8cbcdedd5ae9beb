"""The link that a relay's operator gives to a user: URL/pair#TOKEN."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

PAIR_PATH = "/pair"

_TOKEN = re.compile(r"[A-Za-z0-9_-]{32,128}")


@dataclass(frozen=True, slots=True)
class Pairing:
    url: str  # with no trailing slash
    token: str = field(repr=False)


def relay_url(text: str) -> str:
    """Normalise `text` to a base URL that a path can be appended to. Raises ValueError."""
    parts = urlsplit(text)
    plain = text.isprintable() and not set(text) & set(" ?#@\\")
    if not (plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("malformed relay address")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"


def make_link(pairing: Pairing) -> str:
    # Browsers never send a fragment, so a link that is opened by mistake leaves no token in any log.
    return f"{pairing.url}{PAIR_PATH}#{pairing.token}"


def parse_link(link: str) -> Pairing:
    """Raises ValueError. Mail and chat programs wrap a link, and put it in quotes or brackets."""
    url, found, token = "".join(link.split()).strip("<>\"'`“”‘’().,").partition(f"{PAIR_PATH}#")
    if not (found and _TOKEN.fullmatch(token)):
        raise ValueError("malformed pairing link")
    return Pairing(relay_url(url), token)
