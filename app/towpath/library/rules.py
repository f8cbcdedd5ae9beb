"""Saved rivers, mutes and alerts."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.intake import clock_check
from towpath.intake.services import Services
from towpath.library.subscriptions import tidied
from towpath.library.undo import Undo
from towpath.logic.search.query import parse, refuse_if_too_long
from towpath.model.background import repeat
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.rules import Rule, RuleKind
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.store.search import rules


class Rules:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._db = services.db
        self._changes = services.changes
        self._clock = services.clock

    async def all(self, kind: RuleKind | None = None) -> list[Rule]:
        """Return the rules that have not expired, oldest first."""
        return await self._db.read(rules.current, self._clock.now(), kind)

    async def add(self, kind: RuleKind, query: str, name: str = "", lasting: timedelta | None = None) -> Rule:
        return await self.save(Rule(0, kind, name, query, self._clock.now() + lasting if lasting else None))

    async def save(self, rule: Rule) -> Rule:
        refuse_if_too_long(rule.query)
        if not parse(rule.query):
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("An empty query would match every story."))
        rule = replace(rule, name=tidied(rule.name) or tidied(rule.query), query=tidied(rule.query))
        if rule.until:
            await clock_check.check_clock(self._services)
        rule_id = await self._db.write_durably(rules.save, rule)
        self._changes.announce(Change.RULES)
        return replace(rule, id=rule_id)

    async def delete(self, rule: Rule) -> Undo:
        await self._db.write_durably(rules.delete, rule.id)
        self._changes.announce(Change.RULES)

        async def undo() -> None:
            await self.save(rule)

        return undo

    async def announce_expiries(self) -> None:
        """Announce Change.RULES whenever a mute expires, until cancelled."""
        soonest: datetime | None = None

        async def announce_if_due() -> datetime | None:
            nonlocal soonest
            if soonest and soonest <= self._clock.now():
                soonest = None
                self._changes.announce_here(Change.RULES)
            soonest = min((rule.until for rule in await self.all() if rule.until), default=None)
            return soonest

        await repeat(announce_if_due, self._clock, self._changes.watch(Change.RULES))
