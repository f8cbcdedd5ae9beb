"""Lists the files of a zip or a folder, within limits."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from towpath.formats.imports.detection import office_document
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

_OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "Index/Document.iwa"}
_DATABASE_COMPANIONS = ("feedlist.opml", "urls", "Subscriptions.opml")
_ENCRYPTED = 0x41  # bits of a member's flags
# What zipfile raises for damage, which includes names that do not decode and impossible offsets.
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    on_disk: Callable[[], Path]  # unpacks it if need be, with the files that a database needs beside it


@dataclass
class Allowance:
    """How much of the limits an archive has used, together with the archives in it."""

    members: int = 0
    size: int = 0

    def use(self, *, members: int = 0, size: int = 0) -> None:
        self.members += members
        self.size += size
        if self.members > limits.ARCHIVE_MEMBERS:
            message = _("The archive or folder has more files than the limit of {count:,}.")
            raise TowpathError(ErrorKind.TOO_LARGE, message.format(count=limits.ARCHIVE_MEMBERS))
        if self.size > limits.ARCHIVE_BYTES:
            message = _("Unpacked, the files are larger than the limit of {size:,} MB.")
            raise TowpathError(
                ErrorKind.TOO_LARGE, message.format(size=limits.ARCHIVE_BYTES // limits.MEGABYTE)
            )


def folder_members(folder: Path, allowance: Allowance) -> list[Member]:
    """Return the regular files at any depth. Links to folders are not followed."""
    members = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        allowance.use(members=len(folders) + len(names))
        for path in (Path(parent, name) for name in names):
            name = path.relative_to(folder).as_posix()
            if path.is_file() and not _is_debris(name):
                members.append(Member(name, path.stat().st_size, partial(_open, path), path.absolute))
    return sorted(members, key=lambda member: member.name)


@contextmanager
def zip_members(path: Path, scratch: Path, allowance: Allowance) -> Iterator[list[Member]]:
    """Damage that shows while the members are being read is raised as TowpathError too."""
    try:
        with ZipFile(path) as archive:
            if not _OFFICE_MEMBERS.isdisjoint(archive.namelist()):
                raise office_document()
            allowance.use(members=len(archive.infolist()))
            infos = [info for info in archive.infolist() if not _is_debris(info.filename)]
            for info in infos:
                _check_readable(info)
            unpack = partial(_unpack, archive, {info.filename: info for info in infos}, scratch, allowance)
            yield [
                Member(info.filename, info.file_size, partial(archive.open, info), partial(unpack, info))
                for info in infos
            ]
    except _DAMAGE as error:
        raise _damaged() from error


def _unpack(
    archive: ZipFile, infos: dict[str, ZipInfo], scratch: Path, allowance: Allowance, info: ZipInfo
) -> Path:
    """The archive's own names are never used as paths."""
    folder, parent = Path(mkdtemp(dir=scratch)), info.filename[: info.filename.rfind("/") + 1]
    companions = {f"{info.filename}-wal": "member-wal"} | {
        parent + name: name for name in _DATABASE_COMPANIONS
    }
    copies = {"member": info} | {copy: infos[name] for name, copy in companions.items() if name in infos}
    allowance.use(size=sum(each.file_size for each in copies.values()) - info.file_size)
    for name, each in copies.items():
        with archive.open(each) as source, (folder / name).open("wb") as copy:
            shutil.copyfileobj(source, copy)
    return folder / "member"


def _is_debris(path: str) -> bool:
    *folders, name = path.replace("\\", "/").split("/")
    is_system_file = name in (".DS_Store", "Thumbs.db", "desktop.ini") or name.startswith("._")
    return not name or is_system_file or "__MACOSX" in folders


def _check_readable(info: ZipInfo) -> None:
    if info.flag_bits & _ENCRYPTED:
        message = _("The archive is encrypted. Unpack it with its password, and import the files inside.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, message)
    # zipfile puts no bound on the memory that its other methods take.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        message = _("The archive uses an unusual compression. Unpack it, and import the files inside.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, message)
    if not 0 <= info.header_offset < 2**40:
        raise _damaged()


def _damaged() -> TowpathError:
    return TowpathError(ErrorKind.MALFORMED, _("The zip archive is damaged or incomplete."))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _raise(error: OSError) -> None:
    raise error
