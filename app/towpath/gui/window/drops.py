"""A file or a URL handed to the window, by a drop or on the command line."""

import os
from pathlib import Path

from PySide6.QtCore import QMimeData, QUrl

SCHEMES = ("http", "https", "feed")
FILE_SUFFIXES = (".xml", ".json", ".csv", ".txt", ".html", ".htm", ".zip", ".db", ".sqlite3")


def dropped(data: QMimeData) -> str | None:
    """The first file or URL in a drop."""
    for url in data.urls() or [QUrl(data.text().strip(), QUrl.ParsingMode.StrictMode)]:
        if url.isLocalFile():
            return url.toLocalFile()
        if url.isValid() and url.scheme() in SCHEMES:
            return bytes(url.toEncoded().data()).decode()
    return None


def as_import(offered: str) -> Path | str | None:
    """The file or the OPML URL that `offered` names, or None if it is a URL to subscribe to."""
    url = QUrl(offered)
    if url.isLocalFile():
        return Path(url.toLocalFile())
    if url.scheme() in SCHEMES:
        return offered if url.scheme() != "feed" and url.path().lower().endswith(".opml") else None
    path = Path(offered)
    # A missing file counts as a file, so that its name is reported and not sent to a server.
    named_as_file = path.is_absolute() or offered.startswith(".") or path.suffix.lower() == ".opml"
    bare_name = len(path.parts) == 1 and path.suffix.lower() in FILE_SUFFIXES
    return path if named_as_file or bare_name or os.path.exists(offered) else None  # noqa: PTH110 (never raises)
