import pytest

from towpath.__main__ import plain_launch
from towpath.cli.main import towpath


@pytest.mark.parametrize("from_environment", [None, "", "other"])
@pytest.mark.parametrize("line", ["", "--hidden", "--profile mine", "--profile mine --hidden"])
def test_a_plain_launch_is_read_as_click_reads_it(line, from_environment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "other"):
        (tmp_path / name).mkdir()
    environment = {} if from_environment is None else {"TOWPATH_PROFILE": from_environment}
    monkeypatch.setenv("TOWPATH_PROFILE", from_environment or "")
    parsed = towpath.make_context("towpath", line.split()).params
    assert plain_launch(line.split(), environment) == (parsed["profile"], parsed["hidden"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["-h"],
        ["refresh"],
        ["a.opml", "--hidden"],
        ["--profile"],
        ["--profile", "--hidden"],
        ["--profile", __file__],
    ],
)
def test_anything_else_is_left_to_click(arguments):
    assert plain_launch(arguments, {}) is None
