"""The relay's address and token, in a file that only the user can read."""

import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from towpath.store.profile import Profile


@dataclass(frozen=True, slots=True)
class Paired:
    url: str
    token: str = field(repr=False)
    private: bool = False  # the relay is on a private address
    share_copies: bool = False  # agreed for this relay alone, so it goes with the pairing


def _file(profile: Profile) -> Path:
    return profile.data / "relay.json"


def load(profile: Profile) -> Paired | None:
    try:
        stored = json.loads(_file(profile).read_bytes())
        return Paired(
            url=stored["url"],
            token=stored["token"],
            private=stored.get("private", False),
            share_copies=stored.get("share_copies", False),
        )
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def save(profile: Profile, paired: Paired) -> None:
    stored = {
        "url": paired.url,
        "token": paired.token,
        "private": paired.private,
        "share_copies": paired.share_copies,
    }
    handle, name = tempfile.mkstemp(dir=profile.data)  # readable by its owner alone
    with os.fdopen(handle, "w", encoding="utf-8") as file:
        json.dump(stored, file)
        file.flush()
        os.fsync(handle)
    Path(name).replace(_file(profile))


def forget(profile: Profile) -> None:
    _file(profile).unlink(missing_ok=True)
