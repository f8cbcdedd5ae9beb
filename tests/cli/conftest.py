import pytest

from tests.support.commands import Towpath


@pytest.fixture
def towpath(tmp_path):
    return Towpath(tmp_path / "profile")
