"""Parses the many date formats that feeds use, into UTC."""

import re
from datetime import UTC, datetime, timedelta

from towpath.formats.month_names import month_named, weekdays_named

# An ambiguous abbreviation has its RFC 822 meaning, or else the one that is commonest in feeds.
_ZONES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST PT AKDT",
    -7: "MST MT PDT",
    -6: "CST CT MDT",
    -5: "EST ET CDT COT PET",
    -4: "AST EDT CLT VET",
    -3.5: "NST",
    -3: "ADT BRT ART CLST UYT",
    -2.5: "NDT",
    -2: "BRST",
    1: "CET MET MEZ BST WEST WAT",
    2: "CEST MEST MESZ EET SAST CAT",
    3: "EEST MSK EAT IDT TRT",
    3.5: "IRST",
    4: "MSD GST",
    5: "PKT",
    5.5: "IST",
    5.75: "NPT",
    7: "ICT WIB",
    8: "HKT SGT AWST PHT MYT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_ZONES = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.lower().split()}

_DAY, _YEAR = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?", r"(?P<year>\d{4})"
_WORD = r"[^\s\d,،:/+.-][^\s\d,،:/+-]*"
_MONTH = rf"(?P<month>{_WORD})"
# A name of several words, or one with the month's number, as in Vietnamese and Chinese.
_LONG_MONTH = rf"(?P<month>{_WORD}(?: {_WORD}){{1,2}}|{_WORD} ?\d\d?|\d\d?[月월])"
_DAY_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=t|$)",
        rf"(?<!:){_DAY}[-./ ]+(?:de |of )?{_MONTH}[-/,، ]+(?:de )?(?P<year>\d{{4}}|\d\d)(?![\d:]|,? \d{{4}})",
        rf"(?<!:){_DAY}[. ]+{_LONG_MONTH}[,، ]+{_YEAR}",
        rf"{_MONTH} {_DAY}[,،]? {_YEAR}",
        rf"{_YEAR}\.? {_MONTH} {_DAY}(?![\d:])",
        rf"{_MONTH} {_DAY}(?= \d\d?:.* {_YEAR}$)",
        rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
    )
)
_SLASHED = re.compile(r"(?<!\d)(\d\d?)/(\d\d?)/(\d{4})")
_TIME = re.compile(
    r"(?:(\d\d?):(\d\d?)(?::(\d\d?))?|^t(\d\d)(\d\d)(\d\d)?)(?:[.,]\d+)? ?(?:([ap])\.?m\b\.?)?(.*)"
)
_AM_PM = {"오전": "a", "오후": "p", "上午": "a", "下午": "p", "午前": "a", "午後": "p"}
_OFFSET = re.compile(r"([-+−]) ?(\d\d?):?(\d\d)?(?!\d)")
_MACHINE_READABLE = re.compile(r"""<[^<>]*?\s(?:datetime|content)=["']([^"']+)""")
_TAG = re.compile(r"<[^<>]*>")
_BUDDHIST_ERA = 543  # Thai dates count years from 543 BC
_UNIX_TIME = re.compile(r"([0-9]{10})(?:[0-9]{3})?")


def parse_date(text: str | None, language: str | None = None) -> datetime | None:
    """Return None for a missing, unreadable or placeholder date. A time without a zone counts as UTC.

    The feed's `language` decides between the months that one name means in different languages.
    """
    text = (text or "").strip()[:1000].lower()
    if (stated := _MACHINE_READABLE.search(text)) and (moment := parse_date(stated[1], language)):
        return moment
    text = " ".join(_TAG.sub(" ", text).split())[:100]
    try:
        if unix := _UNIX_TIME.fullmatch(text):
            return plausible(datetime.fromtimestamp(int(unix[1]), UTC))
        found = _find_day(text, language)
        return found and plausible(found[0] + _time_in_utc(found[1]))
    except (ValueError, OverflowError):
        return None


def plausible(moment: datetime) -> datetime | None:
    """Return None for the placeholders that mean "no date": year 1, 1900, the epoch in any zone, 9999."""
    near_epoch = moment.year <= 1970 and abs(moment - datetime(1970, 1, 1, tzinfo=UTC)) <= timedelta(days=1)
    return moment if 1900 < moment.year < 2200 and not near_epoch else None


def _find_day(text: str, language: str | None) -> tuple[datetime, str] | None:
    """Return midnight of the day that the text names, and the text that follows the day."""
    for pattern in _DAY_PATTERNS:
        if found := pattern.search(text):
            name, year = found["month"], int(found["year"])
            month = int(name) if name.isdecimal() else month_named(name, _weekday_in(found), language)
            if len(found["year"]) == 2:
                year += 1900 if year >= 69 else 2000
            elif "\u0e01" <= name[0] <= "\u0e4f" and year > 2400:
                year -= _BUDDHIST_ERA
            if month:
                return datetime(year, month, int(found["day"]), tzinfo=UTC), text[found.end() :]
    if found := _SLASHED.search(text):
        first, second, year = map(int, found.groups())
        orders = {(first, second), (second, first)}
        days = [datetime(year, month, day, tzinfo=UTC) for month, day in orders if month <= 12]
        if len(days) > 1:  # 01/02/2024 could be either month, unless a weekday decides, as in Drupal's dates
            days = [day for day in days if day.weekday() in weekdays_named(_weekday_in(found), language)]
        if len(days) == 1:
            return days[0], text[found.end() :]
    return None


def _weekday_in(day: re.Match[str]) -> str:
    return day.string[: day.start()].strip(" ,،")


def _time_in_utc(text: str) -> timedelta:
    found = _TIME.search(text)
    if found is None:
        return timedelta()
    hours, minutes, seconds = (int(found[n] or found[n + 3] or 0) for n in (1, 2, 3))
    if hours > 24 or minutes > 59 or seconds > 60:
        raise ValueError(text)
    half = found[7] or next((half for word, half in _AM_PM.items() if word in text), None)
    if half and hours <= 12:
        hours = hours % 12 + (12 if half == "p" else 0)
    return timedelta(hours=hours, minutes=minutes, seconds=seconds) - _zone(found[8])


def _zone(text: str) -> timedelta:
    if offset := _OFFSET.search(text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return size if offset[1] == "+" else -size
    name = re.search("[a-z]+", text)
    return timedelta(hours=_ZONES.get(name[0], 0) if name else 0)
