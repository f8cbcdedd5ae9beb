"""Running a command against the library."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

import click

from towpath.cli.output import plain
from towpath.library import Library
from towpath.model.trouble import TowpathError

# A query may hold words such as -not, and then -h must not be help either.
QUERY_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def with_library(command: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Call an async command with the open library first. A TowpathError is its message and exit status 1."""

    async def run(**options: Any) -> None:
        library = await Library.open(click.get_current_context().find_root().params["profile"])
        try:
            await command(library, **options)
        finally:
            await library.close()

    @wraps(command)
    def callback(**options: Any) -> None:
        try:
            asyncio.run(run(**options))
        except TowpathError as error:
            raise click.ClickException(plain(str(error))) from error

    return callback
