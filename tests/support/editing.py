"""A feed of one story, which its publisher goes on editing."""

from dataclasses import dataclass

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories
from towpath.logic.search.search_text import without_tags
from towpath.model.stories import View

TITLE = "Swing bridge"
TEXT = (
    "Volunteers freed the last bearing on Tuesday, and the first boat went through a little after noon. "
    "The new pinion was cast from the original pattern, found in the loft of the harbour office."
)
AUDIO = '<enclosure url="https://site.invalid/bridge.mp3" type="audio/mpeg"/>'


@dataclass
class Edited:
    library: object
    publisher: object
    path: str
    feed: object
    id: int

    @classmethod
    async def follow(cls, library, publisher, text=TEXT, *, path="/edited", **more):
        feed = await follow(library, publisher.serve(path, rss(item(TITLE, START, text=text, **more))))
        [story] = await stories(library, View(feed_id=feed.id))
        return cls(library, publisher, path, feed, story.id)

    async def edit(self, text, *, title=TITLE, **more):
        markup = item(TITLE, START, text=text, **more).replace(TITLE, title, 1)
        self.publisher.serve(self.path, rss(markup))
        await check(self.library, self.feed)

    async def story(self):
        [story] = await self.library.stories.by_ids([self.id])
        return story

    async def texts(self):
        """The plain text of its earlier versions, of the current one, and of the newer one or None."""
        earlier, current, newer = await self.library.stories.versions(self.id)
        return [_text(each) for each in earlier], _text(current), newer and _text(newer)


def _text(version):
    return without_tags(version.html).strip()
