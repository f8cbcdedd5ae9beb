"""The commands for stories: `river`, `watch`, `mark`, `export-starred` and `reindex`."""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

from towpath.cli import records
from towpath.cli.arguments import QUERY_SETTINGS, json_option, query_text
from towpath.cli.output import show, show_json, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change
from towpath.model.stories import Place, Story, View
from towpath.model.translation import _, ngettext

PAGE_SIZE = 200


@click.command(context_settings=QUERY_SETTINGS)
@click.argument("query", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(min=0), default=50, show_default=True, metavar="N", help="0 is all."
)
@click.option("--favourites", is_flag=True, help="Only the unseen stories of favourite feeds.")
@click.option("--starred", is_flag=True, help="Only starred stories, with the latest star first.")
@click.option("--muted", is_flag=True, help="Only what mutes hide.")
@json_option
@with_library
async def river(
    library: Library,
    query: tuple[str, ...],
    limit: int,
    favourites: bool,
    starred: bool,
    muted: bool,
    as_json: bool,
) -> None:
    """Print the stories that match QUERY, or all, newest first."""
    if starred and muted:
        raise click.UsageError(_("--starred and --muted cannot go together."))
    view = View(
        query=query_text(query), favourites=favourites, starred=starred, muted=muted, with_duplicates=True
    )
    shown = 0
    last: Place | None = None
    while stories := await library.stories.older(
        view, last, min(PAGE_SIZE, limit - shown) if limit else PAGE_SIZE
    ):
        await _show_stories(library, stories, as_json)
        shown, last = shown + len(stories), stories[-1].place
    if not (shown or as_json):
        tell(
            _("No story matches.")
            if query or favourites or starred or muted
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


@click.command("export-starred")
@click.argument("file", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--format",
    "kind",
    type=click.Choice(["html", "json", "markdown"]),
    help="Bookmarks, a JSON Feed with the text, or Markdown files in the folder FILE. "
    "By default Markdown for a folder, JSON for a .json file, and otherwise HTML.",
)
@with_library
async def export_starred(library: Library, file: Path | None, kind: str | None) -> None:
    """Write the stories that have a star, a label or a note, to standard output by default."""
    file = None if file == Path("-") else file
    is_folder = file is not None and await asyncio.to_thread(file.is_dir)
    as_json = kind == "json" if kind else file is not None and file.suffix.lower() == ".json"
    if kind == "markdown" or (is_folder and not kind):
        if file is None:
            raise click.UsageError(_("A Markdown export needs a folder."))
        export = await library.starred.export_markdown(file)
    elif file is None:
        export = await library.starred.export(sys.stdout.buffer, as_json=as_json)
    else:
        export = await library.starred.export_to(file, as_json=as_json)
    tell(export.in_words())


@click.command()
@with_library
async def reindex(library: Library) -> None:
    """Build the search index again from the stories."""
    await library.rebuilds.rebuild_index()


async def _show_stories(library: Library, stories: list[Story], as_json: bool) -> None:
    bodies = await library.stories.bodies(story.id for story in stories) if as_json else {}
    full_texts = await library.media.full_texts.of(bodies) if as_json else {}
    for story in stories:
        if as_json:
            show_json(records.story_record(story, bodies.get(story.id, ""), full_texts.get(story.id)))
        else:
            show(*records.story_lines(story))
