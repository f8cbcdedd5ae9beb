"""The .desktop files of Linux desktops."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from towpath import APP_ID

LAUNCHER = f"{APP_ID}.desktop"  # desktops match it to the window's app id, and to the AppStream id
NAME = "towpath"  # of the icon, and of the entry that starts Towpath at login
OPML_TYPE = "text/x-opml+xml"

_PLAIN_WORD = re.compile(r"[\w/.+%-]+")


def launcher(command: Sequence[str], icon: str = NAME) -> str:
    return _entry(
        command,
        icon,
        f"Exec={_command_line(command)} %u",
        "GenericName=Feed Reader",
        "Categories=Network;Feed;News;",
        "Keywords=RSS;Atom;OPML;news;podcast;",
        f"MimeType={OPML_TYPE};x-scheme-handler/feed;",
        "StartupNotify=true",
        "StartupWMClass=Towpath",
        "X-GNOME-UsesNotifications=true",
    )


def at_login(command: Sequence[str]) -> str:
    return _entry(command, NAME, f"Exec={_command_line(command)}")


def user_folder(variable: str, default: str) -> Path:
    """The folder in an XDG variable, or `default` in the home folder. XDG says to ignore relative paths."""
    chosen = Path(os.environ.get(variable, ""))
    return chosen if chosen.is_absolute() else Path.home() / default


def _entry(command: Sequence[str], icon: str, *more: str) -> str:
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        "Name=Towpath",
        "Comment=Read all your feeds as one river of news",
        f"Icon={_value(icon)}",
        f"TryExec={_value(command[0])}",  # hides the entry once the program is gone
        "Terminal=false",
        *more,
    )
    return "\n".join(lines) + "\n"


def _command_line(command: Sequence[str]) -> str:
    def quoted(word: str) -> str:
        return word if _PLAIN_WORD.fullmatch(word) else '"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"'

    return _value(" ".join(map(quoted, command)).replace("%", "%%"))


def _value(text: str) -> str:
    return text.translate({ord("\\"): r"\\", ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t"})
