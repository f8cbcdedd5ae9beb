import os
import sys

import pytest

from towpath.store.other_readers.places import FoundLibrary, find_libraries


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


@pytest.mark.parametrize(
    ("platform", "program", "path"),
    [
        ("linux", "Liferea", ".local/share/liferea/liferea.db"),
        ("linux", "Liferea", ".var/app/net.sourceforge.liferea/data/liferea/liferea.db"),
        ("linux", "Newsboat", ".newsboat/cache.db"),
        ("linux", "Newsboat", ".local/share/newsboat/cache.db"),
        ("linux", "Newsboat", "snap/newsboat/current/.newsboat/cache.db"),
        ("linux", "RSS Guard", ".config/RSS Guard 4/database/database.db"),
        (
            "linux",
            "RSS Guard",
            ".config/rssguard5/database/database.db",
        ),
        ("linux", "QuiteRSS", ".local/share/QuiteRss/QuiteRss/feeds.db"),
        ("darwin", "Newsboat", ".newsboat/cache.db"),
        ("darwin", "NetNewsWire", "Library/Application Support/NetNewsWire/Accounts"),
        ("darwin", "RSS Guard", "Library/Preferences/RSS Guard 4/database/database.db"),
        ("darwin", "QuiteRSS", "Library/Application Support/QuiteRss/QuiteRss/feeds.db"),
        ("win32", "RSS Guard", "AppData/Local/RSS Guard 4/database/database.db"),
        ("win32", "QuiteRSS", "AppData/Local/QuiteRss/QuiteRss/feeds.db"),
    ],
)
def test_a_library_is_found_once_in_its_usual_place(home, platform, program, path):
    assert find_libraries(platform) == []
    touch(home / path)
    assert find_libraries(platform) == [FoundLibrary(program, home / path)]


def test_the_xdg_variables_are_followed(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "elsewhere"))
    database = touch(home / "elsewhere/liferea/liferea.db")
    assert find_libraries("linux") == [FoundLibrary("Liferea", database)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_nothing_is_opened(home):
    (home / ".newsboat").mkdir()
    os.mkfifo(home / ".newsboat/cache.db")  # opening it would never return
    assert [found.program for found in find_libraries("linux")] == ["Newsboat"]


def test_a_macos_container_is_offered_without_a_look_inside(home):
    container = home / "Library/Containers/com.ranchero.NetNewsWire-Evergreen"
    container.mkdir(parents=True)
    accounts = container / "Data/Library/Application Support/NetNewsWire/Accounts"
    assert find_libraries("darwin") == [FoundLibrary("NetNewsWire", accounts)]
