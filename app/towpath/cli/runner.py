"""Running a command against the library."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from towpath.cli.arguments import profile_folder
from towpath.cli.output import plain, tell, upgrade_progress
from towpath.interpreter_tuning import collect_less_often
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


def with_library(command: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Pass the open library to an async command. A TowpathError prints its message and exits with 1."""

    async def run(**options: Any) -> None:
        with upgrade_progress() as show_progress:
            library = await Library.open(profile_folder(), on_upgrade=show_progress)
        try:
            if options.get("query"):
                await _complete_the_index(library)
            await command(library, **options)
            if library.write_error:
                tell(_with_remedy(library.write_error))
        finally:
            await library.close()

    @wraps(command)
    def callback(**options: Any) -> None:
        collect_less_often()
        with failures_as_messages():
            asyncio.run(run(**options))

    return callback


@contextmanager
def failures_as_messages() -> Iterator[None]:
    try:
        yield
    except TowpathError as error:
        raise click.ClickException(plain(_with_remedy(error))) from error


async def _complete_the_index(library: Library) -> None:
    """Finish any rebuild of the search index, so that a query misses no story."""
    if await library.rebuilds.index_is_complete():
        return
    tell(_("Rebuilding the search index…"))
    try:
        await library.rebuilds.finish_index()
    except TowpathError as error:
        if error.kind is not ErrorKind.UNWRITABLE:
            raise
        tell(_("The search index cannot be rebuilt just now, so older stories may be missed."))


def _with_remedy(error: TowpathError) -> str:
    if error.kind is not ErrorKind.DAMAGED:
        return str(error)
    return _(
        "{cause} “towpath restore --rescue” rebuilds it from what can still be read and from its daily "
        "backups. “towpath restore FILE” uses a backup of your choice."
    ).format(cause=error)
