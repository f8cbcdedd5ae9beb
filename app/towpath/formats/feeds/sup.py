"""The documents of the Simple Update Protocol, which list the feeds of a site that have lately changed."""

import json
from dataclasses import dataclass
from datetime import datetime

from towpath.formats.dates import parse_date
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


@dataclass(frozen=True, slots=True)
class Updates:
    pairs: frozenset[tuple[str, str]]  # (feed token, update token)
    period: float  # how many seconds it covers
    since: datetime | None
    updated: datetime | None


def read_sup(body: bytes) -> Updates:
    try:
        fields = json.loads(body)
        period, updates = float(fields["period"]), fields["updates"]
        if not (0 < period < 1e9 and all(isinstance(pair, list) for pair in updates)):
            raise ValueError
        pairs = frozenset((str(feed), str(update)) for feed, update, *_more in updates)
        since, updated = (parse_date(str(fields.get(name, ""))) for name in ("since_time", "updated_time"))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise TowpathError(ErrorKind.WRONG_FORMAT, _("This is not a SUP document.")) from None
    return Updates(pairs, period, since, updated)
