"""Preferences and the window's saved state. Both are cached in memory, so painting never waits for them."""

from dataclasses import asdict, fields, replace
from typing import Any

from towpath.intake.services import Services
from towpath.model.preferences import Preferences, ShareService
from towpath.model.status import Change
from towpath.net.proxy_urls import checked_proxy, with_credentials, without_credentials
from towpath.store.db import settings

_PREFERENCE = "preference."
_WINDOW_STATE = "window."


class Settings:
    def __init__(self, services: Services) -> None:
        self.preferences = Preferences()
        self.proxy_password_kept = True  # False if there was no keyring, so it lasts only until exit
        self._services = services
        self._window_state: dict[str, Any] = {}
        self._proxy_login: str | None = None

    async def load(self) -> None:
        stored = await self._services.db.read(settings.starting_with, _PREFERENCE)
        self._window_state = await self._services.db.read(settings.starting_with, _WINDOW_STATE)
        known = {field.name: stored[field.name] for field in fields(Preferences) if field.name in stored}
        known["share_services"] = tuple(ShareService(**each) for each in known.get("share_services", ()))
        self._proxy_login = stored.get("proxy_login")
        await self._apply(Preferences(**known))
        self._services.changes.announce_here(Change.PREFERENCES)

    async def change(self, **changed: Any) -> None:
        """Set some fields of Preferences. They apply at once."""
        login = {}
        if "proxy" in changed:
            changed["proxy"] = await self._without_password(changed["proxy"])
            login["proxy_login"] = self._proxy_login
        await self._apply(replace(self.preferences, **changed))
        values = {name: value for name, value in asdict(self.preferences).items() if name in changed}
        await self._services.db.write_durably(settings.put_all, _PREFERENCE, values | login)
        self._services.changes.announce(Change.PREFERENCES)

    def remembered(self, name: str, default: Any = None) -> Any:
        return self._window_state.get(name, default)

    async def remember(self, name: str, value: object) -> None:
        """Store part of the window's state: any value that JSON can hold, or None to delete it."""
        if value is None:
            self._window_state.pop(name, None)
        else:
            self._window_state[name] = value
        await self._services.db.write(settings.put, _WINDOW_STATE + name, value)

    async def _without_password(self, typed: str | None) -> str | None:
        """Return the proxy's URL without its password, which is moved to the keyring."""
        passwords = self._services.passwords
        proxy, credentials = without_credentials(checked_proxy(typed)) if typed else (None, None)
        if credentials or proxy != self.preferences.proxy:
            await passwords.forget(self._proxy_login)
            self._proxy_login, self.proxy_password_kept = (
                await passwords.keep(proxy, credentials) if proxy and credentials else (None, True)
            )
        return proxy

    async def _apply(self, preferences: Preferences) -> None:
        self.preferences = preferences
        proxy = preferences.proxy
        if proxy and self._proxy_login:
            credentials = await self._services.passwords.credentials(self._proxy_login, proxy)
            proxy = with_credentials(proxy, credentials) if credentials else proxy
        self._services.use_proxy(proxy)
