"""A refresh that the user asked for, and the message about its outcome."""

from towpath.gui.context import Context
from towpath.gui.widgets import formatting
from towpath.model.status import Refreshed
from towpath.model.translation import _, ngettext


async def refresh(context: Context, feed_ids: list[int] | None = None) -> None:
    library = context.library
    if message := _outcome(await library.poller.refresh(force=True, feed_ids=feed_ids)):
        context.tell(message)
    if feed_ids is None:  # reading lists come last, so that a slow one delays no feed
        await library.reading_lists.check(force=True)


def _outcome(done: Refreshed) -> str:
    if done.offline and not done.checked:
        return _("You are offline. Towpath will catch up when the connection is back.")
    sentences = []
    if done.new_stories:
        found = ngettext("{count} new story.", "{count} new stories.", done.new_stories)
        sentences.append(found.format(count=formatting.number(done.new_stories)))
    elif done.checked > len(done.failed):
        sentences.append(_("No new stories."))
    if len(done.failed) == 1:
        feed, error = done.failed[0]
        sentences.append(_("{feed}: {cause}").format(feed=feed.title, cause=error))
    elif done.failed:
        failed = ngettext("{count} feed needs attention.", "{count} feeds need attention.", len(done.failed))
        sentences.append(failed.format(count=formatting.number(len(done.failed))))
    if done.site_down:
        down = ngettext(
            "{count} feed is missing while its site’s feeds are down.",
            "{count} feeds are missing while their site’s feeds are down.",
            done.site_down,
        )
        sentences.append(down.format(count=formatting.number(done.site_down)))
    if done.elsewhere:
        sentences.append(_("Another Towpath is checking some of the feeds."))
    if done.paused:
        paused = ngettext(
            "{count} feed was left alone, because its server asked for a pause.",
            "{count} feeds were left alone, because their servers asked for a pause.",
            done.paused,
        )
        sentences.append(paused.format(count=formatting.number(done.paused)))
    return " ".join(sentences)
