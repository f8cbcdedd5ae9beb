"""The HTTP client's requests and responses."""

from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field

from towpath.model import limits
from towpath.model.feeds import Credentials


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    # True for a URL that the user gave or a private server named. A redirect from a public server clears it.
    allow_private: bool = False
    allow_public: bool = True  # false for a secret sent in the clear; no proxy is used then
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)  # sent again after any redirect but 303
    credentials: Credentials | None = None
    # Pairs of a URL and a Set-Cookie header from it. Each redirect adds its own, for the next hops only.
    cookies: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    follow_redirects: bool = True
    max_bytes: int = limits.DOCUMENT_BYTES
    seconds: float | None = limits.RESPONSE_SECONDS
    silence_seconds: float = limits.SILENCE_SECONDS
    # False for requests to a relay or a hub, which skip the per-host limit and ignore pauses.
    polite: bool = True
    stop_when: Callable[[bytearray], bool] | None = None  # `fetch` stops once the body so far passes this


@dataclass(frozen=True, slots=True)
class Head:
    status: int
    url: str  # after redirects
    # Lower-case names, repeats joined by commas. Latin-1, so that a validator goes back byte for byte.
    headers: Mapping[str, str]
    on_private_network: bool  # the answer came from a private address
    moved_to: str | None = None  # where the leading permanent redirects ended
    set_cookies: tuple[str, ...] = field(default=(), repr=False)  # apart, because they can contain commas

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")

    @property
    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308) and "location" in self.headers


@dataclass(frozen=True, slots=True)
class Response:
    head: Head
    body: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Stream:
    head: Head
    chunks: AsyncIterator[bytes]  # decompressed
