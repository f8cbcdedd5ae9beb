"""The `refresh` command."""

from datetime import timedelta

import click

from towpath.cli.output import refresh_progress, tell
from towpath.cli.runner import with_library
from towpath.library.library import Library
from towpath.library.reading_lists import checked_in_words
from towpath.model.translation import _, ngettext

# Without this, a refresh that is run every minute would miss every other turn at a host that allows one
# request a minute.
PATIENCE = timedelta(seconds=15)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--force", is_flag=True, help="Check all feeds, due or not. Pauses and 410 are still obeyed.")
@with_library
async def refresh(library: Library, urls: tuple[str, ...], force: bool) -> None:
    """Check the feeds that are due, or just those named."""
    feed_ids = [(await library.subscriptions.at(url)).id for url in urls]
    await library.tidy()
    for checked in [] if urls else await library.reading_lists.check(force=force):
        if checked.error or checked.added or checked.left:
            tell(f"<{checked.url}>: {checked_in_words(checked)}")
    with refresh_progress(library):
        await library.relay.catch_up()
        result = await library.poller.refresh(force=force, feed_ids=feed_ids or None, patience=PATIENCE)
        if result.checked:
            await library.relay.catch_up()  # the checks may have found hubs
    articles = await library.media.full_texts.catch_up()
    await library.media.offline.catch_up()
    for feed, error in result.failed:
        tell(f"{feed.title} <{feed.url}>: {error}")
    counts = [
        (result.checked, ngettext("{n} feed checked", "{n} feeds checked", result.checked)),
        (result.new_stories, ngettext("{n} new story", "{n} new stories", result.new_stories)),
    ]
    extras = [
        (articles, ngettext("{n} full text fetched", "{n} full texts fetched", articles)),
        (len(result.failed), _("{n} failed")),
        (result.paused, _("{n} left alone at the server’s request")),
        (result.site_down, _("{n} missing while the site’s feeds are down")),
        (result.offline, _("{n} not reached because this computer seems to be offline")),
        (result.elsewhere, _("{n} left to another Towpath that is checking feeds")),
    ]
    tell(", ".join(words.format(n=n) for n, words in counts + [each for each in extras if each[0]]) + ".")
