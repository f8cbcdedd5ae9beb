"""The commands that fetch and show: refresh, river, feeds and watch."""

import asyncio
import signal
from contextlib import suppress
from gettext import gettext as _
from gettext import ngettext

import click

from towpath.cli import records
from towpath.cli.output import progress_bar, show, show_json, tell
from towpath.cli.runner import QUERY_SETTINGS, json_option, with_library
from towpath.library.library import Library
from towpath.library.reading_lists import checked_in_words
from towpath.model.status import Change
from towpath.model.stories import Place, Story, View

PAGE = 200


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--force", is_flag=True, help="Check all feeds, due or not. Pauses and 410 are still obeyed.")
@with_library
async def refresh(library: Library, urls: tuple[str, ...], force: bool) -> None:
    """Check the feeds that are due, or just those named."""
    feed_ids = [(await library.subscriptions.at(url)).id for url in urls]
    await library.tidy()
    for checked in [] if urls else await library.reading_lists.check(force=force):
        if checked.error or checked.added or checked.left:
            tell(f"<{checked.url}>: {checked_in_words(checked)}")
    with progress_bar(library):
        await library.relay.catch_up()
        result = await library.poller.refresh(force=force, feed_ids=feed_ids or None)
        if result.checked:
            await library.relay.catch_up()  # the checks may have found hubs
    articles = await library.media.full_texts.catch_up()
    await library.media.offline.catch_up()
    for feed, error in result.failed:
        tell(f"{feed.title} <{feed.url}>: {error}")
    counts = [
        (result.checked, ngettext("{n} feed checked", "{n} feeds checked", result.checked)),
        (result.new_stories, ngettext("{n} new story", "{n} new stories", result.new_stories)),
    ]
    extras = [
        (articles, ngettext("{n} full text fetched", "{n} full texts fetched", articles)),
        (len(result.failed), _("{n} failed")),
        (result.paused, _("{n} left alone at the server’s request")),
        (result.offline, _("{n} not reached because this computer seems to be offline")),
        (result.elsewhere, _("{n} left to another Towpath that is checking feeds")),
    ]
    tell(", ".join(words.format(n=n) for n, words in counts + [each for each in extras if each[0]]) + ".")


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
        View(query=records.query_text(query), favourites=favourites, muted=muted, every_copy=True),
        0,
    )
    last: Place | None = None
    while stories := await library.stories.older(view, last, min(PAGE, limit - shown) if limit else PAGE):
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
async def feeds(library: Library, as_json: bool) -> None:
    """List the feeds and how each is doing, troubled ones first."""
    folders = {folder.id: folder for folder in await library.folders.all()}
    report = await library.subscriptions.health()
    for health in report:
        folder = folders.get(health.feed.folder_id or 0)
        if as_json:
            show_json(records.feed_record(health, folder))
        else:
            show(*records.feed_lines(health, folder))
    if not (report or as_json):
        tell(_("No feeds yet. Try “towpath import” or “towpath add”."))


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
    whole = await library.media.full_texts.of(bodies) if as_json else {}
    for story in stories:
        if as_json:
            show_json(records.story_record(story, bodies.get(story.id, ""), whole.get(story.id)))
        else:
            show(*records.story_lines(story))


COMMANDS = (refresh, river, feeds, watch)
