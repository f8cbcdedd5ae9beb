"""The `rules` commands."""

from dataclasses import asdict
from datetime import timedelta

import click

from towpath.cli import records
from towpath.cli.arguments import QUERY_SETTINGS, json_option, query_text
from towpath.cli.output import show, show_json, tell, timestamp
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.library.stories import COUNT_UP_TO
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.rules import RuleKind
from towpath.model.stories import View
from towpath.model.translation import _, ngettext

DURATIONS = {"day": timedelta(days=1), "week": timedelta(weeks=1), "month": timedelta(days=30)}
DRY_RUN_STORIES = 10


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def rules(context: click.Context, as_json: bool) -> None:
    """List, add and remove saved rivers, mutes and alerts."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@rules.command("list")
@json_option
@with_library
async def list_(library: Library, as_json: bool) -> None:
    """Print each rule with its number."""
    for rule in await library.rules.all():
        if as_json:
            show_json(asdict(rule))
        else:
            name = f"  ({rule.name})" if rule.name != rule.query else ""
            until = _("  until {when}").format(when=timestamp(rule.until)) if rule.until else ""
            show(f"{rule.id:3}  {rule.kind:5}  {rule.query}{name}{until}")


@rules.command(context_settings=QUERY_SETTINGS)
@click.argument("kind", type=click.Choice([kind.value for kind in RuleKind]))
@click.argument("query", nargs=-1, required=True)
@click.option("--name", default="", help="What to call it; the query itself by default.")
@click.option("--for", "duration", type=click.Choice(list(DURATIONS)), help="End it after this long.")
@click.option("--dry-run", is_flag=True, help="Show the latest stories that it matches, and save nothing.")
@with_library
async def add(
    library: Library, kind: str, query: tuple[str, ...], name: str, duration: str | None, dry_run: bool
) -> None:
    """Save QUERY as a river, a mute or an alert."""
    text = query_text(query)
    if dry_run:
        view = View(query=text, with_duplicates=True, without_notes=kind == RuleKind.MUTE)
        for story in await library.stories.older(view, limit=DRY_RUN_STORIES):
            show(*records.story_lines(story))
        count = await library.stories.count(view)
        shown = f"{count}+" if count == COUNT_UP_TO else count
        tell(ngettext("{n} story matches.", "{n} stories match.", count).format(n=shown))
    else:
        rule = await library.rules.add(RuleKind(kind), text, name, DURATIONS.get(duration or ""))
        tell(_("Saved as rule {number}.").format(number=rule.id))


@rules.command()
@click.argument("number", type=int)
@with_library
async def remove(library: Library, number: int) -> None:
    """Remove the rule with this number. What a mute hid comes back."""
    rule = next((rule for rule in await library.rules.all() if rule.id == number), None)
    if rule is None:
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("There is no rule {number}.").format(number=number))
    await library.rules.delete(rule)
