"""The `mark` command."""

from gettext import ngettext

import click

from towpath.cli.arguments import (
    json_option,
)
from towpath.cli.output import show_json, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError


@click.command()
@click.argument("state", type=click.Choice(["seen", "unseen", "starred", "unstarred"]))
@click.argument("story_ids", nargs=-1, required=True, type=int, metavar="ID...")
@json_option
@with_library
async def mark(library: Library, state: str, story_ids: tuple[int, ...], as_json: bool) -> None:
    """Mark stories, by the id in “river --json”. If any id is unknown, nothing is marked."""
    wanted = list(dict.fromkeys(story_ids))
    known = {story.id for story in await library.stories.by_ids(wanted)}
    if unknown := [str(each) for each in wanted if each not in known]:
        words = ngettext(
            "No story has the id {ids}. Nothing has been marked.",
            "No stories have the ids {ids}. Nothing has been marked.",
            len(unknown),
        )
        raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(ids=", ".join(unknown)))
    if state in ("seen", "unseen"):
        await library.stories.mark_seen(wanted, state == "seen")
    else:
        await library.stories.star_all(wanted, state == "starred")
    if as_json:
        for story in await library.stories.by_ids(wanted):
            show_json({"id": story.id, "seen": story.seen, "starred": story.starred})
    tell(ngettext("{n} story marked.", "{n} stories marked.", len(wanted)).format(n=len(wanted)))
