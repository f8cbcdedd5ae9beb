"""Writing a file that the user has asked for, such as an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.store.db import files


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write a file atomically, so that a failure leaves an existing file intact."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as output:
                yield output
            return
        file = path.resolve()
        with files.draft_at(file.with_name(f".{token_hex(8)}.part"), mode=0o666) as draft:
            if file.exists():
                draft.chmod(file.stat().st_mode)
            with draft.open("wb") as output:
                yield output
            files.publish(draft, file)
    except OSError as error:
        words = _("{file} cannot be written: {cause}.")
        raise TowpathError(ErrorKind.FILE, words.format(file=path, cause=error.strerror)) from error


def write_file(path: Path, content: bytes) -> None:
    with writing(path) as output:
        output.write(content)
