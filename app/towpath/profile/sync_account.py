"""The sync account and its token, in a file that only the user can read. The password is not in it."""

import json
from dataclasses import dataclass, field

from towpath.profile import private_files
from towpath.profile.paths import Profile


@dataclass(frozen=True, slots=True)
class Account:
    id: str  # random; the library stores it too, to show whose pairs it holds
    url: str  # of the API
    user: str
    token: str = field(repr=False)
    login: str  # the name of the password's entry in the keyring


def load(profile: Profile) -> Account | None:
    try:
        stored = json.loads(profile.sync_account.read_bytes())
        return Account(
            id=stored["id"],
            url=stored["url"],
            user=stored["user"],
            token=stored["token"],
            login=stored["login"],
        )
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return None


def save(profile: Profile, account: Account) -> None:
    stored = {
        "id": account.id,
        "url": account.url,
        "user": account.user,
        "token": account.token,
        "login": account.login,
    }
    private_files.write_json(profile.sync_account, stored)


def forget(profile: Profile) -> None:
    private_files.delete(profile.sync_account)
