import asyncio
import io
import signal

import click
import pytest

from towpath.cli import prompts


class Interrupted(io.StringIO):
    """A terminal at which the user presses Ctrl+C, and answers if the question is still there."""

    def readline(self):
        signal.raise_signal(signal.SIGINT)
        return "y\n"


@pytest.mark.parametrize("question", [prompts.ask, prompts.confirm])
def test_ctrl_c_ends_a_question_at_once(question, monkeypatch):
    monkeypatch.setattr("sys.stdin", Interrupted())

    async def command():
        question("Go ahead?")

    with pytest.raises(click.Abort):
        asyncio.run(command())
