"""Failures with the desktop's files, as sentences."""

from collections.abc import Iterator
from contextlib import contextmanager
from gettext import gettext as _

from towpath.model.errors import ErrorKind, TowpathError


@contextmanager
def changing(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        words = _("{place} cannot be changed: {cause}.")
        raise TowpathError(
            ErrorKind.FILE, words.format(place=error.filename or place, cause=error.strerror)
        ) from error
