"""Asking the user at the terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click


def ask(question: str, *, secret: bool = False, optional: bool = False) -> str:
    with _interruptible():
        answer: str = click.prompt(
            question, default="" if optional else None, show_default=False, hide_input=secret, err=True
        )
    return answer


def confirm(question: str, *, abort: bool = False) -> bool:
    with _interruptible():
        return click.confirm(question, abort=abort, err=True)


@contextmanager
def _interruptible() -> Iterator[None]:
    """On Ctrl+C `asyncio.run` cancels the command, which cannot notice that while it waits for a line."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
