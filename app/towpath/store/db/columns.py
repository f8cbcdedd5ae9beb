"""Converting values to and from what columns hold."""

import json
from collections.abc import Iterable
from datetime import datetime

from towpath.model.stories import from_millis, to_millis


def millis(moment: datetime | None) -> int | None:
    return None if moment is None else to_millis(moment)


def moment(millis: int | None) -> datetime | None:
    return None if millis is None else from_millis(millis)


def listed(values: Iterable[object]) -> str:
    """One parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return json.dumps(list(values))
