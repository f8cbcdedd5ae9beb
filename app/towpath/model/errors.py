"""What can go wrong, as one exception that carries its kind and a sentence for the user."""

from enum import StrEnum


class ErrorKind(StrEnum):
    # Reaching the server
    BAD_URL = "bad-address"
    FORBIDDEN_ADDRESS = "forbidden-address"
    OFFLINE = "offline"
    NO_SUCH_HOST = "no-such-host"
    UNREACHABLE = "unreachable"
    PROXY = "proxy"
    BAD_CERTIFICATE = "bad-certificate"
    TIMED_OUT = "timed-out"
    # Its response
    REDIRECT_LOOP = "redirect-loop"
    NEEDS_PASSWORD = "needs-password"
    REFUSED = "refused"
    BOT_WALL = "bot-wall"
    NOT_FOUND = "not-found"
    GONE = "gone"
    RATE_LIMITED = "rate-limited"
    SERVER_ERROR = "server-error"
    # The document
    EMPTY = "empty"
    TRUNCATED = "truncated"
    TOO_LARGE = "too-large"
    WEB_PAGE = "web-page"
    WRONG_FORMAT = "wrong-format"
    FEED_LIST = "feed-list"  # OPML, where a feed was expected
    FIREHOSE = "firehose"  # an endless stream, where a document was expected
    MALFORMED = "malformed"
    # This computer
    FILE = "file"
    STORE = "store"
    UNWRITABLE = "unwritable"  # the profile's disk is full or read-only
    DAMAGED = "damaged"  # the library
    NOT_POSSIBLE = "not-possible"  # what the user asked for
    INTERNAL = "internal"


class TowpathError(Exception):
    """An expected failure. `str(error)` is plain text that names the cause and holds no secret."""

    def __init__(self, kind: ErrorKind, message: str) -> None:
        # Both go to Exception so that the error survives the trip back from a worker process.
        super().__init__(kind, message)
        self.kind = kind
        self.message = message

    def __str__(self) -> str:
        return self.message


class MaybeOffline(TowpathError):
    """A failure that being offline would explain. `if_online` is the error if the computer proves online."""

    def __init__(self, message: str, if_online: TowpathError) -> None:
        super().__init__(ErrorKind.OFFLINE, message)
        self.if_online = if_online


class HttpsFailed(TowpathError):
    """An address typed without a scheme did not work over https. The user may choose to try `http_url`."""

    def __init__(self, cause: TowpathError, http_url: str) -> None:
        super().__init__(cause.kind, cause.message)
        self.http_url = http_url
