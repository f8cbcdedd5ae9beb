"""The `retention` command."""

import sys
from contextlib import suppress

import click

from towpath.cli import prompts
from towpath.cli.output import show, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.library.retention import removal_in_words
from towpath.model.backups import FOREVER, MOST_DAYS
from towpath.model.feeds import Feed
from towpath.model.translation import _, ngettext


@click.command()
@click.argument("days", required=False, metavar="[DAYS | forever | default]")
@click.option("--feed", "url", metavar="URL", help="For this feed alone. “default” follows the others again.")
@click.option("--yes", is_flag=True, help="Remove stories without asking.")
@with_library
async def retention(library: Library, days: str | None, url: str | None, yes: bool) -> None:
    """Show or set how long stories are kept. Those with a star, a label or a note always stay."""
    feed = await library.subscriptions.at(url) if url else None
    if days is None:
        _show_retention(library, [feed] if feed else await library.subscriptions.all())
        return
    wanted, feed_id = _days(days), feed.id if feed else None
    removal = await library.retention.preview(wanted, feed_id)
    tell(removal_in_words(removal))
    if removal.stories and not yes:
        if not sys.stdin.isatty():
            raise click.ClickException(_("Nothing has been changed. Add --yes to go ahead."))
        prompts.confirm(_("Go ahead?"), abort=True)
    removed = await library.retention.choose(wanted, feed_id)
    if removed:
        tell(ngettext("Removed {n:,} story.", "Removed {n:,} stories.", removed).format(n=removed))
    _show_retention(library, await library.subscriptions.all())


def _days(typed: str) -> int | None:
    named = {"forever": FOREVER, "default": None}
    if typed.lower() in named:
        return named[typed.lower()]
    with suppress(ValueError):
        if 1 <= (days := int(typed)) <= MOST_DAYS:
            return days
    words = _("Give a number of days from 1 to {most}, “forever” or “default”.")
    raise click.UsageError(words.format(most=MOST_DAYS))


def _show_retention(library: Library, feeds: list[Feed]) -> None:
    def span(days: int | None) -> str:
        return ngettext("{n} day", "{n} days", days).format(n=days) if days else _("for ever")

    show(
        _("By default: {span}").format(span=span(library.settings.preferences.keep_days)),
        *(
            f"{each.title} <{each.url}>: {span(each.keep_days)}"
            for each in feeds
            if each.keep_days is not None
        ),
    )
