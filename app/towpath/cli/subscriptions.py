"""The commands that change subscriptions: import, export, add and remove."""

import sys
from gettext import gettext as _
from gettext import ngettext
from pathlib import Path

import click

from towpath.cli.output import tell
from towpath.cli.privacy import PRIVATE_HELP, PUBLIC_HELP, chosen_privacy
from towpath.cli.runner import with_library
from towpath.formats.sites.feed_rules import without_shorts
from towpath.formats.urls import split_credentials
from towpath.library.library import Library
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Credentials, Privacy
from towpath.model.subscribing import FoundFeed


@click.command("import")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--follow", is_flag=True, help="Have a folder follow the list at URL as it changes.")
@click.option(
    "--folder", metavar="F", help="With --follow, that folder; by default it is named after the list."
)
@with_library
async def import_(library: Library, source: str, follow: bool, folder: str | None) -> None:
    """Subscribe to an OPML file's feeds. Fetches none of them."""
    if follow and not source.lower().startswith(("http://", "https://")):
        raise click.UsageError(_("--follow needs an http or https address, not a file."))
    if folder and not follow:
        raise click.UsageError(_("--folder goes with --follow."))
    if follow:
        path = await _folder_path(library, folder or "")
        home, result = await library.reading_lists.follow(source, path)
        following = [(home.path, split_credentials(source)[0])]
    else:
        listed = await library.feed_lists.read(source)
        result = await library.feed_lists.subscribe(listed)
        following = [(each.folder, each.url) for each in listed.following]
    for path, url in following:
        tell(_("The folder “{folder}” follows <{url}>.").format(folder="/".join(path), url=url))
    tell(
        _("{added} added, {already_there} already there, {skipped} skipped.").format(
            added=result.added, already_there=result.already_there, skipped=len(result.skipped)
        )
    )
    for skipped in result.skipped:
        tell(_("Skipped “{name}”: {reason}").format(name=skipped.name, reason=skipped.reason))
    if result.passwords_not_kept:
        _say_no_keyring(result.passwords_not_kept)


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, allow_dash=True))
@with_library
async def export(library: Library, file: Path | None) -> None:
    """Write the subscriptions as OPML, to standard output by default."""
    if file is None or file == Path("-"):
        sys.stdout.buffer.write(await library.feed_lists.export())
    else:
        await library.feed_lists.export_to(file)


@click.command()
@click.argument("url")
@click.option("--folder", default="", metavar="F", help="Put it in this folder; News/Local is a nested one.")
@click.option("--no-shorts", is_flag=True, help="For a YouTube channel, leave out its Shorts.")
@click.option(
    "--filter", "filter_", metavar="QUERY", help="For a firehose, which entries to keep; '' is all."
)
@click.option("--private", is_flag=True, help=PRIVATE_HELP)
@click.option("--public", is_flag=True, help=PUBLIC_HELP)
@with_library
async def add(
    library: Library, url: str, folder: str, no_shorts: bool, filter_: str | None, private: bool, public: bool
) -> None:
    """Find the feed for an address, subscribe to it and fetch it."""
    privacy = chosen_privacy(Privacy.AUTOMATIC, private=private, public=public)
    found = await _find(library, url)
    wanted = without_shorts(found[0].url) if no_shorts else found[0].url
    chosen = next((each for each in found if each.url == wanted), None) or (await _find(library, wanted))[0]
    if chosen.kind.has_filter and filter_ is None and not chosen.subscribed:
        words = _("This is a firehose, an endless stream of entries. Say which to keep with --filter QUERY.")
        raise TowpathError(ErrorKind.FIREHOSE, words)
    path = await _folder_path(library, folder)
    subscribed = await library.finding.subscribe(chosen, path, filter_=filter_, privacy=privacy)
    if subscribed.already_there and folder:
        await library.subscriptions.move(
            [subscribed.feed.id], await library.folders.create(list(filter(None, path)))
        )
    words = (
        _("Already subscribed to {title} <{url}>") if subscribed.already_there else _("Added {title} <{url}>")
    )
    tell(words.format(title=subscribed.feed.title, url=subscribed.feed.url))
    if not chosen.kind.is_polled:
        tell(_("Its entries arrive while the window or “towpath watch” is running."))
    if subscribed.feed.error:
        tell(subscribed.feed.error)
    for other in found:
        if other is not chosen:
            tell(
                _("Also on offer: {title} <{url}>").format(title=other.variant or other.title, url=other.url)
            )
    if subscribed.password_not_kept:
        _say_no_keyring(1)
    await library.relay.catch_up()


@click.command()
@click.argument("url")
@with_library
async def remove(library: Library, url: str) -> None:
    """Unsubscribe from a feed. Its starred stories stay."""
    feed = await library.subscriptions.at(url)
    await library.subscriptions.unsubscribe([feed.id])
    tell(_("Removed {title} <{url}>").format(title=feed.title, url=feed.url))
    await library.relay.catch_up()


async def _folder_path(library: Library, folder: str) -> tuple[str, ...]:
    # `feeds` prints a path joined by slashes, so that is looked for first: a name may hold a slash.
    paths = {"/".join(each.path): each.path for each in await library.folders.all()}
    return paths.get(folder) or tuple(folder.split("/"))


async def _find(library: Library, url: str) -> list[FoundFeed]:
    try:
        return await library.finding.find(url)
    except TowpathError as error:
        if error.kind is not ErrorKind.NEEDS_PASSWORD:
            raise
        if not sys.stdin.isatty():
            hint = _("Give them in the address, as https://name:password@host/…")
            raise TowpathError(error.kind, f"{error} {hint}") from error
        tell(str(error))
    name = click.prompt(_("Name"), err=True)
    return await library.finding.find(
        url, Credentials(name, click.prompt(_("Password"), hide_input=True, err=True))
    )


def _say_no_keyring(passwords: int) -> None:
    tell(
        ngettext(
            "There is no system keyring, so the password is kept only until this command ends.",
            "There is no system keyring, so the passwords are kept only until this command ends.",
            passwords,
        )
    )


COMMANDS = (import_, export, add, remove)
