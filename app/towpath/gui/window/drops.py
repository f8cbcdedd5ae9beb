"""A file or an address handed to the window, by a drop or on the command line."""

import os
from pathlib import Path

from PySide6.QtCore import QMimeData, QUrl

LINKS = ("http", "https", "feed")


def dropped(data: QMimeData) -> str | None:
    """The first file or web address in a drop."""
    for url in data.urls() or [QUrl(data.text().strip(), QUrl.ParsingMode.StrictMode)]:
        if url.isLocalFile():
            return url.toLocalFile()
        if url.isValid() and url.scheme() in LINKS:
            return bytes(url.toEncoded().data()).decode()
    return None


def as_opml(offered: str) -> Path | str | None:
    """The OPML file or address that `offered` names, or None if it is an address to subscribe to."""
    url = QUrl(offered)
    if url.isLocalFile():
        return Path(url.toLocalFile())
    if url.scheme() in LINKS:
        return offered if url.scheme() != "feed" and url.path().lower().endswith(".opml") else None
    path = Path(offered)
    # A missing file is still a file, so that the message is about the file and no server is asked for it.
    named_as_file = path.is_absolute() or offered.startswith(".") or path.suffix.lower() == ".opml"
    bare_name = len(path.parts) == 1 and path.suffix.lower() == ".xml"
    return path if named_as_file or bare_name or os.path.exists(offered) else None  # noqa: PTH110 (never raises)
