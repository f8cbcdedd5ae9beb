"""Reading the river and marking its stories."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

from towpath.intake.services import Services
from towpath.library.undo import Undo
from towpath.logic.search.query import parse
from towpath.model.rules import News
from towpath.model.status import Change
from towpath.model.stories import WHOLE_RIVER, Fold, Place, PlaceRange, Story, View
from towpath.model.versions import Version, Versions
from towpath.store.db.database import Connection
from towpath.store.stories import versions
from towpath.store.views import backlog, folds, marks, notifiable, passages, river_pages, unseen

BACKLOG_AGE = timedelta(days=1)
COUNT_UP_TO = 1000  # counts stop here, so that they cost the same in any library


class Stories:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._changes = services.changes
        self._clock = services.clock

    async def older(self, view: View, than: Place | None = None, limit: int = 100) -> list[Story]:
        """Return the stories just below `than`, or from the top, newest first."""
        return await self._db.read(river_pages.older, view, self._clock.now(), than, limit)

    async def newer(self, view: View, than: Place, limit: int = 100) -> list[Story]:
        """Return the stories just above `than`, newest first."""
        return await self._db.read(river_pages.newer, view, self._clock.now(), than, limit)

    async def around(
        self, view: View, place: Place | None, above: int, below: int, unfolded: Sequence[PlaceRange] = ()
    ) -> list[Story]:
        """Return `above` cards above `place` and `below` from it down, folded except in `unfolded`."""
        return await self._db.read(folds.around, view, self._clock.now(), place, above, below, unfolded)

    async def landmarks(self, view: View, unfolded: Sequence[PlaceRange], most: int) -> list[Place]:
        """Return the places of the newest `most` cards and, if there are more, of the last dated story."""
        return await self._db.read(folds.landmarks, view, self._clock.now(), unfolded, most)

    async def unseen_in(self, view: View, fold: Fold, feed_id: int) -> list[int]:
        return await self._db.read(folds.unseen_in, view, self._clock.now(), fold, feed_id)

    async def count_newer(self, view: View, than: Place) -> int:
        return await self._db.read(river_pages.count, view, self._clock.now(), than, COUNT_UP_TO)

    async def count_older(self, view: View, than: Place) -> int:
        return await self._db.read(river_pages.count, view, self._clock.now(), None, COUNT_UP_TO, than)

    async def count(self, view: View) -> int:
        return await self._db.read(river_pages.count, view, self._clock.now(), None, COUNT_UP_TO)

    async def count_unseen(self, view: View) -> int:
        return await self._db.read(unseen.count, view, self._clock.now(), COUNT_UP_TO)

    async def first_unseen(self, view: View, after: Place | None = None) -> Story | None:
        """Return the first unseen story after `after`, or from the start, in the order on screen."""
        return await self._db.read(unseen.first, view, self._clock.now(), after)

    async def by_ids(self, story_ids: Iterable[int]) -> list[Story]:
        """Return those of the stories that still exist, newest first."""
        return await self._db.read(river_pages.by_ids, list(story_ids))

    async def bodies(self, story_ids: Iterable[int]) -> dict[int, str]:
        """Return sanitised HTML by story id."""
        return await self._db.read(river_pages.bodies, list(story_ids))

    async def versions(self, story_id: int) -> Versions | None:
        """Return the versions of a story, or None if it has been removed."""
        return await self._db.read(versions.of, story_id)

    async def passages(self, query: str, stories: Sequence[Story]) -> dict[int, str]:
        """Return a matching passage, by id, for each story whose title and summary show no match."""
        return await self._db.read(passages.of, parse(query), stories)

    async def last_stored(self) -> int:
        return await self._db.read(river_pages.last_stored)

    async def stored_after(self, story_id: int, limit: int = 200) -> list[Story]:
        """Return the stories stored after `story_id`, in the order of storing and not of the river."""
        return await self._db.read(river_pages.stored_after, story_id, limit)

    async def news_since(self, story_id: int) -> tuple[list[News], int]:
        """Return what to notify of among stories stored after `story_id`, and the id to pass next time."""
        return await self._db.read(notifiable.since, story_id, self._clock.now())

    async def unseen_counts(
        self, most: int = COUNT_UP_TO, story_ids: Iterable[int] | None = None
    ) -> dict[int, int]:
        """Count unseen stories by feed id, for all feeds that have any or for those of `story_ids`."""
        return await self._db.read(marks.unseen_counts, self._clock.now(), most, story_ids)

    async def unseen_duplicates(self) -> Counter[frozenset[int]]:
        """Count the stories that `unseen_counts` has in several feeds, by the ids of those feeds."""
        return await self._db.read(unseen.duplicates, self._clock.now())

    async def note_shown(self, place: Place) -> None:
        """Record that this place has been on screen, so that late arrivals are placed above it."""
        await self._db.write(marks.note_shown, place)

    async def mark_seen(self, story_ids: Iterable[int], seen: bool = True) -> None:
        marked = await self._db.write(marks.set_seen, list(story_ids), seen)
        self._changes.announce(Change.SEEN, ids=marked)

    async def mark_opened(self, story_id: int) -> None:
        marked = await self._db.write(marks.set_opened, story_id)
        self._changes.announce(Change.SEEN, ids=marked)

    async def star(self, story_id: int, starred: bool = True) -> None:
        await self.star_all([story_id], starred)

    async def star_all(self, story_ids: Iterable[int], starred: bool = True) -> None:
        ids = list(story_ids)
        await self._db.write_durably(marks.set_starred, ids, starred, self._clock.now())
        self._changes.announce(Change.STARS, ids=ids)

    async def unstar(self, story_id: int) -> Undo:
        """Take off a star. Undoing that gives the star its old time, and so its old place in Starred."""

        async def undo() -> None:
            if starred_at:
                await self._db.write_durably(marks.set_starred, [story_id], True, starred_at)
                self._changes.announce(Change.STARS, ids=[story_id])

        starred_at = await self._db.write_durably(marks.unstar, story_id)
        self._changes.announce(Change.STARS, ids=[story_id])
        return undo

    async def star_version(self, story_id: int, version: Version) -> None:
        """Do `keep_version` and `star` in one transaction, so that no edit comes between them."""
        await self._db.write_durably(marks.star_version, story_id, version, self._clock.now())
        self._changes.announce(Change.STARS, Change.STORIES, ids=[story_id])

    async def keep_version(self, story_id: int, version: Version) -> None:
        """Make `version` the one that the story shows. Its other versions stay."""
        await self._db.write_durably(versions.make_current, story_id, version)
        self._changes.announce(Change.STORIES, ids=[story_id])

    async def mark_all_seen(
        self, view: View, span: PlaceRange = WHOLE_RIVER, before: datetime | None = None
    ) -> Undo:
        """Mark a view's stories in `span` as seen: all, or those that are undated or older than `before`."""
        batch = await self._db.write_durably(marks.see_all, view, self._clock.now(), span, before)
        return self._marked(marks.unsee_all, batch)

    async def skip_backlog(self, feed_ids: Iterable[int]) -> Undo:
        """Count what new feeds published over a day ago as seen, whether or not they have been fetched."""
        batch = await self._db.write_durably(backlog.skip, list(feed_ids), self._clock.now() - BACKLOG_AGE)
        return self._marked(backlog.undo_skip, batch)

    async def save_preview(self, story_id: int, summary: str, image: str | None) -> None:
        await self._db.write(marks.save_preview, story_id, summary, image)
        self._changes.announce(Change.STORIES, ids=[story_id])

    def _marked(self, unmark: Callable[[Connection, int], None], batch: int) -> Undo:
        """Announce that a batch of stories has been marked, and return what undoes it."""

        async def undo() -> None:
            await self._db.write_durably(unmark, batch)
            self._changes.announce(Change.SEEN)

        self._changes.announce(Change.SEEN)
        return undo
