"""Files that ship inside the package."""

from importlib.resources import files
from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(str(files(__name__).joinpath(*parts)))
