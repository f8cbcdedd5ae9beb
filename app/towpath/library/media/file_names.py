"""A file name that is safe on every system, whatever the feed calls its enclosure."""

import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

_BY_TYPE = {
    "audio/mpeg": "mp3",
    "audio/mp3": "mp3",
    "audio/mp4": "m4a",
    "audio/x-m4a": "m4a",
    "audio/aac": "aac",
    "audio/ogg": "ogg",
    "audio/opus": "opus",
    "audio/flac": "flac",
    "audio/wav": "wav",
    "audio/x-wav": "wav",
    "video/mp4": "mp4",
    "video/x-m4v": "m4v",
    "video/webm": "webm",
    "video/ogg": "ogv",
    "video/quicktime": "mov",
    "video/x-matroska": "mkv",
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/gif": "gif",
    "image/webp": "webp",
    "image/avif": "avif",
    "application/pdf": "pdf",
    "application/epub+zip": "epub",
    "application/zip": "zip",
    "application/gzip": "gz",
    "application/x-bittorrent": "torrent",
    "text/plain": "txt",
}
PLAYABLE = frozenset(
    {"m4b", "oga", "avi", "mpg", "mpeg"}
    | {ending for kind, ending in _BY_TYPE.items() if kind.startswith(("audio/", "video/"))}
)
# Files with these endings do not run when they are opened. Every other ending is replaced.
HARMLESS = PLAYABLE | {*_BY_TYPE.values(), "jpeg", "tar", "tgz", "xz", "bz2", "7z", "srt", "vtt"}
_UNKNOWN = "dat"

_PUNCTUATION = re.compile(r'[<>:"/\\|?*\s]+')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.IGNORECASE)
_LONGEST_STEM = 150  # bytes


def ending_of(url: str) -> str:
    return _path(url).suffix[1:].lower()


def file_name(title: str | None, url: str, *media_types: str | None) -> tuple[str, str]:
    """Return a stem and an ending. The title is preferred, as podcasts call every episode "audio.mp3"."""
    ending = ending_of(url)
    if ending not in HARMLESS:
        ending = next((_BY_TYPE[kind] for kind in media_types if kind in _BY_TYPE), _UNKNOWN)
    return safe_stem(title or "") or safe_stem(_path(url).stem) or "download", ending


def _path(url: str) -> PurePosixPath:
    return PurePosixPath(unquote(urlsplit(url).path))


def safe_stem(text: str) -> str:
    # Invisible characters include the bidirectional overrides, which can disguise the ending.
    visible = "".join(each for each in _PUNCTUATION.sub(" ", text) if unicodedata.category(each)[0] != "C")
    # Windows hides endings, and "Invoice.exe.dat" would look like a program.
    stem = re.sub(r"\.(?=[A-Za-z])", " ", visible).lstrip(" .-~")
    stem = " ".join(stem.encode()[:_LONGEST_STEM].decode(errors="ignore").split()).rstrip(" .")
    return f"_{stem}" if _DEVICE.match(stem) else stem
