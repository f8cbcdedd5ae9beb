"""Makes entries of a sync server's items, cleaned like those of any feed."""

from dataclasses import replace

from towpath.formats.feeds.imported_stories import read_imported_story
from towpath.formats.text import strip_markup
from towpath.model.documents import Entry
from towpath.model.errors import TowpathError
from towpath.model.imports import ImportedStory
from towpath.model.sync import ServerItem


def read_server_item(item: ServerItem, feed_url: str) -> Entry:
    story = ImportedStory(
        feed_url,
        link=item.link,
        title=strip_markup(item.title),
        author=item.author,
        html=item.html,
        published=item.published,
        enclosures=item.enclosures,
    )
    try:
        return read_imported_story(story)
    except TowpathError:
        return read_imported_story(replace(story, html=""))  # or it would hold up every later sync
