"""Turns an HTTP error status into an error that the user can read."""

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.messages import Head, Response
from towpath.net.rate_limits import host_of

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
_FIREWALL_HEADERS = (*_CHALLENGE_HEADERS, "x-datadome")
_CHALLENGE_WORDS = (
    b"<title>just a moment",
    b"<title>attention required",
    b"cf-browser-verification",
    b"cf_chl_opt",
    b"captcha-delivery.com",
    b"checking your browser",
    b"verify you are human",
    b"anubis_challenge",
    b"sgcaptcha",
    b"<title>vercel security checkpoint",
)


def _is_challenge(head: Head) -> bool:
    """Whether the headers announce a check for browsers. Some come as a 429, and no wait gets past them."""
    return any(head.headers.get(name, "").lower() in ("challenge", "captcha") for name in _CHALLENGE_HEADERS)


def bot_wall(response: Response) -> TowpathError | None:
    """Detect a bot challenge page. Use it only on what is not a feed, since a story may quote these words."""
    head, opening = response.head, response.body[:65536].lower()
    # A firewall also puts its headers on a real rate limit, so on a 429 their presence proves nothing.
    behind_firewall = head.status != 429 and any(name in head.headers for name in _FIREWALL_HEADERS)
    if _is_challenge(head) or behind_firewall or any(words in opening for words in _CHALLENGE_WORDS):
        return TowpathError(
            ErrorKind.BOT_WALL,
            _("{host} turns feed readers away with a check meant for browsers.").format(
                host=host_of(response.head.url)
            ),
        )
    return None


def raise_for_status(response: Response) -> None:
    status = response.head.status
    if 200 <= status < 300:
        return
    if status not in (401, 404, 410) and (wall := bot_wall(response)):
        raise wall
    match status:
        case 401:
            kind, words = ErrorKind.NEEDS_PASSWORD, _("{host} asks for a name and password (401).")
        case 404:
            kind, words = ErrorKind.NOT_FOUND, _("Nothing was found at this address (404).")
        case 410:
            kind, words = ErrorKind.GONE, _("The publisher has removed this for good (410).")
        case 429:
            kind, words = ErrorKind.RATE_LIMITED, _("{host} is getting too many requests (429).")
        case _ if status >= 500:
            kind, words = ErrorKind.SERVER_ERROR, _("{host} has a fault of its own ({status}).")
        case _:
            kind, words = ErrorKind.REFUSED, _("{host} refused the request ({status}).")
    raise TowpathError(kind, words.format(host=host_of(response.head.url), status=status))
