"""Resolves the value of a feed: or folder: term to ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from sqlite3 import Connection

from towpath.logic.search.query import unquoted
from towpath.logic.search.search_text import normalise, words_of
from towpath.store.feeds import folders

_BY_ID = re.compile(r"id#(\d{1,18}(?:,\d{1,18})*)", re.ASCII)


def by_id(ids: Iterable[int]) -> str:
    """Return the value of a term that names exactly these ids, whatever their names are."""
    return "id#" + ",".join(map(str, sorted(ids)))


class Names:
    def __init__(self, pairs: tuple[tuple[int, str], ...]) -> None:
        """Each pair is an id and one of its names."""
        self._names = [(key, unquoted(normalise(name))) for key, name in pairs]
        self._by_words = defaultdict[tuple[str, ...], list[tuple[int, str]]](list)
        for key, name in self._names:
            self._by_words[tuple(words_of(name))].append((key, name))
        self._found: dict[str, list[int]] = {}

    def find(self, wanted: str) -> list[int]:
        """Return the ids with exactly this name, or if there are none, those whose name contains it."""
        if listed := _BY_ID.fullmatch(wanted):
            return sorted(set(map(int, listed[1].split(","))) & {key for key, _name in self._names})
        if wanted not in self._found:
            normal = normalise(wanted)
            alike = self._by_words.get(tuple(words_of(normal)), [])
            exact = {key for key, name in alike if normal in name}
            self._found[wanted] = sorted(exact or {key for key, name in self._names if normal in name})
        return self._found[wanted]


# Every page of the river looks up the same terms among the same names.
_names = lru_cache(maxsize=4)(Names)


def of_feeds(db: Connection) -> Names:
    # Former URLs count, so that a rule that names a feed by its URL still applies after a move.
    rows = db.execute(
        """SELECT id, coalesce(custom_title, publisher_title, '') FROM feeds
           UNION ALL SELECT id, url FROM feeds UNION ALL SELECT feed_id, url FROM former_urls"""
    )
    return _names(tuple(map(tuple, rows)))


def of_folders(db: Connection) -> Names:
    return _names(
        tuple(
            (each.id, name) for each in folders.all_folders(db) for name in (each.name, "/".join(each.path))
        )
    )
