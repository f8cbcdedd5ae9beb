"""The relay's URL and token, in a file that only the user can read."""

import hmac
import json
import os
import platform
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import machineid

from towpath.profile import private_files
from towpath.profile.paths import Profile


@dataclass(frozen=True, slots=True)
class Paired:
    url: str
    token: str = field(repr=False)
    on_private_network: bool = False
    share_copies: bool = False  # stored here because the user's consent is for this relay alone
    device: str = field(default="", repr=False, compare=False)  # not stored: see `device_id`


def device_id(profile: Profile, token: str) -> str:
    """Return an id for this profile on this computer, which reveals neither.

    It is derived and not stored, so that pairing again gives the same id, and a copied profile another.
    """
    location = os.fsencode(f"{_machine_id()}\n{profile.data.resolve()}")
    return hmac.new(location, token.encode(), "sha256").hexdigest()


@cache
def _machine_id() -> str:
    try:
        return machineid.id()
    except machineid.MachineIdNotFound:
        return platform.node()


def _file(profile: Profile) -> Path:
    return profile.data / "relay.json"


def load(profile: Profile) -> Paired | None:
    try:
        stored = json.loads(_file(profile).read_bytes())
        return Paired(
            url=stored["url"],
            token=stored["token"],
            on_private_network=stored.get("private", False),
            share_copies=stored.get("share_copies", False),
            device=device_id(profile, stored["token"]),
        )
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return None


def save(profile: Profile, paired: Paired) -> None:
    stored = {
        "url": paired.url,
        "token": paired.token,
        "private": paired.on_private_network,
        "share_copies": paired.share_copies,
    }
    private_files.write_json(_file(profile), stored)


def forget(profile: Profile) -> None:
    private_files.delete(_file(profile))
