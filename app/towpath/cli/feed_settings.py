"""The `set` and `favourite` commands, and the settings in `feeds --json`."""

from datetime import timedelta

import click

from towpath.cli.arguments import PRIVATE_HELP, PUBLIC_HELP, chosen_privacy, find_folder
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.feeds import FeedSettings, Notify, Privacy, SettingsChanges


def settings_record(settings: FeedSettings) -> dict[str, object]:
    return {
        "favourite": settings.favourite,
        "apart": settings.apart,
        "full_text": settings.full_text,
        "notify": settings.notify,
        "private": settings.privacy is Privacy.PRIVATE,
        "privacy": settings.privacy,
        "filter": settings.filter,
    }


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
@click.argument("what", metavar="URL_OR_FOLDER")
@click.option("--remove", is_flag=True, help="Make it an ordinary one again.")
@with_library
async def favourite(library: Library, what: str, remove: bool) -> None:
    """Make a feed or a folder a favourite."""
    if folder := await find_folder(library, what):
        await library.folders.set_favourite(folder.id, not remove)
    else:
        feed = await library.subscriptions.at(what)
        await library.subscriptions.configure([feed.id], favourite=not remove)
