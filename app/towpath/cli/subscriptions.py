"""The `add`, `remove`, `feeds` and `move` commands."""

import sys

import click

from towpath.cli import prompts, records
from towpath.cli.arguments import PRIVATE_HELP, PUBLIC_HELP, chosen_privacy, folder_path, json_option
from towpath.cli.output import show, show_json, tell, warn_of_no_keyring
from towpath.cli.runner import with_library
from towpath.formats.sites.feed_urls import without_shorts
from towpath.library.health import site_notes, why_unread
from towpath.library.library import Library
from towpath.library.moves import merge_in_words, merge_warnings
from towpath.model.errors import ErrorKind, HttpsFailed, TowpathError
from towpath.model.feeds import Credentials, Privacy
from towpath.model.subscribing import FoundFeed
from towpath.model.translation import _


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
    path = await folder_path(library, folder)
    subscribed = await library.discovery.subscribe(chosen, path, filter_=filter_, privacy=privacy)
    if subscribed.already_there and folder:
        await library.subscriptions.configure([subscribed.feed.id], folder_path=path)
    words = (
        _("Already subscribed to {title} <{url}>") if subscribed.already_there else _("Added {title} <{url}>")
    )
    tell(words.format(title=subscribed.feed.title, url=subscribed.feed.url))
    if not chosen.kind.is_polled:
        tell(_("Its entries arrive while the window or “towpath watch” is running."))
    if trouble := subscribed.feed.error or why_unread(subscribed.feed):
        tell(trouble)
    for other in found:
        if other is not chosen:
            tell(
                _("Also on offer: {title} <{url}>").format(title=other.variant or other.title, url=other.url)
            )
    if subscribed.password_not_kept:
        warn_of_no_keyring(1)
    await library.relay.catch_up()


@click.command()
@click.argument("url")
@with_library
async def remove(library: Library, url: str) -> None:
    """Unsubscribe from a feed. Stories with a star, a label or a note stay."""
    feed = await library.subscriptions.at(url)
    await library.subscriptions.unsubscribe([feed.id])
    tell(_("Removed {title} <{url}>").format(title=feed.title, url=feed.url))
    await library.relay.catch_up()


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
    for note in [] if as_json else site_notes(report):
        tell(note)
    if not (report or as_json):
        tell(_("No feeds yet. Try “towpath import” or “towpath add”."))


@click.command()
@click.argument("url")
@click.option("--merge", is_flag=True, help="Agree to merge it with the feed that is at the new address.")
@click.option("--keep-both", is_flag=True, help="Decline that merge, and stop proposing it.")
@with_library
async def move(library: Library, url: str, merge: bool, keep_both: bool) -> None:
    """Store the address that a feed redirects to, without waiting."""
    if merge and keep_both:
        raise click.UsageError(_("--merge and --keep-both do not go together."))
    feed, moves = await library.subscriptions.at(url), library.subscriptions.moves
    if feed.moving_to is None:
        raise TowpathError(ErrorKind.NOT_POSSIBLE, _("{url} does not redirect.").format(url=feed.url))
    needed = await moves.merge_at(feed.id, feed.moving_to)
    if keep_both:
        if needed is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("You have no other feed at its new address."))
        await moves.keep_both(feed.id)
        tell(_("{title} and {other} stay separate.").format(title=feed.title, other=needed.title))
        return
    if needed and not merge:
        words = _("{title} would be merged with {other} <{url}>.")
        tell(words.format(title=feed.title, other=needed.title, url=needed.url))
        tell(merge_in_words(), *merge_warnings(needed))
        raise TowpathError(
            ErrorKind.NOT_POSSIBLE, _("Nothing has changed. Answer with --merge or --keep-both.")
        )
    await moves.accept(feed.id, feed.moving_to, merge=merge)
    tell(_("Moved {title} to <{url}>").format(title=feed.title, url=feed.moving_to))
    await library.relay.catch_up()


async def _find(library: Library, url: str) -> list[FoundFeed]:
    try:
        return await library.discovery.find(url)
    except HttpsFailed as error:
        if not sys.stdin.isatty():
            hint = _("If the site has only http, which is not encrypted, add {url} instead.")
            raise TowpathError(error.kind, f"{error} {hint.format(url=error.http_url)}") from error
        tell(str(error))
        prompts.confirm(_("Try http, which is not encrypted?"), abort=True)
        return await _find(library, error.http_url)
    except TowpathError as error:
        if error.kind is not ErrorKind.NEEDS_PASSWORD:
            raise
        if not sys.stdin.isatty():
            hint = _("Give them in the address, as https://name:password@host/…")
            raise TowpathError(error.kind, f"{error} {hint}") from error
        tell(str(error))
    name = prompts.ask(_("Name"))
    return await library.discovery.find(url, Credentials(name, prompts.ask(_("Password"), secret=True)))
