"""The `export-starred` command."""

import sys
from pathlib import Path

import click

from towpath.cli.output import tell
from towpath.cli.runner import with_library
from towpath.library.library import Library


@click.command("export-starred")
@click.argument("file", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--format",
    "kind",
    type=click.Choice(["html", "json"]),
    help="Bookmarks, or a JSON Feed with the text. By default JSON for a .json file, and otherwise HTML.",
)
@with_library
async def export_starred(library: Library, file: Path | None, kind: str | None) -> None:
    """Write the starred stories, to standard output by default."""
    as_json = kind == "json" if kind else file is not None and file.suffix.lower() == ".json"
    if file is None or file == Path("-"):
        export = await library.starred.export(as_json=as_json)
        sys.stdout.buffer.write(export.content)
    else:
        export = await library.starred.export_to(file, as_json=as_json)
    tell(export.in_words())
