"""The entry point for importing: gives each file to the reader that its content calls for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

from w3lib.encoding import html_to_unicode

from towpath.formats.errors import too_large, too_many_feeds
from towpath.formats.exports.opml import read_opml
from towpath.formats.imports.bookmarks import read_bookmarks
from towpath.formats.imports.detection import Format, detect
from towpath.formats.imports.json_exports import read_json_export
from towpath.formats.imports.members import Allowance, Member, folder_members, zip_members
from towpath.formats.imports.url_lists import read_url_list
from towpath.formats.imports.youtube import read_takeout_csv
from towpath.formats.text import one_line
from towpath.formats.urls import for_display
from towpath.model import limits
from towpath.model.documents import OpmlList, Skipped
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.imports import FileKind, Imported
from towpath.model.translation import _

DatabaseReader = Callable[[Path, Path], Iterator[Imported]]  # given the file and an empty scratch folder

_OTHER_KINDS = (ErrorKind.WRONG_FORMAT, ErrorKind.WEB_PAGE, ErrorKind.EMPTY)
_BACKUP_ENDINGS = (".backup", ".bak", ".old", "~")

_PassedOver = list[tuple[Member, TowpathError]]


def read_file(
    path: Path,
    scratch: Path,
    read_database: DatabaseReader,
    *,
    url: str = "",
    content_type: str | None = None,
) -> Iterator[Imported]:
    """Yield what a file or folder holds. TowpathError may come at any point, so store nothing until the end.

    `scratch` is an empty folder that the caller deletes. `url` and `content_type` describe a downloaded file.
    """
    reader = _Reader(scratch, read_database, url, content_type)
    try:
        if path.is_dir():
            yield from reader.read_members(folder_members(path, reader.allowance), depth=0)
        else:
            whole = Member(path.name, path.stat().st_size, lambda: path.open("rb"), lambda: path)
            yield from reader.read(whole, _format_of(whole), depth=0)
    except OSError as error:
        shown = str(error.filename or path)
        shown = for_display(shown) if "@" in shown else shown  # it may be a URL with a password
        message = _("{file} cannot be read: {cause}.").format(file=shown, cause=error.strerror)
        raise TowpathError(ErrorKind.FILE, message) from error


@dataclass
class _Reader:
    scratch: Path
    read_database: DatabaseReader
    url: str
    content_type: str | None
    allowance: Allowance = field(default_factory=Allowance)

    def read(self, member: Member, found: Format, depth: int) -> Iterator[Imported]:
        """`depth` is the number of archives around it."""
        if found is Format.DATABASE:
            yield from self.read_database(member.on_disk(), Path(mkdtemp(dir=self.scratch)))
        elif found is Format.ZIP:
            if depth == limits.ARCHIVE_DEPTH:
                message = _("Archives are nested more deeply than the limit of {depth} levels.")
                raise TowpathError(ErrorKind.TOO_LARGE, message.format(depth=depth))
            with zip_members(member.on_disk(), self.scratch, self.allowance) as inner:
                yield from self.read_members(inner, depth + 1)
        else:
            with member.open() as file:
                yield from read_json_export(file) if found is Format.JSON else self._read_whole(file, found)

    def read_members(self, members: list[Member], depth: int) -> Iterator[Imported]:
        """A file of another kind is reported as skipped. A damaged export fails the whole import."""
        passed_over: _PassedOver = []
        listed: set[str] = set()
        # A program's backups list feeds and stars that the user has dropped since.
        backups = [member for member in members if member.name.lower().endswith(_BACKUP_ENDINGS)]
        if len(backups) < len(members):
            members = [member for member in members if not member.name.lower().endswith(_BACKUP_ENDINGS)]
            yield from (Skipped(_name(member), _("It is a backup copy of a file.")) for member in backups)
        for member, found in self._candidates(members, passed_over):
            with _passing_over(member, passed_over):
                for each in self.read(member, found, depth):
                    yield _without_repeats(each, listed) if isinstance(each, OpmlList) else each
        if len(passed_over) == len(members):
            raise _nothing_found(passed_over)
        for member, error in passed_over:
            if error.kind is not ErrorKind.EMPTY:
                yield Skipped(_name(member), _("It is a file with no feeds or stars that Towpath can read."))

    def _candidates(self, members: list[Member], passed_over: _PassedOver) -> list[tuple[Member, Format]]:
        """Return the members that may be exports, having checked their total size."""
        candidates = []
        for member in members:
            with _passing_over(member, passed_over):
                candidates.append((member, _format_of(member)))
        # Takeout puts the user's own videos in the same archive, so files of other kinds may be any size.
        blank = sum(member.size for member, error in passed_over if error.kind is ErrorKind.EMPTY)
        self.allowance.use(size=blank + sum(member.size for member, _format in candidates))
        readable = []
        for member, found in candidates:
            if found is Format.TEXT and member.size > limits.DOCUMENT_BYTES:
                passed_over.append((member, too_large()))  # a mailbox or a log, since no list is this long
            else:
                readable.append((member, found))
        # A feed goes in the first folder that is given for it, and OPML says most about folders.
        return sorted(readable, key=lambda each: each[1] is not Format.OPML)

    def _read_whole(self, file: IO[bytes], found: Format) -> Iterator[Imported]:
        most_bytes = limits.BOOKMARKS_BYTES if found is Format.BOOKMARKS else limits.DOCUMENT_BYTES
        body = file.read(most_bytes + 1)
        if len(body) > most_bytes:
            raise too_large(most_bytes)
        if found is Format.OPML:
            yield from (FileKind(_("OPML list")), read_opml(body, self.url, self.content_type))
            return
        _encoding, text = html_to_unicode(self.content_type, body)
        if found is Format.BOOKMARKS:
            yield from read_bookmarks(text)
        elif channels := read_takeout_csv(text):
            yield from (FileKind(_("YouTube subscriptions")), channels)
        else:
            listed = read_url_list(text, in_archive=self.allowance.members > 0)
            yield from (FileKind(_("List of addresses")), listed)


def _format_of(member: Member) -> Format:
    with member.open() as file:
        return detect(file.read(limits.OPENING_BYTES))


@contextmanager
def _passing_over(member: Member, passed_over: _PassedOver) -> Iterator[None]:
    """Record a member that proves to be of another kind, and put the member's name in any other error."""
    try:
        yield
    except TowpathError as error:
        if error.kind not in _OTHER_KINDS:
            raise _in_member(member, error) from error
        passed_over.append((member, TowpathError(error.kind, error.message)))  # a copy holds no traceback


def _without_repeats(feeds: OpmlList, listed: set[str]) -> OpmlList:
    """Leave out the feeds that earlier members have listed, and add the rest to `listed`."""
    new = tuple(feed for feed in feeds.feeds if feed.url not in listed)
    listed.update(feed.url for feed in new)
    if len(listed) > limits.OPML_FEEDS:
        raise too_many_feeds()
    return replace(feeds, feeds=new)


def _name(member: Member) -> str:
    return one_line(member.name) or _("Untitled")


def _in_member(member: Member, error: TowpathError) -> TowpathError:
    return TowpathError(error.kind, _("“{name}”: {cause}").format(name=_name(member), cause=error))


def _nothing_found(passed_over: _PassedOver) -> TowpathError:
    for member, error in passed_over:
        if len(passed_over) == 1 or error.kind is ErrorKind.TOO_LARGE:
            return _in_member(member, error)
    message = _("The archive or folder has no list of feeds and no export of stars.")
    return TowpathError(ErrorKind.WRONG_FORMAT, message)
