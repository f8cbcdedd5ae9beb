"""The commands `label` and `note`."""

import click

from towpath.cli.arguments import json_option
from towpath.cli.output import show_json, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import Story
from towpath.model.translation import _


def _whole_text(_context: click.Context, _parameter: click.Parameter, text: str) -> str:
    """Refuse an argument with bytes that Python could not decode, since storing it would drop them."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise click.BadParameter(_("It is not in this system’s text encoding.")) from None
    return text


@click.command()
@click.argument("story_id", type=int, metavar="ID")
@click.argument("name", callback=_whole_text)
@click.option("--remove", is_flag=True, help="Take the label off the story.")
@json_option
@with_library
async def label(library: Library, story_id: int, name: str, remove: bool, as_json: bool) -> None:
    """Label a story, by the id in “river --json”."""
    await _story(library, story_id)
    await (library.labels.remove if remove else library.labels.add)(story_id, name)
    story = await _story(library, story_id)
    if as_json:
        show_json(_record(story))
    tell(_("Labels: {names}").format(names=", ".join(story.labels)) if story.labels else _("No labels."))


# A note may start with a dash, as a list does.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("story_id", type=int, metavar="ID")
@click.argument("text", callback=_whole_text)
@json_option
@with_library
async def note(library: Library, story_id: int, text: str, as_json: bool) -> None:
    """Replace a story's note. An empty TEXT removes it."""
    if text.startswith("--") and text[2:].isalpha():  # a mistyped option must not replace the note
        raise click.NoSuchOption(text)
    await _story(library, story_id)
    await library.notes.save(story_id, text)
    story = await _story(library, story_id)
    if as_json:
        show_json(_record(story))
    tell(_("Note saved.") if story.note else _("Note removed."))


async def _story(library: Library, story_id: int) -> Story:
    for story in await library.stories.by_ids([story_id]):
        return story
    raise TowpathError(ErrorKind.NOT_POSSIBLE, _("No story has the id {id}.").format(id=story_id))


def _record(story: Story) -> dict[str, object]:
    return {"id": story.id, "labels": story.labels, "note": story.note or None}
