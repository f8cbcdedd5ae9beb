"""The commands for OPML files and reading lists: `export`, `lists` and `unfollow`."""

import sys
from pathlib import Path

import click

from towpath.cli.arguments import find_folder, json_option
from towpath.cli.output import show, show_json, tell, timestamp
from towpath.cli.runner import with_library
from towpath.formats.urls import for_display
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, allow_dash=True))
@with_library
async def export(library: Library, file: Path | None) -> None:
    """Write the subscriptions as OPML, to standard output by default."""
    if file is None or file == Path("-"):
        sys.stdout.buffer.write(await library.opml.export())
    else:
        await library.opml.export_to(file)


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
    folder = await find_folder(library, what)
    if folder is None and "://" in what:
        folder = await library.reading_lists.folder_of(what)
    if folder is None or folder.follows is None:
        words = _("“{name}” is neither a reading list that you follow nor its folder.")
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(name=for_display(what)))
    await library.reading_lists.stop(folder.follows)
    await library.reading_lists.forget_stopped()
    tell(_("“{folder}” no longer follows a list. Its feeds stay.").format(folder=folder.name))
