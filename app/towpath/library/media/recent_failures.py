"""A cache of failed requests, so that they are not repeated at every repaint."""

from collections.abc import Hashable
from datetime import datetime, timedelta

from towpath.model.clock import Clock, is_pending
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import IMAGE_RETRY

PERMANENT_ERROR_RETRY = timedelta(hours=6)
_MOST_ENTRIES = 5000
_TEMPORARY = {
    ErrorKind.OFFLINE,
    ErrorKind.NO_SUCH_HOST,
    ErrorKind.UNREACHABLE,
    ErrorKind.PROXY,
    ErrorKind.BAD_CERTIFICATE,  # captive portals cause this
    ErrorKind.TIMED_OUT,
    ErrorKind.RATE_LIMITED,
    ErrorKind.SERVER_ERROR,
    ErrorKind.TRUNCATED,
    ErrorKind.STORE,
    ErrorKind.NOT_POSSIBLE,
}


def is_temporary(error: TowpathError) -> bool:
    return error.kind in _TEMPORARY


class RecentFailures:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._failures: dict[Hashable, tuple[datetime, ErrorKind, str]] = {}

    def record(self, key: Hashable, error: TowpathError) -> None:
        if error.kind is ErrorKind.NOT_POSSIBLE:
            return  # images were turned off, so nothing was tried
        until = self._clock.now() + (IMAGE_RETRY if is_temporary(error) else PERMANENT_ERROR_RETRY)
        self._failures.pop(key, None)
        self._failures[key] = (until, error.kind, error.message)
        if len(self._failures) > _MOST_ENTRIES:
            del self._failures[next(iter(self._failures))]

    def forget(self, key: Hashable) -> None:
        self._failures.pop(key, None)

    def recent(self, key: Hashable) -> TowpathError | None:
        failure = self._failures.get(key)
        if failure and is_pending(failure[0], self._clock.now(), PERMANENT_ERROR_RETRY):
            return TowpathError(*failure[1:])
        return None
