"""Finding the stories of the library that a file's stories are."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from towpath.logic.identity import matching, pairing
from towpath.logic.identity.fingerprints import Fingerprint
from towpath.store.db.database import Connection
from towpath.store.imports import lookups, records
from towpath.store.imports.lookups import Home
from towpath.store.imports.staging import StagedFeed, StagedStory, Staging
from towpath.store.stories import identities, provisional, story_keys


class Recogniser:
    def __init__(self, db: Connection, staging: Staging, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called between batches, and may raise."""
        self._db = db
        self._staging = staging
        self._check = check

    def feeds(self) -> list[tuple[StagedFeed, Home]]:
        """Followed feeds come first, so that their stories are stored before others look for them by link."""
        staged = self._staging.feeds()
        homes = lookups.homes(self._db, (feed.url for feed in staged))
        return sorted(((feed, homes[feed.url]) for feed in staged), key=lambda each: not each[1].followed)

    def story_ids(self, feed: StagedFeed, home: Home) -> list[int | None]:
        """Return the story that each of the feed's staged stories is, in their order. It may be pruned."""
        story_ids = []
        for batch in self._staging.stories(feed):
            self._check()
            found = self._recognise(batch, feed, home)
            story_ids += [found.get(position) for position in range(len(batch))]
        return story_ids

    def _recognise(self, batch: Sequence[StagedStory], feed: StagedFeed, home: Home) -> dict[int, int]:
        before = records.of(self._db, (story.key for story in batch))
        found = {
            position: story_id
            for position, story in enumerate(batch)
            if story.key in before and (story_id := before[story.key].story_id)
        }

        def rest() -> dict[int, StagedStory]:
            return {position: story for position, story in enumerate(batch) if position not in found}

        if home.id is not None:
            # Stories without a feed come from many sites, so where they have a link, only that is compared.
            comparable = {at: story for at, story in rest().items() if feed.url or not story.keys.stable_link}
            found |= self._in_feed(home.id, comparable, taken=set(found.values()))
        if home.followed:
            keys = {at: story.keys for at, story in rest().items()}
            return found | provisional.without_followed_feed(self._db, keys)
        return found | self._in_any_feed({at: story.keys for at, story in rest().items() if story.marks.keep})

    def _in_feed(self, feed_id: int, stories: Mapping[int, StagedStory], taken: set[int]) -> dict[int, int]:
        if not stories:
            return {}
        fingerprints = [story.fingerprint for story in stories.values()]
        # Miniflux's hash of a guid that is not a URL starts with our own hash of it.
        hashed = [
            Fingerprint(story.keys.guid, None, story.fingerprint.title, None, None)
            for story in stories.values()
        ]
        known = identities.resembling(self._db, feed_id, fingerprints + hashed)
        stored = {story_id: each.fingerprint for story_id, each in known.items() if story_id not in taken}
        if not stored:
            return {}
        matches = zip(stories, matching.match(fingerprints, stored), strict=True)
        matched = {at: story_id for at, story_id in matches if story_id}
        keys = {at: story.keys for at, story in stories.items()}
        return matched | pairing.pair(keys, story_keys.by_ids(self._db, stored), matched)

    def _in_any_feed(self, items: Mapping[int, pairing.Keys]) -> dict[int, int]:
        story_ids = [each for item in items.values() for each in self._by_link.get(item.stable_link, ())]
        feed_ids = lookups.feed_ids(self._db, story_ids)
        return pairing.pair_across_feeds(items, story_keys.by_ids(self._db, feed_ids), feed_ids)

    @cached_property
    def _by_link(self) -> dict[int | None, list[int]]:
        return lookups.stories_by_link(self._db, self._staging.kept_links())
