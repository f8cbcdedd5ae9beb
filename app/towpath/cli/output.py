"""Writing to the terminal. Control characters are removed, so a feed cannot send escape sequences."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from towpath.library.library import Library
from towpath.model.status import Change
from towpath.model.translation import _, ngettext
from towpath.model.upgrades import UpgradeProgress

# Control characters, line separators, and bidirectional overrides.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _NOT_TEXT.sub(" ", text)


def show(*lines: str) -> None:
    """Print a command's results, on standard output."""
    print(*map(plain, lines), sep="\n", flush=True)


def show_json(record: dict[str, object]) -> None:
    print(json.dumps(record, default=timestamp), flush=True)


def tell(*lines: str) -> None:
    """Print a message for the user, on standard error."""
    print(*map(plain, lines), sep="\n", file=sys.stderr)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


@contextmanager
def upgrade_progress() -> Iterator[Callable[[UpgradeProgress], None]]:
    """Yields a listener that prints a line for each stage. On a terminal, a percentage follows it."""
    on_terminal, current = sys.stderr.isatty(), ""

    def follow(progress: UpgradeProgress) -> None:
        nonlocal current
        if progress.description != current:
            current = progress.description
            tell(current)
        if on_terminal and progress.percent:
            print(f"{progress.percent:3}%", end="\r", file=sys.stderr, flush=True)

    try:
        yield follow
    finally:
        if on_terminal and current:
            print("    ", end="\r", file=sys.stderr, flush=True)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[str, int, int | None], None]]:
    """Yields a function of a description, a count and a total, which it shows if on a terminal."""
    if not sys.stderr.isatty():
        yield lambda description, done, total: None
        return

    # rich takes 30 ms to import, which every command and every launch of the window would pay.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda description, done, total: bar.update(
            task, description=description, completed=done, total=total
        )


@contextmanager
def refresh_progress(library: Library) -> Iterator[None]:
    description = _("Checking feeds")
    with progress_bar(description) as update:

        def follow(change: Change) -> None:
            if change is Change.PROGRESS and (progress := library.poller.progress).total:
                update(description, progress.done, progress.total)

        stop = library.changes.listen(follow)
        try:
            yield
        finally:
            stop()


def warn_of_no_keyring(passwords: int) -> None:
    tell(
        ngettext(
            "There is no system keyring, so the password is kept only until this command ends.",
            "There is no system keyring, so the passwords are kept only until this command ends.",
            passwords,
        )
    )
