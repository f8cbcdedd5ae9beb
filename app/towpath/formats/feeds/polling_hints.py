"""Reads a feed's hints about when to check it: ttl, sy:updatePeriod, skipHours and skipDays."""

from datetime import timedelta

from towpath.formats.text import whole_number
from towpath.formats.xml.tree import Children, first_text
from towpath.model.documents import PollingHints

_YEAR = timedelta(days=365)
_PERIODS = {
    "hourly": timedelta(hours=1),
    "daily": timedelta(days=1),
    "weekly": timedelta(weeks=1),
    "monthly": timedelta(days=30),
    "yearly": _YEAR,
}
_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def read_hints(channel: Children) -> PollingHints:
    minutes = whole_number(first_text(channel["ttl"]))
    written = {str(hour): hour % 24 for hour in range(25)} | {f"{hour:02}": hour for hour in range(10)}
    hours = frozenset(written[word] for word in _words(channel, "skiphours") if word in written)
    days = frozenset(_DAYS.index(word[:3]) for word in _words(channel, "skipdays") if word[:3] in _DAYS)
    return PollingHints(
        ttl=timedelta(minutes=min(minutes, _YEAR // timedelta(minutes=1))) if minutes else None,
        update_period=_update_period(channel),
        # Skipping every hour or every day is the publisher's mistake, and is ignored.
        skip_hours=hours if len(hours) < 24 else frozenset(),
        skip_days=days if len(days) < len(_DAYS) else frozenset(),
    )


def _update_period(channel: Children) -> timedelta | None:
    name = first_text(channel["sy:updateperiod"])
    frequency = whole_number(first_text(channel["sy:updatefrequency"]))
    period = _PERIODS.get(name.lower()) if name else _PERIODS["daily"] if frequency else None
    return (period / (frequency or 1) or None) if period else None


def _words(channel: Children, name: str) -> list[str]:
    return [word for element in channel[name] for word in " ".join(element.itertext()).lower().split()]
