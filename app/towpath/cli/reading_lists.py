"""The commands for reading lists and starred stories."""

import sys
from gettext import gettext as _
from pathlib import Path

import click

from towpath.cli.output import show, show_json, tell, timestamp
from towpath.cli.runner import json_option, with_library
from towpath.formats.urls import for_display
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError


@click.command()
@json_option
@with_library
async def lists(library: Library, as_json: bool) -> None:
    """List the folders that follow a reading list, and how each list is doing."""
    following = [("/".join(each.path), each.follows) for each in await library.folders.all() if each.follows]
    for folder, followed in following:
        if as_json:
            times = {"last_check": followed.checked_at, "next_check": followed.next_check}
            show_json({"url": followed.url, "folder": folder, **times, "error": followed.error})
        else:
            next_check = _("Next check {when}.").format(when=timestamp(followed.next_check))
            show(folder, *(f"  {line}" for line in (followed.url, followed.error, next_check) if line), "")
    if not (following or as_json):
        tell(_("No folder follows a list. Try “towpath import URL --follow”."))


@click.command()
@click.argument("what", metavar="URL_OR_FOLDER")
@with_library
async def unfollow(library: Library, what: str) -> None:
    """Stop following a reading list. Its folder and feeds stay."""
    folder = next((each for each in await library.folders.all() if "/".join(each.path) == what), None)
    if folder is None and "://" in what:
        folder = await library.reading_lists.folder_of(what)
    if folder is None or folder.follows is None:
        words = _("“{name}” is neither a reading list that you follow nor its folder.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(name=for_display(what)))
    await library.reading_lists.stop(folder.follows)
    await library.reading_lists.forget_stopped()
    tell(_("“{folder}” no longer follows a list. Its feeds stay.").format(folder=folder.name))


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


COMMANDS = (lists, unfollow, export_starred)
