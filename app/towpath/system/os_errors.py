"""Turning a failure to change a file or a registry key into a message for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


@contextmanager
def reporting_os_errors(target: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        words = _("{place} cannot be changed: {cause}.")
        raise TowpathError(
            ErrorKind.FILE, words.format(place=error.filename or target, cause=error.strerror)
        ) from error
