import io
import sys

import click
import pytest

from tests.support.feeds import rss
from towpath.cli.subscriptions import _find
from towpath.model.errors import TowpathError


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def bare(publisher):
    return publisher.serve("/", rss(), host="news.test").removeprefix("http://")


async def test_a_script_is_told_what_to_add(library, publisher, bare, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    with pytest.raises(TowpathError, match=f"add http://{bare} instead"):
        await _find(library, bare)
    assert publisher.requests == []


async def test_a_terminal_is_asked_and_the_default_is_no(library, publisher, bare, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("\ny\n"))
    with pytest.raises(click.Abort):
        await _find(library, bare)
    assert publisher.requests == []
    assert [found.url for found in await _find(library, bare)] == [f"http://{bare}"]
