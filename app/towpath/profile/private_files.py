"""Writing and deleting files that hold a token."""

import json
import os
import tempfile
from pathlib import Path

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


def write_json(file: Path, value: object) -> None:
    """Replace `file` atomically with one that only its owner can read."""
    try:
        handle, name = tempfile.mkstemp(dir=file.parent)
        try:
            with os.fdopen(handle, "w", encoding="utf-8") as draft:
                json.dump(value, draft)
                draft.flush()
                os.fsync(handle)
            Path(name).replace(file)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        words = _("{file} cannot be saved: {cause}.")
        raise TowpathError(ErrorKind.FILE, words.format(file=file, cause=error.strerror)) from error


def delete(file: Path) -> None:
    try:
        file.unlink(missing_ok=True)
    except OSError as error:
        words = _("{file} cannot be deleted: {cause}.")
        raise TowpathError(ErrorKind.FILE, words.format(file=file, cause=error.strerror)) from error
