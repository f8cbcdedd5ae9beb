import asyncio
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.waiting import eventually
from towpath.model.status import Change
from towpath.profile.paths import Profile
from towpath.system.instance import Instance, Launch, NotAnswering, absolute_if_file

HOLD = """
import pathlib, sys
from towpath.profile.paths import Profile
from towpath.system.instance import Instance, Launch

instance = Instance(Profile.at(pathlib.Path(sys.argv[1])))
print(instance.claim(Launch()), flush=True)
input()
"""


@pytest.fixture
def profile(tmp_path):
    return Profile.at(tmp_path / "profile")


@contextmanager
def deaf_window(profile):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, profile.data], text=True, **pipes) as process:
        try:
            assert process.stdout.readline() == "True\n"
            yield process
        finally:
            process.kill()


async def test_a_later_launch_is_handed_to_the_first(library, profile):
    first, taken = Instance(profile), []
    assert first.claim(Launch())
    library.changes.listen(lambda change: change is Change.LAUNCHED and taken.extend(first.take_launches()))
    library.start()
    launch = Launch("/lists/Flüsse \udcff.opml", activation_token="abc")
    assert not await asyncio.to_thread(Instance(profile).claim, launch)
    assert taken == [launch]


def test_each_profile_has_its_own(profile, tmp_path):
    with deaf_window(profile):
        assert Instance(Profile.at(tmp_path / "other")).claim(Launch(), timeout=0)


async def test_a_waiting_launch_takes_over_from_one_that_crashes(profile):
    second = Instance(profile)
    with deaf_window(profile) as first:
        claiming = asyncio.ensure_future(asyncio.to_thread(second.claim, Launch("feed://a.example")))
        await eventually(lambda: list(profile.run.glob("*.launch")))
        first.kill()
        assert await claiming
    assert second.take_launches() == []  # or it would offer its own address twice


def test_a_window_that_never_answers_is_reported(profile):
    with deaf_window(profile), pytest.raises(NotAnswering, match="does not answer"):
        Instance(profile).claim(Launch("feed://a.example"), timeout=0.1)
    assert Instance(profile).take_launches() == []


def test_a_damaged_note_is_thrown_away(profile):
    profile.create()
    (profile.run / "1.launch").write_text('{"offe')
    assert Instance(profile).take_launches() == []
    assert not list(profile.run.glob("*.launch"))


def test_a_file_is_handed_over_by_its_whole_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.opml").touch()
    assert absolute_if_file("list.opml") == str(tmp_path / "list.opml")
    for address in ("a.example/feed", "feed://a.example", "https://a.example/" + "x" * 5000):
        assert absolute_if_file(address) == address
