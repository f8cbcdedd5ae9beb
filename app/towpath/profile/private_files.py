"""Writing files that hold a token."""

import json
import os
import tempfile
from pathlib import Path


def write_json(file: Path, value: object) -> None:
    """Replace `file` atomically with one that only its owner can read."""
    handle, name = tempfile.mkstemp(dir=file.parent)
    with os.fdopen(handle, "w", encoding="utf-8") as draft:
        json.dump(value, draft)
        draft.flush()
        os.fsync(handle)
    Path(name).replace(file)
