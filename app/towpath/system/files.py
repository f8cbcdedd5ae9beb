"""Failures with the desktop's files, as sentences."""

from collections.abc import Iterator
from contextlib import contextmanager
from gettext import gettext as _

from towpath.model.trouble import TowpathError, Trouble


@contextmanager
def changing(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        words = _("{place} cannot be changed: {cause}.")
        raise TowpathError(
            Trouble.FILE, words.format(place=error.filename or place, cause=error.strerror)
        ) from error
