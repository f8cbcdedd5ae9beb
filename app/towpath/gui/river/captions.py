"""What a card says about its story."""

from datetime import datetime
from gettext import gettext as _
from typing import NamedTuple

from towpath.gui import words
from towpath.model.stories import Story


class Mark(NamedTuple):
    icon: str
    text: str


def headline(story: Story) -> str:
    """A post without a title shows its text."""
    return story.title or story.summary or story.link or _("Untitled")


def marks(story: Story) -> list[Mark]:
    found = []
    for enclosure in story.enclosures:
        kind = (enclosure.media_type or "").partition("/")[0]
        if kind in ("audio", "video") or enclosure.seconds:
            icon, name = ("video", _("Video")) if kind == "video" else ("play", _("Audio"))
            found.append(Mark(icon, words.duration(enclosure.seconds) if enclosure.seconds else name))
            break
    if story.starred:
        found.append(Mark("star-filled", _("Starred")))
    if story.place_name:
        found.append(Mark("place", story.place_name))
    return found


def age(story: Story, now: datetime) -> str:
    """As short as its day heading allows."""
    moment, placed = _moment(story), story.place.moment
    if moment is None or placed is None:
        return ""
    day = words.local_day(moment)
    if day != words.local_day(placed):
        return words.short_date(moment, now)
    return words.age(moment, now) if day == words.local_day(now) else words.clock_time(moment)


def spoken(story: Story, now: datetime) -> str:
    """For a screen reader."""
    moment = _moment(story)
    when = words.ago(moment, now) if moment else _("Undated")
    states = [mark.text for mark in marks(story)] + ([_("Opened")] if story.opened else [])
    return ", ".join([story.feed_title, headline(story)[:300], when, *states])


def _moment(story: Story) -> datetime | None:
    if story.published:
        return min(story.published, story.arrived)
    return None if story.history else story.arrived
