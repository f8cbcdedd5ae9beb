"""Reads the times in exports."""

import re
from datetime import UTC, datetime

from towpath.formats.dates import parse_date

_UNIX_TIME = re.compile(r"([0-9]{8,10})(?:[0-9]{3}){0,3}(?:\.[0-9]*)?")
_FRACTION = re.compile(r":[0-9]{2}(\.[0-9]{1,6})")


def read_time(written: str) -> datetime | None:
    """Read a date, or Unix time in seconds, milliseconds or a finer unit. Placeholders give None."""
    if unix := _UNIX_TIME.fullmatch(written.strip()):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    moment, fraction = parse_date(written), _FRACTION.search(written)
    # Stars given within one second keep their order.
    return moment.replace(microsecond=round(float(fraction[1]) * 1e6)) if moment and fraction else moment
