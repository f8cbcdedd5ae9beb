"""The `river` and `watch` commands, which print stories."""

import asyncio
import signal
from contextlib import suppress
from gettext import gettext as _

import click

from towpath.cli import records
from towpath.cli.arguments import (
    QUERY_SETTINGS,
    json_option,
    query_text,
)
from towpath.cli.output import show, show_json, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.status import Change
from towpath.model.stories import Place, Story, View

PAGE_SIZE = 200


@click.command(context_settings=QUERY_SETTINGS)
@click.argument("query", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(min=0), default=50, show_default=True, metavar="N", help="0 is all."
)
@click.option("--favourites", is_flag=True, help="Only the unseen stories of favourite feeds.")
@click.option("--muted", is_flag=True, help="Only what mutes hide.")
@json_option
@with_library
async def river(
    library: Library, query: tuple[str, ...], limit: int, favourites: bool, muted: bool, as_json: bool
) -> None:
    """Print the stories that match QUERY, or all, newest first."""
    view, shown = (
        View(query=query_text(query), favourites=favourites, muted=muted, every_copy=True),
        0,
    )
    last: Place | None = None
    while stories := await library.stories.older(
        view, last, min(PAGE_SIZE, limit - shown) if limit else PAGE_SIZE
    ):
        await _show_stories(library, stories, as_json)
        shown, last = shown + len(stories), stories[-1].place
    if not (shown or as_json):
        tell(
            _("No story matches.")
            if query or favourites or muted
            else _("No stories yet. Try “towpath add” or “towpath refresh”.")
        )


@click.command()
@json_option
@with_library
async def watch(library: Library, as_json: bool) -> None:
    """Run with no window, and print each story as it is stored."""
    watching = asyncio.current_task()
    assert watching is not None
    with suppress(NotImplementedError):  # Windows has no SIGTERM to handle
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, watching.cancel)
    stored = library.changes.watch(Change.STORIES)
    last = await library.stories.last_stored()
    library.start()
    tell(_("Watching. Ctrl+C stops."))
    with suppress(asyncio.CancelledError):
        while True:
            stored.clear()
            while stories := await library.stories.stored_after(last):
                await _show_stories(library, stories, as_json)
                last = stories[-1].id
            await stored.wait()


async def _show_stories(library: Library, stories: list[Story], as_json: bool) -> None:
    bodies = await library.stories.bodies(story.id for story in stories) if as_json else {}
    full_texts = await library.media.full_texts.of(bodies) if as_json else {}
    for story in stories:
        if as_json:
            show_json(records.story_record(story, bodies.get(story.id, ""), full_texts.get(story.id)))
        else:
            show(*records.story_lines(story))
