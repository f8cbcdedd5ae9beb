"""Moving the images of kept stories between their files and a table, `luggage`, in a full backup."""

import re
from contextlib import suppress
from sqlite3 import Connection

from towpath.profile.paths import Profile
from towpath.store.backup import introspection

_NAME = re.compile(r"[0-9]+/[0-9a-f]+")


def pack(backup: Connection, profile: Profile) -> None:
    backup.execute("BEGIN")
    with backup:
        backup.execute("CREATE TABLE luggage (name TEXT NOT NULL, content BLOB NOT NULL)")
        for file in profile.starred.glob("*/*"):
            if _NAME.fullmatch(name := f"{file.parent.name}/{file.name}"):
                with suppress(FileNotFoundError):  # the story has just ceased to be kept
                    backup.execute("INSERT INTO luggage VALUES (?, ?)", (name, file.read_bytes()))


def unpack(restored: Connection, profile: Profile) -> None:
    """Existing files stay. Each file is named by a hash of its URL, so different images do not collide."""
    if "luggage" not in introspection.names(restored):
        return
    profile.starred.mkdir(mode=0o700, exist_ok=True)
    for name, content in restored.execute("SELECT CAST(name AS TEXT), CAST(content AS BLOB) FROM luggage"):
        if _NAME.fullmatch(name):
            file = profile.starred / name
            file.parent.mkdir(mode=0o700, exist_ok=True)
            file.write_bytes(content)
    restored.execute("DROP TABLE luggage")
