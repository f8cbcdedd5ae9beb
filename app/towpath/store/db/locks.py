"""The file locks by which processes know who has a profile's database open."""

import secrets
import time

from filelock import BaseFileLock, FileLock

from towpath.profile.locks import is_held
from towpath.profile.paths import Profile

PATIENCE_SECONDS = 3.0  # long enough for a command that is about to end anyway
RETRY_SECONDS = 0.1
_IN_USE_SUFFIX = ".seat"  # released versions look for this suffix too


def open_lock(profile: Profile) -> BaseFileLock:
    """The lock to hold while opening, migrating or replacing the database, and for the calls below."""
    profile.create()
    return FileLock(profile.run / "opening.lock")


def mark_in_use(profile: Profile) -> BaseFileLock:
    """Take a lock of this process's own, to be held for as long as it has the database open."""
    lock = FileLock(profile.run / f"{secrets.token_hex(8)}{_IN_USE_SUFFIX}", thread_local=False)
    lock.acquire()
    return lock


def in_use(profile: Profile) -> bool:
    for file in profile.run.glob(f"*{_IN_USE_SUFFIX}"):
        if is_held(file):
            return True
        file.unlink(missing_ok=True)
    return False


def wait_until_unused(profile: Profile) -> bool:
    """Wait briefly for other processes to close the database. Returns whether they did."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while in_use(profile):
        if time.monotonic() > deadline:
            return False
        time.sleep(RETRY_SECONDS)
    return True
