"""What a card says about its story."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from towpath.formats.sites.video_pages import is_video_page
from towpath.formats.text import shorten
from towpath.gui.widgets import formatting
from towpath.model.enclosures import Medium
from towpath.model.stories import Duplicate, Story
from towpath.model.translation import _, ngettext


class CardLink(Enum):
    """What a click on a badge does."""

    FOLD = auto()
    DUPLICATES = auto()
    UNMUTE = auto()
    OPEN = auto()  # the story, as a click elsewhere on the card does
    REVEAL = auto()  # what a content warning hides


class WebLink(NamedTuple):
    url: str


Link = CardLink | WebLink


class CardBadge(NamedTuple):
    icon: str | None
    text: str
    link: Link | None = None
    quiet: bool = False  # in the muted colour

    @property
    def symbol(self) -> str:
        """The icon that stands for the badge where there is no room for its text, if it has one."""
        return self.icon or ("duplicates" if self.link is CardLink.DUPLICATES else "")


def duplicates(story: Story) -> list[Duplicate]:
    """The story's duplicates, with those in favourite feeds first."""
    return sorted(story.duplicates, key=lambda duplicate: not duplicate.favourite)


def badge_lines(story: Story) -> list[list[CardBadge]]:
    """Up to two lines of badges: facts about the story, then its fold or its mute."""
    return [line for line in (facts(story), hidden(story)) if line]


def hidden(story: Story) -> list[CardBadge]:
    """The badges for the story's mute or fold."""
    if story.muted_by:
        rule = _("Muted by “{rule}”").format(rule=shorten(story.muted_by, 60))
        return [CardBadge("mute", rule, quiet=True), CardBadge(None, _("Unmute"), CardLink.UNMUTE)]
    if story.fold is None:
        return []
    feed = story.first_copy.feed_title
    if not (count := story.fold.stories):
        return [CardBadge("remove", _("Fewer from {feed}").format(feed=feed), CardLink.FOLD)]
    more = ngettext("{count} more from {feed}", "{count} more from {feed}", count)
    return [CardBadge("add", more.format(count=formatting.number(count), feed=feed), CardLink.FOLD)]


def facts(story: Story) -> list[CardBadge]:
    found = []
    for enclosure in story.enclosures:
        if medium := enclosure.medium:
            icon, name = ("video", _("Video")) if medium is Medium.VIDEO else ("play", _("Audio"))
            found.append(
                CardBadge(icon, formatting.duration(enclosure.seconds) if enclosure.seconds else name)
            )
            break
    if not found and is_video_page(story.link):
        found.append(CardBadge("video", _("Video")))
    if story.starred:
        found.append(CardBadge("star-filled", _("Starred")))
    if story.duplicates:
        first, *others = duplicates(story)
        text = _("Also in {feed}")
        if others:
            text = ngettext("Also in {feed} and {count} more", "Also in {feed} and {count} more", len(others))
        text = text.format(feed=shorten(first.feed_title, 44), count=formatting.number(len(others)))
        found.append(CardBadge("heart-filled" if first.favourite else None, text, CardLink.DUPLICATES))
    if story.place_name:
        found.append(CardBadge("place", story.place_name))
    return found


def age(story: Story, now: datetime) -> str:
    """The story's age or time, with a date only where that differs from the day heading above it."""
    moment, placed = _moment(story), story.place.moment
    if moment is None or placed is None:
        return ""
    day = formatting.local_day(moment)
    if day != formatting.local_day(placed):
        return formatting.short_date(moment, now)
    return formatting.age(moment, now) if day == formatting.local_day(now) else formatting.clock_time(moment)


def spoken(story: Story, now: datetime) -> str:
    """The card's accessible name."""
    moment = _moment(story)
    when = formatting.ago(moment, now) if moment else _("Undated")
    states = [
        badge.text for line in badge_lines(story) for badge in line if badge.link is not CardLink.UNMUTE
    ]
    if story.favourite or any(duplicate.favourite for duplicate in story.duplicates):
        states.insert(0, _("Favourite"))
    if not story.seen:
        states.insert(0, _("Unseen"))
    elif story.opened:
        states.append(_("Opened"))
    return ", ".join([story.feed_title, formatting.headline(story)[:300], when, *states])


def described(story: Story) -> str:
    """The card's accessible description."""
    hint = ""
    if story.fold:
        hint = _("Right arrow shows them.") if story.fold.stories else _("Left arrow folds them away.")
    return " ".join(filter(None, (hint, story.summary if story.title else "")))


def _moment(story: Story) -> datetime | None:
    if story.published:
        return min(story.published, story.arrived)
    return None if story.history else story.arrived
