"""An import's jobs for worker processes. They import their parsers, so that those load only in workers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from towpath.formats.dates import plausible
from towpath.formats.urls import split_credentials, web_url
from towpath.logic.identity import pairing
from towpath.logic.prepared_entries import prepare
from towpath.model import limits
from towpath.model.documents import Document, Entry, OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import FileKind, Imported, ImportedStory
from towpath.model.translation import _
from towpath.store.imports.lookups import NO_FEED
from towpath.store.imports.staging import BATCH_BYTES, BATCH_STORIES, Prepared, Staging


@dataclass(slots=True)
class Contents:
    """All that a file holds besides its stories."""

    kinds: dict[str, None] = field(default_factory=dict)
    listed: OpmlList | None = None
    skipped: Counter[str] = field(default_factory=Counter)


def stage_file(path: Path, scratch: Path, staging_file: Path, url: str, content_type: str | None) -> Contents:
    """Read the file, and put its stories in the staging file as they are."""
    from towpath.formats.imports.files import read_file
    from towpath.store.other_readers.databases import read_database

    contents = Contents()
    values = read_file(path, scratch, read_database, url=url, content_type=content_type)
    with closing(Staging(staging_file)) as staging:
        for batch in _in_batches(_stories_among(values, contents)):
            staging.add(batch)
    return contents


def prepare_stories(staging_file: Path, numbers: range) -> Counter[str]:
    """Sanitise, hash and compress these staged stories. Returns how many were skipped, for each reason."""
    skipped = Counter[str]()
    with closing(Staging(staging_file)) as staging:
        while stories := staging.as_read(numbers):
            staging.set_prepared({number: _prepared(story, skipped) for number, story in stories.items()})
            numbers = range(max(stories) + 1, numbers.stop)
    return skipped


def _stories_among(values: Iterable[Imported], contents: Contents) -> Iterator[ImportedStory]:
    """Yield the stories, and add the other values to `contents`."""
    for value in values:
        match value:
            case FileKind():
                contents.kinds[value.name] = None
            case OpmlList():
                contents.listed = _joined(contents.listed, value) if contents.listed else value
            case Skipped():
                contents.skipped[value.reason] += 1
            case ImportedStory():
                if len(value.note or "") > limits.NOTE_CHARACTERS:
                    words = _("A note is longer than the limit of {count:,} characters.")
                    raise TowpathError(ErrorKind.TOO_LARGE, words.format(count=limits.NOTE_CHARACTERS))
                starred_at = value.starred_at and plausible(value.starred_at)
                yield replace(value, feed_url=_feed_url(value.feed_url), starred_at=starred_at)


def _joined(first: OpmlList, second: OpmlList) -> OpmlList:
    return OpmlList(
        first.feeds + second.feeds,
        tuple(dict.fromkeys(first.folders + second.folders)),
        first.skipped + second.skipped,
        title=first.title or second.title,
        includes=first.includes + second.includes,
        following=first.following + second.following,
    )


def _feed_url(written: str | None) -> str | None:
    """The URL as a subscription has it, without a password. None if it is no web address."""
    with suppress(TowpathError):
        url = split_credentials(web_url(written or ""))[0]
        return None if url == NO_FEED else url
    return None


def _in_batches(stories: Iterable[ImportedStory]) -> Iterator[list[ImportedStory]]:
    batch, size = [], 0
    for story in stories:
        batch.append(story)
        if (size := size + len(story.html)) > BATCH_BYTES or len(batch) == BATCH_STORIES:
            yield batch
            batch, size = [], 0
    yield batch


def _prepared(story: ImportedStory, skipped: Counter[str]) -> Prepared | None:
    entry = _cleaned(story, skipped)
    if not (entry.link or entry.title or entry.content_html or entry.enclosures):
        skipped[_("It has no title, text or web address.")] += 1
        return None
    prepared = prepare(Document(entries=(entry,))).entries[0]
    keys = pairing.of_entry(entry, prepared.known.fingerprint.text, story.arrived)
    if keys.guid is None and story.guid_sha256:
        with suppress(ValueError):
            keys = keys._replace(guid=int.from_bytes(bytes.fromhex(story.guid_sha256)[:8], signed=True))
    return Prepared(prepared, keys)


def _cleaned(story: ImportedStory, skipped: Counter[str]) -> Entry:
    from towpath.formats.feeds.imported_stories import read_imported_story

    try:
        return read_imported_story(story)
    except TowpathError:
        skipped[_("Its text is too large or too deeply nested, so it is imported without it.")] += 1
        return read_imported_story(replace(story, html=""))
