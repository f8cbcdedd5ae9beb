from types import SimpleNamespace

import pytest

from towpath.model.documents import OpmlList, Skipped
from towpath.model.imports import FileKind, ImportedStory
from towpath.store.other_readers.databases import read_database


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def read(tmp_path_factory):
    """Reads a database, and sorts what it yields by type."""

    def read_(database):
        values = list(read_database(database, tmp_path_factory.mktemp("scratch")))
        [kind], [listed], stories, skipped = (
            [value for value in values if isinstance(value, wanted)]
            for wanted in (FileKind, OpmlList, ImportedStory, Skipped)
        )
        return SimpleNamespace(kind=kind.name, listed=listed, stories=stories, skipped=skipped)

    return read_
