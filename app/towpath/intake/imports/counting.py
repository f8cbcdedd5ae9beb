"""Counting a file's staged stories, for the preview."""

from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from towpath.intake.imports.recognising import Recogniser
from towpath.model.imports import StoryCounts
from towpath.store.db.database import Connection
from towpath.store.imports.staging import Staging


class Counted(NamedTuple):
    found: StoryCounts
    already_there: int
    flags: dict[str, int]


def count_stories(db: Connection, staging: Staging, listed_urls: Container[str]) -> Counted:
    """Count as if the listed feeds were followed, as they will be when the stories are stored."""
    found, flags, already_there = Counter[str](), Counter[str](), 0
    recogniser = Recogniser(db, staging)
    for feed, home in recogniser.feeds():
        expected = home._replace(followed=home.followed or feed.url in listed_urls)
        already_there += sum(story_id is not None for story_id in recogniser.story_ids(feed, expected))
        for marks in (story.marks for batch in staging.stories(feed) for story in batch):
            found["stories"] += 1
            found["seen"] += marks.seen
            found["starred"] += marks.starred
            found["labelled"] += bool(marks.labels)
            found["noted"] += bool(marks.notes)
            flags.update(marks.flags)
    return Counted(StoryCounts(**found), already_there, dict(sorted(flags.items())))
