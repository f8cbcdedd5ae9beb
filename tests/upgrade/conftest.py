import shutil
from datetime import datetime

import pytest

from tests.upgrade.releases import RELEASES, Release
from towpath.profile.paths import Profile


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def released_library(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    return folder, release.write("library", folder)


@pytest.fixture
def written(released_library, tmp_path, clock):
    """The release's description of its library. That is copied to "profile", beside "whole.towpath"."""
    folder, description = released_library
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    clock.set(datetime.fromisoformat(description["now"]))
    return description


@pytest.fixture
def profile(written, tmp_path):
    return Profile.at(tmp_path / "profile")


@pytest.fixture
def serve_again(make_publisher):
    """Starts a publisher where the release's was, with the same documents."""

    def serve(description):
        publisher = make_publisher(port=description["port"])
        for path, body in description["served"].items():
            publisher.serve(path, body)
        return publisher

    return serve
