"""The commands that tame the river: rules, favourites and a feed's own settings."""

from dataclasses import asdict
from datetime import timedelta
from gettext import gettext as _
from gettext import ngettext

import click

from towpath.cli import records
from towpath.cli.output import show, show_json, tell, timestamp
from towpath.cli.privacy import PRIVATE_HELP, PUBLIC_HELP, chosen_privacy
from towpath.cli.runner import QUERY_SETTINGS, json_option, with_library
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Notify, SettingsChanges
from towpath.model.rules import RuleKind
from towpath.model.stories import View

LASTING = {"day": timedelta(days=1), "week": timedelta(weeks=1), "month": timedelta(days=30)}
PREVIEW = 10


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
@click.option("--for", "lasting", type=click.Choice(list(LASTING)), help="End it after this long.")
@click.option("--dry-run", is_flag=True, help="Show the latest stories that it matches, and save nothing.")
@with_library
async def add(
    library: Library, kind: str, query: tuple[str, ...], name: str, lasting: str | None, dry_run: bool
) -> None:
    """Save QUERY as a river, a mute or an alert."""
    text = records.query_text(query)
    if dry_run:
        for story in await library.stories.older(View(query=text, every_copy=True), limit=PREVIEW):
            show(*records.story_lines(story))
        count = await library.stories.count(View(query=text, every_copy=True))
        tell(ngettext("{n} story matches.", "{n} stories match.", count).format(n=records.capped(count)))
    else:
        rule = await library.rules.add(RuleKind(kind), text, name, LASTING.get(lasting or ""))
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


@click.command()
@click.argument("what", metavar="URL_OR_FOLDER")
@click.option("--remove", is_flag=True, help="Make it an ordinary one again.")
@with_library
async def favourite(library: Library, what: str, remove: bool) -> None:
    """Make a feed or a folder a favourite."""
    if folder := next((each for each in await library.folders.all() if "/".join(each.path) == what), None):
        await library.folders.set_favourite(folder.id, not remove)
    else:
        await library.subscriptions.configure(
            [(await library.subscriptions.at(what)).id], favourite=not remove
        )


@click.command("set")
@click.argument("url")
@click.option("--name", help="Your own name for it; an empty one goes back to the publisher's.")
@click.option(
    "--interval", type=click.IntRange(0, 525600), metavar="MINUTES", help="0 follows the feed's rhythm."
)
@click.option("--apart/--in-river", default=None, help="Keep it out of the main river.")
@click.option("--full-text/--no-full-text", default=None, help="Fetch the whole article for each new story.")
@click.option("--notify", type=click.Choice([each.value for each in Notify]))
@click.option("--private/--no-private", default=None, help=PRIVATE_HELP)
@click.option("--public/--no-public", default=None, help=PUBLIC_HELP)
@click.option("--filter", "filter_", metavar="QUERY", help="For a firehose, which entries to keep.")
@with_library
async def set_(
    library: Library,
    url: str,
    name: str | None,
    interval: int | None,
    apart: bool | None,
    full_text: bool | None,
    notify: str | None,
    private: bool | None,
    public: bool | None,
    filter_: str | None,
) -> None:
    """Change a feed's own settings."""
    feed = await library.subscriptions.at(url)
    changes = SettingsChanges(privacy=chosen_privacy(feed.privacy, private=private, public=public))
    if name is not None:
        changes["custom_title"] = name
    if interval is not None:
        changes["interval"] = timedelta(minutes=interval) or None
    if apart is not None:
        changes["apart"] = apart
    if full_text is not None:
        changes["full_text"] = full_text
    if notify is not None:
        changes["notify"] = Notify(notify)
    if filter_ is not None:
        changes["filter"] = filter_
    await library.subscriptions.configure([feed.id], **changes)
    if private is not None or public is not None:
        await library.relay.catch_up()


@click.command()
@with_library
async def reindex(library: Library) -> None:
    """Build the search index again from the stories."""
    await library.rebuilds.rebuild_index()


COMMANDS = (rules, favourite, set_, reindex)
