"""The `reindex` command."""

import click

from towpath.cli.runner import with_library
from towpath.library.library import Library


@click.command()
@with_library
async def reindex(library: Library) -> None:
    """Build the search index again from the stories."""
    await library.rebuilds.rebuild_index()
