import pytest

from tests.support.imports import archive


@pytest.fixture
def read(library, tmp_path):
    """Reads an archive of the exports. The result can be stored several times, which spares reading again."""
    opened = []

    async def read_(*exports, feeds=(), into=library):
        opened.append(await into.imports.read(archive(tmp_path / "export.zip", *exports, feeds=feeds)))
        return opened[-1]

    yield read_
    for pending in opened:
        pending.close()
