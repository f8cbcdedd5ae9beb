"""The window's log: small, rotating, and free of secrets, so that it can go in a public bug report."""

import logging
import re
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from towpath.logic.privacy.url_keys import keys_in
from towpath.profile.paths import Profile

FILE_BYTES = 500_000
OLDER_FILES = 2

# A private feed's secret can be in its URL's user name and password, its path or its query.
_URL = re.compile(r"""\b([a-z][a-z0-9+.-]{1,15}://)([^\s/?#]*)(\S*)""", re.IGNORECASE)
_HOST_NAME = re.compile(r"(?<![\w.-])[\w-]+(?:\.[\w-]+){2,}")
_TRAILING_PUNCTUATION = "\"'”’)]>.,;:"
_SECRETS = (
    re.compile(r"(\?)[^\s=?]+=\S*"),
    re.compile(r"\b((?:Bearer|Basic) )[\w+/=.~-]{8,}"),
    re.compile(
        r"""((?:password|token|secret)["']?(?:=|: (?=b?["'])))(?:b?(["'])(?:\\.|(?!\2).)*\2|\S+)""",
        re.IGNORECASE,
    ),
    re.compile(r"()(?<![\w-])(?=[\w-]*\d)[\w-]{32,}"),  # a token on its own
)


def without_secrets(text: str) -> str:
    """Redact passwords and tokens, and cut each URL down to its scheme and host, less any key in the host."""
    text = _HOST_NAME.sub(_without_keys, _URL.sub(_shortened, text))
    for secret in _SECRETS:
        text = secret.sub(r"\1…", text)
    return text


def _without_keys(host: re.Match[str]) -> str:
    keys = keys_in(host[0])
    return ".".join("…" if label in keys else label for label in host[0].split("."))


def _shortened(url: re.Match[str]) -> str:
    scheme, host, rest = url.groups()
    if "@" in rest:  # the password may contain a slash, in which case `host` is the start of it
        return f"{scheme}…"
    path = rest.rstrip(_TRAILING_PUNCTUATION)
    return scheme + host.rpartition("@")[2] + ("/…" if path else "") + rest[len(path) :]


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(sys.exception(), OSError):  # the window already reports a full disk
            super().handleError(record)


def log_file(profile: Profile) -> Path:
    return profile.data / "logs" / "towpath.log"


def start_logging(profile: Profile) -> None:
    """Log to the profile's file and to standard error, including every uncaught exception."""
    handlers: list[logging.Handler] = []
    if sys.stderr:  # a Windows program with no console has none
        handlers.append(logging.StreamHandler())
        handlers[-1].setLevel(logging.WARNING)
        handlers[-1].setFormatter(SafeFormatter("towpath: %(message)s"))
    file = log_file(profile)
    with suppress(OSError):  # opening the library will report the folder's problem
        file.parent.mkdir(mode=0o700, exist_ok=True)
        handlers.append(_LogFile(file, "a", FILE_BYTES, OLDER_FILES, "utf-8", errors="replace"))
        handlers[-1].setFormatter(SafeFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("towpath").setLevel(logging.INFO)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda it: _log_uncaught(it.exc_type, it.exc_value, it.exc_traceback)


def _log_uncaught(kind: type[BaseException], error: BaseException | None, _at: TracebackType | None) -> None:
    if not issubclass(kind, KeyboardInterrupt | SystemExit):
        logging.getLogger("towpath").error("Nothing caught this error", exc_info=error)
