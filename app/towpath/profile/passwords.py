"""Passwords. They live in the system's keyring, or in memory where there is none; never in the profile."""

import asyncio
import json
import logging
import secrets

from towpath.model.feeds import Credentials
from towpath.net.rate_limits import origin_of, same_site

log = logging.getLogger(__name__)

SERVICE = "Towpath"


class Passwords:
    def __init__(self) -> None:
        self._entries: dict[str, str] = {}

    async def keep(self, url: str, credentials: Credentials) -> tuple[str, bool]:
        """Return the entry's name, and whether the keyring took it. If not, it lasts until exit."""
        login = secrets.token_hex(8)
        self._entries[login] = json.dumps([origin_of(url), credentials.name, credentials.password])
        stored, _result = await _ask_keyring("set_password", login, self._entries[login])
        return login, stored

    async def credentials(self, login: str | None, url: str) -> Credentials | None:
        """Return the credentials only if `url` has the origin that they were given for."""
        if login is None:
            return None
        if login not in self._entries:
            _worked, entry = await _ask_keyring("get_password", login)
            if entry is None:
                return None
            self._entries[login] = entry
        origin, name, password = json.loads(self._entries[login])
        return Credentials(name, password) if same_site(origin, url) else None

    async def forget(self, login: str | None) -> None:
        if login is not None:
            self._entries.pop(login, None)
            await _ask_keyring("delete_password", login)


async def _ask_keyring(function: str, *arguments: str) -> tuple[bool, str | None]:
    def ask() -> tuple[bool, str | None]:
        import keyring  # slow to import, and most people have no feed with a password

        try:
            return True, getattr(keyring, function)(SERVICE, *arguments)
        except Exception as error:  # each backend has errors of its own
            log.info("The keyring is not available (%s)", type(error).__name__)
            return False, None

    return await asyncio.to_thread(ask)
