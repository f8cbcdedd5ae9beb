"""Where other feed readers keep their files. Nothing here opens a file."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_RSS_GUARD_FOLDERS = ("rssguard5", "RSS Guard 4")
_QUITERSS = "QuiteRss/QuiteRss/feeds.db"
_NETNEWSWIRE_ACCOUNTS = "Library/Application Support/NetNewsWire/Accounts"
_NETNEWSWIRE_CONTAINER = "Library/Containers/com.ranchero.NetNewsWire-Evergreen"


@dataclass(frozen=True, slots=True)
class FoundLibrary:
    program: str
    path: Path  # what to import: a database, or NetNewsWire's folder of accounts


class _Folders(NamedTuple):
    """The folders that one installation of a program sees."""

    home: Path
    data: Path
    config: Path


def find_libraries(platform: str = sys.platform) -> list[FoundLibrary]:
    """The libraries that exist in their programs' usual places."""
    found: dict[str, FoundLibrary] = {}
    for program, path in _usual_places(platform):
        if os.path.exists(path):  # noqa: PTH110, since Path.exists raises for a forbidden folder
            found.setdefault(os.path.realpath(path), FoundLibrary(program, path))
    libraries = list(found.values())
    # macOS asks the user's permission for a look inside another app's container, but not at it.
    container = Path.home() / _NETNEWSWIRE_CONTAINER
    if platform == "darwin" and os.path.exists(container):  # noqa: PTH110
        libraries.append(FoundLibrary("NetNewsWire", container / "Data" / _NETNEWSWIRE_ACCOUNTS))
    return libraries


def companion_paths(database: Path, program_folder: str, name: str) -> list[Path]:
    """Where the file `name` that belongs to `database` may be: beside it, or in the config folder.

    Only a database in a data folder has a config folder. A copy that lies elsewhere may be from another
    computer, so it is not paired with this one's settings.
    """
    paths, folder = [database.with_name(name)], database.absolute().parent
    if folder.name == program_folder:
        data, own = folder.parent, _own_folders()
        if os.path.realpath(data) == os.path.realpath(own.data):
            paths.append(own.config / program_folder / name)
        if data.parts[-2:] == (".local", "share"):
            paths.append(data.parent.parent / ".config" / program_folder / name)
        elif data.name == "data":  # Flatpak
            paths.append(data.parent / "config" / program_folder / name)
    return paths


def _usual_places(platform: str) -> Iterator[tuple[str, Path]]:
    home = Path.home()
    if platform == "win32":
        data = config = _from_environment("LOCALAPPDATA", home / "AppData/Local")
        rss_guard = quiterss = [_Folders(home, data, config)]
    elif platform == "darwin":
        data, config = home / "Library/Application Support", home / "Library/Preferences"
        rss_guard = quiterss = [_Folders(home, data, config)]
        yield "NetNewsWire", home / _NETNEWSWIRE_ACCOUNTS
    else:
        rss_guard = _installations("rssguard", "io.github.martinrotter.rssguard")
        rss_guard += _installations("rssguard", "io.github.martinrotter.rssguardlite")
        quiterss = _installations("quiterss", "org.quiterss.QuiteRSS")
        for folders in _installations("liferea", "net.sourceforge.liferea"):
            yield "Liferea", folders.data / "liferea/liferea.db"
    if platform != "win32":
        for folders in _installations("newsboat", "org.newsboat.Newsboat"):
            yield "Newsboat", folders.data / "newsboat/cache.db"
            yield "Newsboat", folders.home / ".newsboat/cache.db"
    for folders in rss_guard:
        for name in _RSS_GUARD_FOLDERS:
            yield "RSS Guard", folders.config / name / "database/database.db"
    for folders in quiterss:
        yield "QuiteRSS", folders.data / _QUITERSS


def _installations(snap_name: str, flatpak_id: str) -> list[_Folders]:
    flatpak, snap = Path.home() / ".var/app" / flatpak_id, Path.home() / "snap" / snap_name / "current"
    return [
        _own_folders(),
        _Folders(flatpak, flatpak / "data", flatpak / "config"),
        _Folders(snap, snap / ".local/share", snap / ".config"),
    ]


def _own_folders() -> _Folders:
    home = Path.home()
    data = _from_environment("XDG_DATA_HOME", home / ".local/share")
    return _Folders(home, data, _from_environment("XDG_CONFIG_HOME", home / ".config"))


def _from_environment(variable: str, default: Path) -> Path:
    path = Path(os.environ.get(variable, ""))
    return path if path.is_absolute() else default
