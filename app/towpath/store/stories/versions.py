"""Applying a publisher's edit without losing what the user kept, or what the edit takes away.

A story's current version is in `stories` and `bodies`, so nothing else needs to know of versions. The table
`versions` holds the others: a few earlier ones, at most one newer, and at most one baseline.
"""

from dataclasses import replace
from enum import StrEnum
from sqlite3 import Connection
from typing import TYPE_CHECKING

from towpath.logic.compression import compress, decompress
from towpath.logic.identity import edits
from towpath.model.versions import Version, Versions
from towpath.store.search import index
from towpath.store.stories import content
from towpath.store.stories.kept import is_kept

if TYPE_CHECKING:
    from towpath.logic.prepared_entries import PreparedEntry

MOST_GUTTED = 3  # for each story
_TEASER_WORDS = 50


class _Kind(StrEnum):
    NEWER = "newer"  # the publisher's latest, which has not replaced the current version
    GUTTED = "gutted"  # an earlier version, from which an edit took much away
    BASELINE = "baseline"  # not shown; the version before a run of small edits, whose losses add up
    KEPT = "kept"  # an earlier version that the user once kept; no edit removes it


def of(db: Connection, story_id: int) -> Versions | None:
    """The story's versions, or None if it has been deleted."""
    row = db.execute(
        f"SELECT {content.COLUMNS}, html FROM stories LEFT JOIN bodies USING (id) WHERE id = ?", (story_id,)
    ).fetchone()
    if row is None:
        return None
    earlier = _stored(db, story_id, _Kind.GUTTED, _Kind.KEPT).values()
    newer = _stored(db, story_id, _Kind.NEWER).values()
    return Versions(tuple(earlier), content.from_row(row), next(iter(newer), None))


def latest(db: Connection, story_id: int) -> Version | None:
    """The version that the publisher last gave, whether or not the story shows it."""
    stored = of(db, story_id)
    return (stored.newer or stored.current) if stored else None


def apply_edit(db: Connection, story_id: int, entry: "PreparedEntry", *, reparsed: bool = False) -> None:
    """Store the edit as the newer version of a kept story, and as the current version of any other.

    `reparsed` says that the markup is unchanged, and the difference comes from a newer parser.
    """
    if (stored := of(db, story_id)) is None:
        return
    current, previous = stored.current, stored.newer or stored.current
    published = content.from_entry(entry, decompress(entry.packed))
    new = edits.with_gaps_filled(published, previous)
    if reparsed and stored.newer:
        _set_newer(db, story_id, new, current)
    elif reparsed:
        if is_kept(db, story_id) and edits.loses_much(current, new):  # a newer parser can have faults too
            _add_earlier(db, story_id, _Kind.KEPT, current)
        if current.previewed:  # its page is not fetched a second time
            new = replace(new, previewed=True, summary=current.summary, image=new.image or current.image)
        _set_current(db, story_id, new)
    elif is_kept(db, story_id):
        _set_newer(db, story_id, new, current)
        if new.enclosures != current.enclosures and edits.reads_the_same(new, current):
            # Only download tokens have changed, and the old ones may have expired.
            _set_current(db, story_id, replace(current, enclosures=new.enclosures))
    else:
        if stored.newer:  # it was kept until lately, and the star may have been taken off by mistake
            _add_earlier(db, story_id, _Kind.KEPT, current)
            _delete(db, *_stored(db, story_id, _Kind.NEWER))
        _save_losses(db, story_id, previous, published)
        _drop_duplicates(db, story_id, new)
        _limit_gutted(db, story_id)
        _set_current(db, story_id, new)


def replace_imported(db: Connection, story_id: int, entry: "PreparedEntry") -> None:
    """Give an imported story its publisher's version, which is no edit. A kept story loses no text by it."""
    if (stored := of(db, story_id)) is None:
        return
    current = stored.current
    new = edits.with_gaps_filled(content.from_entry(entry, decompress(entry.packed)), current)
    new = replace(new, enclosures=new.enclosures or current.enclosures)
    if not (current.html and is_kept(db, story_id)) or edits.covers(new, current):
        _set_current(db, story_id, new)
        return
    kept = _with_text_of(current, new)
    _set_current(db, story_id, kept)
    # What was kept may be a teaser or a bookmark's description, which must not hide the article.
    if edits.word_count(new) > 2 * edits.word_count(kept) + _TEASER_WORDS:
        _set_newer(db, story_id, new, kept)


def show_if_fuller(db: Connection, story_id: int, imported: "PreparedEntry") -> None:
    """Give a story the text that it was kept with elsewhere, if it has none or much less of it.

    Call it before marking the story, since one that is kept already goes on showing its own text.
    """
    stored = of(db, story_id)
    if stored is None or not imported.packed or (stored.current.html and is_kept(db, story_id)):
        return
    current = stored.current
    fuller = _with_text_of(content.from_entry(imported, decompress(imported.packed)), current)
    if not current.html:
        _set_current(db, story_id, fuller)
    elif edits.word_count(fuller) > edits.word_count(current) and edits.loses_much(fuller, current):
        (_set_current if edits.covers(fuller, current) else make_current)(db, story_id, fuller)


def make_current(db: Connection, story_id: int, version: Version) -> None:
    """Have the story show `version`, which need not be stored. The one that it replaces stays beside it."""
    stored = of(db, story_id)
    if stored is None or edits.reads_the_same(version, stored.current):
        return
    if stored.newer:
        _add_earlier(db, story_id, _Kind.KEPT, stored.current)
    _set_newer(db, story_id, stored.newer or stored.current, version)
    _drop_duplicates(db, story_id, version)
    _set_current(db, story_id, version)


def merge(db: Connection, survivor_id: int, duplicate_id: int) -> None:
    """Give a story the versions of a duplicate that is about to be deleted. Call it before merging marks."""
    duplicate = of(db, duplicate_id)
    if duplicate is None or of(db, survivor_id) is None:
        return
    for kind in (_Kind.KEPT, _Kind.GUTTED):
        for version in _stored(db, duplicate_id, kind).values():
            _add_earlier(db, survivor_id, kind, version)
    if is_kept(db, duplicate_id) and not is_kept(db, survivor_id):
        make_current(db, survivor_id, duplicate.current)
    elif is_kept(db, duplicate_id) or duplicate.newer:
        _add_earlier(db, survivor_id, _Kind.KEPT, duplicate.current)
    if survivor := of(db, survivor_id):
        if duplicate.newer and not survivor.newer and is_kept(db, duplicate_id):
            _set_newer(db, survivor_id, duplicate.newer, survivor.current)
        _drop_duplicates(db, survivor_id, survivor.current)
    _limit_gutted(db, survivor_id)


def _with_text_of(source: Version, version: Version) -> Version:
    names = ("html", "summary", "hidden_summary", "content_warning", "images", "previewed")
    return replace(version, **{name: getattr(source, name) for name in names})


def _save_losses(db: Connection, story_id: int, old: Version, new: Version) -> None:
    """Store an earlier version if much has been lost, in this edit or in small ones since the baseline."""
    if not edits.loses_anything(old, new):
        return
    baselines = _stored(db, story_id, _Kind.BASELINE)
    lost = [each for each in (*baselines.values(), old) if edits.loses_much(each, new)]
    if lost:
        _delete(db, *baselines)
        _add_earlier(db, story_id, _Kind.GUTTED, max(reversed(lost), key=edits.word_count))
    elif not baselines:
        _insert(db, story_id, _Kind.BASELINE, old)


def _stored(db: Connection, story_id: int, *kinds: _Kind) -> dict[int, Version]:
    """The story's versions of these kinds by row id, oldest first."""
    rows = db.execute("SELECT * FROM versions WHERE story_id = ? ORDER BY id", (story_id,))
    return {row["id"]: content.from_row(row) for row in rows if row["kind"] in kinds}


def _set_current(db: Connection, story_id: int, version: Version) -> None:
    index.remove(db, [story_id])
    db.execute(
        f"UPDATE stories SET ({content.COLUMNS}) = ({content.PLACEHOLDERS}) WHERE id = ?",
        (*content.values(version), story_id),
    )
    db.execute("UPDATE bodies SET html = ? WHERE id = ?", (compress(version.html), story_id))
    index.add(db, story_id)


def _set_newer(db: Connection, story_id: int, newer: Version, current: Version) -> None:
    """Replace the newer version. None is stored if it reads as `current` does."""
    _delete(db, *_stored(db, story_id, _Kind.NEWER))
    if not edits.reads_the_same(newer, current):
        _insert(db, story_id, _Kind.NEWER, newer)


def _add_earlier(db: Connection, story_id: int, kind: _Kind, version: Version) -> None:
    if kind is _Kind.KEPT:
        _drop_duplicates(db, story_id, version)
    earlier = _stored(db, story_id, _Kind.GUTTED, _Kind.KEPT).values()
    if not any(edits.reads_the_same(version, each) for each in earlier):
        _insert(db, story_id, kind, version)


def _drop_duplicates(db: Connection, story_id: int, version: Version) -> None:
    """Delete the earlier versions that read as this one does."""
    earlier = _stored(db, story_id, _Kind.GUTTED, _Kind.KEPT)
    _delete(db, *(row_id for row_id, each in earlier.items() if edits.reads_the_same(version, each)))


def _limit_gutted(db: Connection, story_id: int) -> None:
    """Delete all but the first and the longest of the versions that edits took much from."""
    gutted = _stored(db, story_id, _Kind.GUTTED)
    longest_first = sorted(list(gutted)[1:], key=lambda row_id: -edits.word_count(gutted[row_id]))
    _delete(db, *longest_first[MOST_GUTTED - 1 :])


def _insert(db: Connection, story_id: int, kind: _Kind, version: Version) -> None:
    db.execute(
        f"""INSERT INTO versions (story_id, kind, {content.COLUMNS}, html)
            VALUES (?, ?, {content.PLACEHOLDERS}, ?)""",
        (story_id, kind.value, *content.values(version), compress(version.html)),
    )


def _delete(db: Connection, *row_ids: int) -> None:
    db.executemany("DELETE FROM versions WHERE id = ?", [(row_id,) for row_id in row_ids])
