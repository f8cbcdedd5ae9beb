"""The `set`, `folders` and `favourite` commands, and the settings in `feeds --json`."""

from datetime import timedelta
from typing import cast

import click

from towpath.cli.arguments import PRIVATE_HELP, PUBLIC_HELP, chosen_privacy, find_folder, json_option
from towpath.cli.output import show, show_json
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.model.feeds import (
    EffectiveSettings,
    Feed,
    Folder,
    InheritableChanges,
    Notify,
    Privacy,
    SettingsChanges,
)
from towpath.model.translation import _

INHERITABLE = {name.replace("_", "-"): name for name in EffectiveSettings._fields}  # fields by option


def settings_record(feed: Feed) -> dict[str, object]:
    return {
        **_shared_record(feed),
        "private": feed.privacy is Privacy.PRIVATE,
        "privacy": feed.privacy,
        "filter": feed.filter,
    }


def _shared_record(subject: Feed | Folder) -> dict[str, object]:
    inherited = [name for name in INHERITABLE.values() if getattr(subject, name) is None]
    return {"favourite": subject.favourite, **subject.effective._asdict(), "inherited": inherited}


def _inheritable_changes(inherit: tuple[str, ...], **options: object) -> InheritableChanges:
    given = {name: value for name, value in options.items() if value is not None}
    if both := [option for option in inherit if INHERITABLE[option] in given]:
        raise click.UsageError(_("{setting} cannot be both set and inherited.").format(setting=both[0]))
    return cast("InheritableChanges", given | {INHERITABLE[option]: None for option in inherit})


@click.command("set")
@click.argument("what", metavar="URL_OR_FOLDER")
@click.option("--name", help="Your own name for it; an empty one goes back to the publisher's.")
@click.option(
    "--interval", type=click.IntRange(0, 525600), metavar="MINUTES", help="0 follows the feed's rhythm."
)
@click.option("--apart/--in-river", default=None, help="Keep it out of the main river.")
@click.option("--full-text/--no-full-text", default=None, help="Fetch the whole article for each new story.")
@click.option("--notify", type=click.Choice([each.value for each in Notify]))
@click.option(
    "--inherit", type=click.Choice(list(INHERITABLE)), multiple=True, help="Leave this setting to its folder."
)
@click.option("--private/--no-private", default=None, help=PRIVATE_HELP)
@click.option("--public/--no-public", default=None, help=PUBLIC_HELP)
@click.option("--filter", "filter_", metavar="QUERY", help="For a firehose, which entries to keep.")
@with_library
async def set_(
    library: Library,
    what: str,
    name: str | None,
    interval: int | None,
    apart: bool | None,
    full_text: bool | None,
    notify: str | None,
    inherit: tuple[str, ...],
    private: bool | None,
    public: bool | None,
    filter_: str | None,
) -> None:
    """Change the settings of a feed, or those that a folder's feeds inherit."""
    inheritable = _inheritable_changes(
        inherit, apart=apart, full_text=full_text, notify=notify and Notify(notify)
    )
    if folder := await find_folder(library, what):
        if any(each is not None for each in (name, interval, private, public, filter_)):
            raise click.UsageError(_("A folder takes only --apart, --full-text, --notify and --inherit."))
        await library.folders.configure(folder.id, **inheritable)
        return
    feed = await library.subscriptions.at(what)
    changes = cast("SettingsChanges", inheritable)
    changes["privacy"] = chosen_privacy(feed.privacy, private=private, public=public)
    if name is not None:
        changes["custom_title"] = name
    if interval is not None:
        changes["interval"] = timedelta(minutes=interval) or None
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


@click.command()
@json_option
@with_library
async def folders(library: Library, as_json: bool) -> None:
    """List the folders, with the settings that their feeds inherit."""
    for folder in await library.folders.all():
        path, effective = "/".join(folder.path), folder.effective
        if as_json:
            show_json({"folder": path, "folder_path": folder.path, **_shared_record(folder)})
            continue
        remarks = {
            _("favourite"): folder.favourite,
            _("kept out of the main river"): effective.apart,
            _("full text"): effective.full_text,
            _("always notifies"): effective.notify is Notify.ALWAYS,
            _("never notifies"): effective.notify is Notify.NEVER,
        }
        said = ", ".join(remark for remark, applies in remarks.items() if applies)
        show(f"{path}  ({said})" if said else path)
