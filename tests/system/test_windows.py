"""What Towpath asks of Windows, with a stand-in for its libraries."""

import ctypes
import sys
from unittest.mock import Mock, call

import pytest

from towpath import APP_ID
from towpath.interpreter_tuning import tune_for_window
from towpath.profile.paths import Profile
from towpath.system import windows_shell
from towpath.system.instance import Instance, Launch, NotAnswering


@pytest.fixture
def windll(monkeypatch):
    monkeypatch.setattr(ctypes, "windll", Mock(), raising=False)
    monkeypatch.setattr(windows_shell, "sys", Mock(platform="win32"))
    return ctypes.windll


def test_only_a_later_launch_passes_on_its_right_to_the_foreground(windll, tmp_path):
    first = Instance(Profile.at(tmp_path))
    assert first.claim(Launch())
    assert not windll.mock_calls
    with pytest.raises(NotAnswering):
        Instance(Profile.at(tmp_path)).claim(Launch(), timeout=0)
    assert windll.mock_calls == [call.user32.AllowSetForegroundWindow(-1)]


def test_the_process_takes_the_id_of_the_installers_shortcut(windll):
    windows_shell.set_app_id()
    assert windll.mock_calls == [call.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)]


def test_the_switch_interval_survives_rounding_down_to_milliseconds(monkeypatch):
    before = sys.getswitchinterval()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        tune_for_window()
    microseconds = round(sys.getswitchinterval() * 1e6)
    sys.setswitchinterval(before)
    assert microseconds // 1000 == 1
