"""Files that ship inside the package."""

import gettext
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_search = cache(gettext.find)


def resource(*parts: str) -> Path:
    return Path(__file__).parent.joinpath(*parts)


def bind_translations() -> None:
    """From now on gettext answers from locale/LANGUAGE/LC_MESSAGES/towpath.mo."""
    gettext.bindtextdomain("towpath", resource("locale"))
    gettext.textdomain("towpath")
    # Left alone, gettext searches the disk for every string, at every paint of a card.
    _search.cache_clear()
    gettext.find = _find_once  # type: ignore[assignment]


def _find_once(
    domain: str, localedir: str | None = None, languages: Iterable[str] | None = None, all: bool = False
) -> object:
    return _search(domain, localedir, None if languages is None else tuple(languages), all)
