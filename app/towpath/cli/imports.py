"""The `import` command."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import click

from towpath.cli import prompts
from towpath.cli.arguments import folder_path, json_option
from towpath.cli.output import progress_bar, show_json, tell, warn_of_no_keyring
from towpath.cli.runner import with_library
from towpath.formats.urls import split_credentials
from towpath.library.library import Library
from towpath.model.imports import ImportOutcome, ImportPreview, OnProgress, Stage, StoryCounts
from towpath.model.translation import _, ngettext


@click.command("import")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--dry-run", is_flag=True, help="Say what the file holds, and store nothing.")
@click.option(
    "--star-flag",
    metavar="LETTERS",
    help="The Newsboat flags that stand for a star. Other flags become labels.",
)
@click.option("--follow", is_flag=True, help="Have a folder follow the list at URL as it changes.")
@click.option(
    "--folder", metavar="F", help="With --follow, that folder; by default it is named after the list."
)
@click.option("--old-as-seen", is_flag=True, help="Count the new feeds' stories older than a day as seen.")
@json_option
@with_library
async def import_(
    library: Library,
    source: str,
    dry_run: bool,
    star_flag: str | None,
    follow: bool,
    folder: str | None,
    old_as_seen: bool,
    as_json: bool,
) -> None:
    """Import a list of feeds, an export of stars or another reader's library. Fetches no feed."""
    if follow and not source.lower().startswith(("http://", "https://")):
        raise click.UsageError(_("--follow needs an http or https address, not a file."))
    if folder and not follow:
        raise click.UsageError(_("--folder goes with --follow."))
    if follow and dry_run:
        raise click.UsageError(_("--dry-run does not go with --follow."))
    if star_flag and not star_flag.isalpha():
        raise click.UsageError(_("--star-flag takes letters, such as s."))
    if follow:
        home, result = await library.reading_lists.follow(source, await folder_path(library, folder or ""))
        _tell_following(home.path, split_credentials(source)[0])
        outcome, preview = ImportOutcome(result), None
    else:
        with _progress() as on_progress:
            pending = await library.imports.read(source, on_progress)
        with pending:
            preview = pending.preview
            _tell_preview(preview)
            if dry_run:
                if as_json:
                    show_json({"found": _preview_record(preview), "stored": None})
                return
            star_flags = _star_flags(preview, star_flag)
            with _progress() as on_progress:
                outcome = await pending.store(star_flags=star_flags, on_progress=on_progress)
        for each in preview.listed.following:
            _tell_following(each.folder, each.url)
    if old_as_seen:
        await library.stories.skip_backlog(outcome.feeds.added_ids)
    _tell_outcome(outcome, has_stories=bool(preview and preview.found.stories))
    if as_json:
        show_json({"found": preview and _preview_record(preview), "stored": _outcome_record(outcome)})


@contextmanager
def _progress() -> Iterator[OnProgress]:
    names = {Stage.READING: _("Reading"), Stage.PREPARING: _("Preparing"), Stage.STORING: _("Storing")}
    with progress_bar("") as update:
        yield lambda progress: update(names[progress.stage], progress.done, progress.total)


def _star_flags(preview: ImportPreview, option: str | None) -> str:
    """Return the flags that are stars. Without the option, a user at a terminal is asked."""
    letters = option or ""
    if preview.flags and option is None:
        if sys.stdin.isatty():
            question = _("Which flags stand for a star? The others become labels")
            letters = prompts.ask(question, optional=True)
        else:
            tell(_("To make stars of a flag, import the file again with --star-flag LETTER."))
    if others := [flag for flag in preview.flags if flag not in letters]:
        tell(_("These flags become labels: {flags}.").format(flags=", ".join(others)))
    return letters


def _tell_following(folder: Sequence[str], url: str) -> None:
    tell(_("The folder “{folder}” follows <{url}>.").format(folder="/".join(folder), url=url))


def _tell_preview(preview: ImportPreview) -> None:
    feeds = len(preview.listed.feeds)
    found = [ngettext("{n:,} feed", "{n:,} feeds", feeds).format(n=feeds)]
    found += _in_words(preview.found) if preview.found.stories else []
    tell(_("Found in {kind}: {counts}.").format(kind=", ".join(preview.kinds), counts=", ".join(found)))
    if count := preview.already_there:
        words = ngettext(
            "{n:,} of the stories is here already.", "{n:,} of the stories are here already.", count
        )
        tell(words.format(n=count))
    if preview.flags:
        flags = ", ".join(f"{flag} ({count:,})" for flag, count in preview.flags.items())
        tell(_("Flags: {flags}.").format(flags=flags))
    for reason, count in preview.skipped_stories.items():
        tell(_("Skipped {n:,}: {reason}").format(n=count, reason=reason))


def _tell_outcome(outcome: ImportOutcome, *, has_stories: bool) -> None:
    result = outcome.feeds
    feeds = _("{added} added, {already_there} already there, {skipped} skipped.").format(
        added=result.added, already_there=result.already_there, skipped=len(result.skipped)
    )
    if not has_stories:
        tell(feeds)
    elif result.added or result.already_there or result.skipped:
        tell(_("Feeds: {counts}").format(counts=feeds))
    for skipped in result.skipped:
        tell(_("Skipped “{name}”: {reason}").format(name=skipped.name, reason=skipped.reason))
    if has_stories:
        words = _("Stories: {added:,} added, {already_there:,} already there.")
        tell(words.format(added=outcome.added.stories, already_there=outcome.already_there))
    if marks := _in_words(outcome.added)[1:]:
        tell(_("Marks added: {counts}.").format(counts=", ".join(marks)))
    if count := outcome.left_out:
        words = ngettext(
            "{n:,} story was left out: it is not kept, and you do not follow its feed.",
            "{n:,} stories were left out: they are not kept, and you do not follow their feeds.",
            count,
        )
        tell(words.format(n=count))
    if result.passwords_not_kept:
        warn_of_no_keyring(result.passwords_not_kept)


def _in_words(counts: StoryCounts) -> list[str]:
    """The number of stories, and then of each mark that any has."""
    marks = (
        (counts.seen, _("{n:,} seen")),
        (counts.starred, _("{n:,} starred")),
        (counts.labelled, _("{n:,} with labels")),
        (counts.noted, _("{n:,} with a note")),
    )
    stories = ngettext("{n:,} story", "{n:,} stories", counts.stories).format(n=counts.stories)
    return [stories, *(words.format(n=count) for count, words in marks if count)]


def _preview_record(preview: ImportPreview) -> dict[str, object]:
    return {"feeds": len(preview.listed.feeds), **asdict(preview.found), "flags": dict(preview.flags)}


def _outcome_record(outcome: ImportOutcome) -> dict[str, object]:
    return {"feeds": outcome.feeds.added, **asdict(outcome.added), "left_out": outcome.left_out}
