"""Preferences, and what the window remembers. Both are read from memory, so painting never waits."""

from dataclasses import asdict, fields, replace
from typing import Any

from towpath.intake.services import Services
from towpath.model.preferences import Preferences, ShareService
from towpath.model.status import Change
from towpath.net.proxies import checked_proxy
from towpath.store import settings

_PREFERENCE = "preference."
_MEMORY = "window."


class Settings:
    def __init__(self, services: Services) -> None:
        self.preferences = Preferences()
        self._services = services
        self._memory: dict[str, Any] = {}

    async def load(self) -> None:
        stored = await self._services.db.read(settings.starting_with, _PREFERENCE)
        self._memory = await self._services.db.read(settings.starting_with, _MEMORY)
        known = {field.name: stored[field.name] for field in fields(Preferences) if field.name in stored}
        known["share_services"] = tuple(ShareService(**each) for each in known.get("share_services", ()))
        self._apply(Preferences(**known))
        self._services.changes.announce_here(Change.PREFERENCES)

    async def change(self, **changed: Any) -> None:
        """Set some fields of Preferences. They apply at once."""
        if "proxy" in changed:
            changed["proxy"] = checked_proxy(changed["proxy"]) if changed["proxy"] else None
        self._apply(replace(self.preferences, **changed))
        values = asdict(self.preferences)
        await self._services.db.save(settings.put_all, _PREFERENCE, {name: values[name] for name in changed})
        self._services.changes.announce(Change.PREFERENCES)

    def remembered(self, name: str, default: Any = None) -> Any:
        return self._memory.get(name, default)

    async def remember(self, name: str, value: object) -> None:
        """`value` is anything that JSON can hold. None forgets."""
        if value is None:
            self._memory.pop(name, None)
        else:
            self._memory[name] = value
        await self._services.db.write(settings.put, _MEMORY + name, value)

    def _apply(self, preferences: Preferences) -> None:
        self.preferences = preferences
        self._services.client.proxy = preferences.proxy
