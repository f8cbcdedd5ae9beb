import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.system.log import FILE_BYTES, OLDER_FILES, without_secrets


@pytest.mark.parametrize(
    ("written", "logged"),
    [
        ("GET https://ann:hunter2@a.example/feed failed", "GET https://a.example/… failed"),
        ("at 'https://a.example:8443/rss?auth=hunter2'.", "at 'https://a.example:8443/…'."),
        ("https://a.example/private/hunter2.xml", "https://a.example/…"),
        ("https://relay.example/pair#hunter2", "https://relay.example/…"),
        ("socks5://ann:hun/ter2@proxy.example", "socks5://…"),
        ("feed:https://a.example?hunter2", "feed:https://a.example/…"),
        ("bad target b'/rss?key=hunter2'", "bad target b'/rss?…"),
        ("Credentials(name='ann', password='hun ter\\'2')", "Credentials(name='ann', password=…)"),
        ('{"token": "hunter2", "n": 1}', '{"token": …, "n": 1}'),
        ("Authorization: Basic YW5uOmh1bnRlcjI=", "Authorization: Basic …"),
        ("KeyError: '" + "9f" * 24 + "'", "KeyError: '…'"),
    ],
)
def test_secrets_are_taken_out(written, logged):
    assert without_secrets(written) == logged


def test_a_traceback_stays_useful():
    text = 'File "/usr/lib/towpath/net/client.py", line 12, in a_function_with_a_very_long_name_indeed\n'
    text += "Feed 7: The password was refused by a.example (401). Is it right?"
    assert without_secrets(text) == text


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), max_size=12))
def test_no_punctuation_in_a_password_lets_it_through(noise):
    assert "hunter" not in without_secrets(f"https://ann:hunter{noise}hunter@a.example/feed?k={noise}hunter")


def test_uncaught_errors_reach_a_log_that_rotates(tmp_path):
    program = """
import logging, pathlib, sys, threading
from towpath.profile.paths import Profile
from towpath.system.log import start_logging

start_logging(Profile.at(pathlib.Path(sys.argv[1])))
for _ in range(3000):
    logging.getLogger("towpath.intake").info("words " * 150)
address = "https://a.example/feed?key=" + "hunter2"
thread = threading.Thread(target=lambda: {}[address])
thread.start()
thread.join()
raise ValueError(address)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    files = list((tmp_path / "logs").iterdir())
    assert len(files) == 1 + OLDER_FILES
    assert all(file.stat().st_size <= FILE_BYTES * 1.01 for file in files)
    logged = "".join(file.read_text(encoding="utf-8") for file in files)
    assert "KeyError: 'https://a.example/…'" in logged
    assert "ValueError: https://a.example/…" in logged
    assert "hunter2" not in logged + done.stderr


def test_a_key_in_a_host_name_is_left_out():
    host = "k7d2m9x4q1w8z5r3.feeds.example.org"
    logged = without_secrets(f"{host} did not answer for https://{host}/rss")
    assert logged == "….feeds.example.org did not answer for https://….feeds.example.org/…"
