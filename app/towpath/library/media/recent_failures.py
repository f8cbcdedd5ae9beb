"""Remembering for a while what could not be had, so that it is not asked for at every glance."""

from collections.abc import Hashable
from datetime import datetime, timedelta

from towpath.model.clock import Clock, is_pending
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.limits import PICTURE_RETRY

AFTER_LASTING_TROUBLE = timedelta(hours=6)
_MOST = 5000
_PASSING = {
    ErrorKind.OFFLINE,
    ErrorKind.NO_SUCH_HOST,
    ErrorKind.UNREACHABLE,
    ErrorKind.PROXY,
    ErrorKind.BAD_CERTIFICATE,  # as behind a hotel's sign-in page
    ErrorKind.TIMED_OUT,
    ErrorKind.RATE_LIMITED,
    ErrorKind.SERVER_ERROR,
    ErrorKind.TRUNCATED,
    ErrorKind.STORE,
    ErrorKind.NOT_POSSIBLE,
}


def may_pass(error: TowpathError) -> bool:
    return error.kind in _PASSING


class RecentFailures:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._known: dict[Hashable, tuple[datetime, ErrorKind, str]] = {}

    def note(self, key: Hashable, error: TowpathError) -> None:
        if error.kind is ErrorKind.NOT_POSSIBLE:
            return  # pictures were turned off, so nothing was tried
        until = self._clock.now() + (PICTURE_RETRY if may_pass(error) else AFTER_LASTING_TROUBLE)
        self._known.pop(key, None)
        self._known[key] = (until, error.kind, error.message)
        if len(self._known) > _MOST:
            del self._known[next(iter(self._known))]

    def forget(self, key: Hashable) -> None:
        self._known.pop(key, None)

    def recent(self, key: Hashable) -> TowpathError | None:
        known = self._known.get(key)
        if known and is_pending(known[0], self._clock.now(), AFTER_LASTING_TROUBLE):
            return TowpathError(*known[1:])
        return None
