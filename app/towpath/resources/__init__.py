"""Files that ship inside the package."""

import gettext
from importlib.resources import files
from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(str(files(__name__).joinpath(*parts)))


def bind_translations() -> None:
    """From now on gettext answers from locale/LANGUAGE/LC_MESSAGES/towpath.mo."""
    gettext.bindtextdomain("towpath", resource("locale"))
    gettext.textdomain("towpath")
