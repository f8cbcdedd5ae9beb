"""Turning SQLite's and the system's errors into messages for the user."""

import errno
import sqlite3
import zlib

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.profile.paths import Profile

FAILURES = (sqlite3.DatabaseError, OSError, zlib.error)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DENIED = (errno.EACCES, errno.EPERM, errno.EROFS)


def code_of(error: BaseException) -> int:
    """SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_damage(error: BaseException) -> bool:
    return (
        code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        or isinstance(error, zlib.error)
        or str(error).startswith("Could not decode to UTF-8")
    )


def cause_of(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error)


def explain(error: Exception, profile: Profile, *, writing: bool) -> TowpathError:
    if is_damage(error):
        return damaged()
    if writing and (words := _why_unwritable(error)):
        return TowpathError(ErrorKind.UNWRITABLE, words.format(folder=profile.data))
    if code_of(error) == sqlite3.SQLITE_BUSY:
        return TowpathError(ErrorKind.STORE, _("Another program has kept the library busy for too long."))
    words = _("The library at {path} cannot be used: {cause}.")
    return TowpathError(ErrorKind.STORE, words.format(path=profile.database, cause=cause_of(error)))


def damaged() -> TowpathError:
    return TowpathError(ErrorKind.DAMAGED, _("The library is damaged, so nothing more is saved to it."))


def _why_unwritable(error: Exception) -> str | None:
    code, number = code_of(error), getattr(error, "errno", None)
    # SQLite has only IOERR for a quota, a limit on file size, or no room for its shared memory.
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or number in _NO_ROOM:
        return _("Nothing can be saved in {folder}, because its disk is full or refuses more.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM) or number in _DENIED:
        return _("Nothing can be saved in {folder}, because it is read-only.")
    return None
