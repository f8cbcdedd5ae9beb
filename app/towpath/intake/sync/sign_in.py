"""Finding the Google Reader API under a server's ordinary URL, and signing in to it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

from towpath.formats.google_reader import read_token
from towpath.formats.urls import split_credentials, web_url
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.sync import Session
from towpath.model.translation import _
from towpath.net.client import HttpClient, redirect_target
from towpath.net.messages import Request, Response
from towpath.net.rate_limits import host_of, same_site
from towpath.net.status_errors import bot_wall, raise_for_status

Fields = Iterable[tuple[str, str]]

_FRESHRSS_PATH = "/api/greader.php"
_PROBE_PATH = "/reader/api/0/token"
_DEEPEST_PATH = 4
_PROBE_REDIRECTS = 3


def api_request(url: str, form: Fields | None = None, headers: Mapping[str, str] | None = None) -> Request:
    """Return a request that may carry a secret: it follows no redirect, and is never public plain HTTP."""
    request = Request(
        url,
        allow_private=True,
        allow_public=url.startswith("https://"),
        headers=headers or {},
        follow_redirects=False,
        polite=False,
    )
    if form is None:
        return request
    headers = {**request.headers, "Content-Type": "application/x-www-form-urlencoded"}
    return replace(
        request, method="POST", headers=headers, body=urlencode(list(form), errors="replace").encode()
    )


async def sign_in(http: HttpClient, typed_url: str, user: str, password: str) -> Session:
    """Find the API at or above the URL that the user typed, and sign in."""
    api_url = await _find_api(http, split_credentials(web_url(typed_url))[0])
    return Session(api_url, user, await new_token(http, api_url, user, password))


async def new_token(http: HttpClient, api_url: str, user: str, password: str) -> str:
    form = [("Email", user), ("Passwd", password)]
    response = await http.fetch(api_request(f"{api_url}/accounts/ClientLogin", form))
    # FreshRSS answers 400 to a name that it does not know.
    if response.head.status in (400, 401, 403) and not bot_wall(response):
        raise _wrong_password(api_url)
    raise_for_api_status(response)
    if token := read_token(response.body):
        return token
    raise _no_api(api_url)


def raise_for_api_status(response: Response) -> None:
    if _is_switched_off(response):
        words = _(
            "The API of {host} is switched off. In FreshRSS, tick “Allow API access” under Authentication, "
            "then set an API password under Profile."
        )
        raise TowpathError(ErrorKind.REFUSED, words.format(host=host_of(response.head.url)))
    if _is_redirect(response):
        words = _("The sync server redirects to {host}. If it has moved, connect again with its new address.")
        raise TowpathError(ErrorKind.REFUSED, words.format(host=host_of(redirect_target(response.head))))
    raise_for_status(response)


async def _find_api(http: HttpClient, url: str) -> str:
    """Ask without the password, so that no other program on that host is sent it."""
    answers = []
    for api_url in _candidates(url):
        response = await _probe(http, api_url + _PROBE_PATH)
        if _asks_for_token(response):
            return response.head.url.removesuffix(_PROBE_PATH)
        answers.append(response)
    for response in sorted(answers, key=_is_switched_off, reverse=True):
        if response.head.status == 401:
            words = _(
                "{host} has a password of its own in front of the server. Exempt the API’s address from it."
            )
            raise TowpathError(ErrorKind.REFUSED, words.format(host=host_of(url)))
        if response.head.status >= 500 or _api_has_moved(response) or bot_wall(response):
            raise_for_api_status(response)
    raise _no_api(url)


def _candidates(url: str) -> list[str]:
    """The URL may be that of any page of the server, so each folder above it is tried, nearest first."""
    parts = urlsplit(url)
    names = [name for name in parts.path.partition(_FRESHRSS_PATH)[0].split("/") if name][:_DEEPEST_PATH]
    root = f"{parts.scheme}://{parts.netloc}"
    folders = ["/".join([root, *names[:depth]]) for depth in range(len(names), -1, -1)]
    return [folder + path for folder in folders for path in (_FRESHRSS_PATH, "")]


async def _probe(http: HttpClient, url: str) -> Response:
    response = await http.fetch(api_request(url))
    for _hop in range(_PROBE_REDIRECTS):
        if not (_api_has_moved(response) and same_site(response.head.url, redirect_target(response.head))):
            break
        response = await http.fetch(api_request(redirect_target(response.head)))
    return response


def _asks_for_token(response: Response) -> bool:
    challenge = response.head.headers.get("www-authenticate", "").lower()
    return response.head.status == 401 and not challenge.startswith(("basic", "digest"))


def _is_redirect(response: Response) -> bool:
    return 300 <= response.head.status < 400 and "location" in response.head.headers


def _api_has_moved(response: Response) -> bool:
    """A redirect to anything else is usually to a sign-in page."""
    return _is_redirect(response) and urlsplit(redirect_target(response.head)).path.endswith(_PROBE_PATH)


def _is_switched_off(response: Response) -> bool:
    return response.head.status == 503 and response.body.strip() == b"Service Unavailable!"


def _wrong_password(api_url: str) -> TowpathError:
    if api_url.endswith(_FRESHRSS_PATH):
        words = _("{host} refused that name and password. Use the API password from FreshRSS’s Profile.")
    else:
        # Miniflux gives the same answer to a wrong password as when its API is switched off.
        words = _(
            "{host} refused that name and password. In Miniflux, switch on Google Reader under Settings, "
            "Integrations, and use the name and password set there."
        )
    return TowpathError(ErrorKind.NEEDS_PASSWORD, words.format(host=host_of(api_url)))


def _no_api(url: str) -> TowpathError:
    words = _(
        "No Google Reader API was found at {host}. Give the address at which you open FreshRSS, Miniflux or "
        "a similar server in a browser."
    )
    return TowpathError(ErrorKind.WRONG_FORMAT, words.format(host=host_of(url)))
