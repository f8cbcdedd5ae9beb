"""Validates and resolves URLs, both those that users paste and those in documents."""

import re
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import unquote, urljoin, urlsplit

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials
from towpath.model.translation import _

_LONGEST = 8192
_QUOTE_PAIRS = {"<": ">", '"': '"', "'": "'", "“": "”", "‘": "’", "«": "»", "„": "“", "`": "`"}
_PADDING = " \t\r\n\xa0\u3000\u200b\u200e\u200f\ufeff"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FEED_SCHEME = re.compile(r"(feeds?):(?://)?(?=https?://)|(feeds?)://", re.IGNORECASE)
_PARTS = re.compile(r"(https?://)([^/?#]*@)?([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[^\s:\[\]<>\"'\\^`{|}%,;]+)(?::([0-9]{0,5}))?")
# "mailto:ann@example.org" would otherwise be read as name:password@host.
_OTHER_SCHEME = re.compile(r"[a-z][\w+.-]*://|(?:mailto|javascript|data|file|feeds?|acct|xmpp):", re.I)
_PASSWORD_AS_PORT = re.compile(r"[^.:/]+:\d*[#?][^/=]*@")
_LEADING_HOST = re.compile(r"([\w-]++(?:\.[\w-]++)++)(?::[0-9]+)?(?:[/?#]|\Z)")
_UNMISTAKABLE_HOST = re.compile(
    r"www\..+\.\w+|.+\.(?:com|org|net|edu|gov|io|(?:co|com|org|ac|gov)\.\w\w)", re.I
)
_FILE_ENDINGS = {"xml", "opml", "rss", "atom", "json", "rdf", "html", "htm", "php", "txt"}


def web_url(text: str) -> str:
    """Return the http(s) URL that the user's text means, changed as little as possible."""
    url = text.strip(_PADDING)
    if len(url) > _LONGEST:
        raise TowpathError(ErrorKind.BAD_URL, _("That is too long to be a web address."))
    while len(url) > 1 and _QUOTE_PAIRS.get(url[0]) == url[-1]:
        url = url[1:-1].strip(_PADDING)
    if not url:
        raise TowpathError(ErrorKind.BAD_URL, _("The address is empty."))
    parts = None if _UNPRINTABLE.search(url) else _PARTS.fullmatch(_with_scheme(url))
    if parts is None or not _is_host(parts[3].lower()):
        raise TowpathError(
            ErrorKind.BAD_URL, _("“{text}” is not a web address.").format(text=for_display(url))
        )
    if not parts[2] and _PASSWORD_AS_PORT.match(parts[3] + parts[4]):
        raise TowpathError(
            ErrorKind.BAD_URL, _("In an address, a password’s # is written %23 and its ? as %3F.")
        )
    return parts[1].lower() + (parts[2] or "") + parts[3].lower() + parts[4]


def split_credentials(url: str) -> tuple[str, Credentials | None]:
    """Return the URL without its `name:password@`, and the credentials from that part."""
    parts = _PARTS.fullmatch(url)
    if parts is None or parts[2] is None:
        return url, None
    name, _colon, password = parts[2][:-1].partition(":")
    credentials = Credentials(unquote(name), unquote(password)) if name or password else None
    return parts[1] + parts[3] + parts[4], credentials


def for_display(text: str) -> str:
    """Make a possibly mistyped URL safe to show: short, printable, and with no password."""
    before, at, after = text.rpartition("@")
    if at and ":" in before:
        scheme = re.match(r"[A-Za-z:]{1,12}://", before)
        text = (scheme[0] if scheme else "") + after
    text = _UNPRINTABLE.sub(" ", text[:200])
    return text if len(text) <= 100 else text[:99] + "…"


def absolute(base: str, *references: str | None) -> str | None:
    """Return the first of the references that resolves against `base` to a valid http(s) URL."""
    for written in filter(None, references):
        reference = _UNPRINTABLE.sub("", written).strip()
        if not reference or len(reference) > _LONGEST:
            continue
        try:
            parts = _PARTS.fullmatch(reference) or _PARTS.fullmatch(urljoin(base, reference))
        except ValueError:
            continue
        if parts and parts.end() <= _LONGEST and _is_host(parts[3].lower()):
            return parts[1].lower() + parts.string[parts.end(1) :]
    return None


def link_url(base: str, *references: str | None) -> str | None:
    """Like `absolute`, but take "www.example.org/page" for a URL whose scheme was left out, not a path."""
    for reference in filter(None, references):
        if url := absolute(base, _completed(reference.strip(), base)):
            return url
    return None


def _completed(reference: str, base: str) -> str:
    host = _LEADING_HOST.match(reference)
    if host and host[1].lower().removeprefix("www.") == site_name(base):
        return f"//{reference}"
    return f"https://{reference}" if host and _UNMISTAKABLE_HOST.fullmatch(host[1]) else reference


def site_name(url: str) -> str:
    """The host in lower case, without "www."."""
    parts = _PARTS.fullmatch(url)
    host = parts and _HOST_AND_PORT.fullmatch(parts[3].lower())
    return host[1].removeprefix("www.") if host else ""


def _with_scheme(url: str) -> str:
    if feed := _FEED_SCHEME.match(url):
        scheme = {"feed": "http://", "feeds": "https://"}.get((feed[2] or "").lower(), "")
        return scheme + url[feed.end() :]
    if _OTHER_SCHEME.match(url):
        return url
    bare = url.removeprefix("//")
    try:
        parts = urlsplit("//" + bare)
    except ValueError:
        return url
    host = parts.hostname or ""
    if parts.username is not None and parts.password is None:
        return url  # an e-mail address
    try:
        on_private_network = ip_address(host).is_private
    except ValueError:
        name, _dot, ending = host.rstrip(".").rpartition(".")
        on_private_network = host == "localhost" or ending == "local"
        if not on_private_network and (not name.strip(".") or ending in _FILE_ENDINGS or ending.isdigit()):
            return url
    # A server on a private network seldom has a certificate.
    return ("http://" if on_private_network else "https://") + bare


@lru_cache(maxsize=256)
def _is_host(host_and_port: str) -> bool:
    found = _HOST_AND_PORT.fullmatch(host_and_port)
    if found is None or found[1].startswith(".") or ".." in found[1] or int(found[2] or 0) > 65535:
        return False
    try:
        urlsplit("//" + host_and_port)  # rejects bad IPv6 literals and Unicode look-alikes of "/"
    except ValueError:
        return False
    return True
