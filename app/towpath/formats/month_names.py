"""The names of months and weekdays, in the languages that dateparser knows.

Only its names are used. Its parser is slow, and guesses where a feed reader should give no date.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_MONTHS = _ENGLISH_MONTHS.split()
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NOT_OF_NAME = re.compile(r"^(?:de |d['’])|[\s.\u0300-\u036f\u05f3\u0970]")

_Names = dict[str, dict[str, int]]  # for each name, its number in each language


def month_named(name: str, weekday: str, language: str | None) -> int | None:
    """Return 1 to 12, or None for a name that is unknown or ambiguous.

    "lip" is July in Polish and June in Croatian, so the weekday's language or else the feed's decides.
    """
    if (english := _english(name, _MONTHS)) is not None:
        return english + 1
    meanings = _names(*_MONTHS).get(_key(name), {})
    for languages in (_names(*_WEEKDAYS).get(_key(weekday), {}), {_code(language)}):
        meanings = {each: month for each, month in meanings.items() if each in languages} or meanings
    months = set(meanings.values())
    return months.pop() + 1 if len(months) == 1 else None


def weekdays_named(name: str, language: str | None) -> set[int]:
    """Return the days that the name may mean. Monday is 0."""
    if (english := _english(name, _WEEKDAYS)) is not None:
        return {english}
    meanings = _names(*_WEEKDAYS).get(_key(name), {}) if name else {}
    return {meanings[_code(language)]} if _code(language) in meanings else set(meanings.values())


def _english(name: str, names: list[str]) -> int | None:
    name = name.rstrip(".")
    return next(
        (number for number, each in enumerate(names) if len(name) >= 3 and each.startswith(name)), None
    )


def _code(language: str | None) -> str:
    return re.split("[-_]", (language or "").lower())[0]


def _key(name: str) -> str:
    return _NOT_OF_NAME.sub("", unicodedata.normalize("NFKD", name.casefold()))


@cache
def _names(*english_names: str) -> _Names:
    # Loading every language takes over 100 ms, which a worker that meets only English dates never spends.
    from dateparser.languages.loader import default_loader

    listed: _Names = defaultdict(dict)
    shortened: _Names = defaultdict(dict)
    for locale in default_loader.get_locales():
        for number, english in enumerate(english_names):
            for name in map(_key, locale.info[english]):
                listed[name].setdefault(_code(locale.shortname), number)
                for length in (3, 4, 5):
                    shortened[name[:length]].setdefault(_code(locale.shortname), number)
    return shortened | listed
