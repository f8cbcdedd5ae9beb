"""Hashing, compressing and indexing entries in the parser's worker, to keep write transactions short."""

from dataclasses import dataclass, fields
from typing import Any

from towpath.logic.compression import compress
from towpath.logic.identity import duplicates
from towpath.logic.identity.fingerprints import Known, fingerprint, revision
from towpath.logic.search import search_text
from towpath.model.documents import Document, Entry
from towpath.model.stories import to_millis


@dataclass(frozen=True, kw_only=True)
class PreparedEntry(Entry):
    """An entry ready to store. Its `content_html` is empty, and the body is compressed in `packed`."""

    known: Known
    packed: bytes  # empty for no body
    indexed: search_text.Indexed
    duplicate_keys: set[int]


@dataclass(frozen=True, slots=True)
class PreparedDocument(Document):
    entries: tuple[PreparedEntry, ...] = ()


def prepare(document: Document) -> PreparedDocument:
    values: dict[str, Any] = {field.name: getattr(document, field.name) for field in fields(Document)}
    values["entries"] = tuple(map(_prepare_entry, document.entries))
    return PreparedDocument(**values)


def _prepare_entry(entry: Entry) -> PreparedEntry:
    values: dict[str, Any] = vars(entry) | {"content_html": ""}
    summary = entry.summary if entry.hidden_summary is None else entry.hidden_summary
    return PreparedEntry(
        **values,
        known=Known(fingerprint(entry), revision(entry), to_millis(entry.updated) if entry.updated else None),
        packed=compress(entry.content_html),
        indexed=search_text.indexed(
            entry.title, entry.author, entry.categories, entry.content_html, summary=entry.summary
        ),
        duplicate_keys=duplicates.keys(duplicates.StoryText(entry.title, entry.link, summary, 0)),
    )
