"""The text of a notification."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from towpath.formats.text import shorten
from towpath.gui.widgets import formatting
from towpath.logic.notifications import Notification
from towpath.model.rules import News
from towpath.model.stories import Story
from towpath.model.translation import _, ngettext

MOST_LINES = 3


@dataclass(frozen=True, slots=True)
class Message:
    """A notification in plain text. A service that interprets markup must escape it."""

    title: str
    body: str
    clicked: Callable[[], object]
    replaces: bool = False  # whether it replaces the previous message


class Service(Protocol):
    async def show(self, message: Message) -> bool:
        """Returns False if the desktop has no notification service."""


def headline(story: Story, length: int) -> str:
    return shorten(story.title or story.summary_line or _("Untitled"), length)


def describe(notice: Notification) -> tuple[str, str]:
    """The title and the body."""
    news, count = notice.news, len(notice.news)
    if count == 1:
        return _source(news[0]), headline(news[0].story, 200)
    sources = {_source(each) for each in news}
    if len(sources) == 1:
        title = ngettext("{count} new story from {feed}", "{count} new stories from {feed}", count)
        line = "{title}"
    else:
        title = ngettext("{count} new story", "{count} new stories", count)
        line = _("{feed}: {title}")
    lines = [line.format(feed=_source(each), title=headline(each.story, 80)) for each in news[:MOST_LINES]]
    return title.format(count=formatting.number(count), feed=sources.pop()), "\n".join(lines)


def _source(news: News) -> str:
    feed = shorten(news.story.feed_title, 60)
    return _("{feed} · {alert}").format(feed=feed, alert=shorten(news.alert, 40)) if news.alert else feed
