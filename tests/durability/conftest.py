import pytest

from tests.support.commands import Towpath


@pytest.fixture
def towpath(tmp_path):
    """The command line, on the same profile as `library`."""
    return Towpath(tmp_path / "profile")
