"""Resolves the value of a feed:, folder: or label: term to ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from sqlite3 import Connection

from towpath.logic.search.query import unquoted
from towpath.logic.search.search_text import normalise, words_of
from towpath.model.labels import label_key
from towpath.store.feeds import folders

_BY_ID = re.compile(r"id#(\d{1,18}(?:,\d{1,18})*)", re.ASCII)


def by_id(ids: Iterable[int]) -> str:
    """Return the value of a term that names exactly these ids, whatever their names are."""
    return "id#" + ",".join(map(str, sorted(ids)))


def _ids_in(value: str) -> set[int]:
    listed = _BY_ID.fullmatch(value)
    return set(map(int, listed[1].split(","))) if listed else set()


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
        if listed := _ids_in(wanted):
            return sorted(listed & {key for key, _name in self._names})
        if wanted not in self._found:
            normal = normalise(wanted)
            alike = self._by_words.get(tuple(words_of(normal)), [])
            exact = {key for key, name in alike if normal in name}
            self._found[wanted] = sorted(exact or {key for key, name in self._names if normal in name})
        return self._found[wanted]


class LabelNames:
    def __init__(self, pairs: tuple[tuple[int, str], ...]) -> None:
        self._ids = {label_id for label_id, _name in pairs}
        self._by_key = {label_key(name): label_id for label_id, name in pairs}
        self._by_spelling = defaultdict[str, list[int]](list)
        for label_id, name in pairs:
            self._by_spelling[_spelling(name)].append(label_id)

    def find(self, wanted: str) -> list[int]:
        """Return the label with this name, or else those that differ only in accents or quotation marks."""
        if label_id := self._by_key.get(label_key(wanted)):
            return [label_id]
        return sorted(_ids_in(wanted) & self._ids) or self._by_spelling.get(_spelling(wanted), [])


def _spelling(name: str) -> str:
    return " ".join(unquoted(normalise(name)).split())


# Every page of the river looks up the same terms among the same names.
_names = lru_cache(maxsize=4)(Names)
_label_names = lru_cache(maxsize=2)(LabelNames)


def of_feeds(db: Connection) -> Names:
    # Former URLs count, so that a rule that names a feed by its URL still applies after a move.
    rows = db.execute(
        """SELECT id, coalesce(custom_title, publisher_title, '') FROM feeds
           UNION ALL SELECT id, url FROM feeds UNION ALL SELECT feed_id, url FROM former_urls"""
    )
    return _names(tuple(map(tuple, rows)))


def of_labels(db: Connection) -> LabelNames:
    return _label_names(tuple(map(tuple, db.execute("SELECT id, name FROM labels"))))


def of_folders(db: Connection) -> Names:
    return _names(
        tuple(
            (each.id, name) for each in folders.all_folders(db) for name in (each.name, "/".join(each.path))
        )
    )
