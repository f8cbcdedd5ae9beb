"""The relay's address and token, in a file that only the user can read."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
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
        return Paired(**json.loads(_file(profile).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def save(profile: Profile, paired: Paired) -> None:
    handle, name = tempfile.mkstemp(dir=profile.data)  # readable by its owner alone
    with os.fdopen(handle, "w", encoding="utf-8") as file:
        json.dump(asdict(paired), file)
        file.flush()
        os.fsync(handle)
    Path(name).replace(_file(profile))


def forget(profile: Profile) -> None:
    _file(profile).unlink(missing_ok=True)
