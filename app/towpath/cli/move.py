"""The `move` command, which accepts or declines a feed's redirect."""

from gettext import gettext as _

import click

from towpath.cli.output import tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.library.moves import merge_in_words, merge_warnings
from towpath.model.errors import ErrorKind, TowpathError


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
        for line in (merge_in_words(), *merge_warnings(needed)):
            tell(line)
        raise TowpathError(
            ErrorKind.NOT_POSSIBLE, _("Nothing has changed. Answer with --merge or --keep-both.")
        )
    await moves.accept(feed.id, feed.moving_to, merge=merge)
    tell(_("Moved {title} to <{url}>").format(title=feed.title, url=feed.moving_to))
    await library.relay.catch_up()
