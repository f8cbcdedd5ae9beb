"""What a card says about its story."""

import re
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QUrl

from towpath.formats.sites.video_pages import is_video_page
from towpath.formats.text import shorten
from towpath.gui.river.text_lines import MOST_CHARACTERS
from towpath.gui.widgets import formatting
from towpath.gui.widgets.text import comma_separated
from towpath.logic.link_only_stories import is_link_only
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
    spoken: str = ""  # for a screen reader, where the text would be unclear without the icon

    @property
    def symbol(self) -> str:
        """The icon that stands for the badge where there is no room for its text, if it has one."""
        return self.icon or ("duplicates" if self.link is CardLink.DUPLICATES else "")


def duplicates(story: Story) -> list[Duplicate]:
    """The story's duplicates, with those in favourite feeds first."""
    return sorted(story.duplicates, key=lambda duplicate: not duplicate.favourite)


def own_text(story: Story) -> str:
    """The summary, unless it only repeats the title or points at links."""
    return "" if story.title and is_link_only(story.summary, story.title) else story.summary


def warning(story: Story) -> str:
    return _("Content warning: {reason}").format(reason=story.content_warning)


def site_of(url: str | None) -> str:
    return QUrl(url or "").host().removeprefix("www.")


def badge_lines(story: Story) -> list[list[CardBadge]]:
    """Up to three lines: a link post's links and facts about the story; its note; its fold or its mute."""
    return [line for line in (links(story) + facts(story), note(story), hidden(story)) if line]


def links(story: Story) -> list[CardBadge]:
    """For a story that is about another page: that page's site, and the comments."""
    is_bare_link = story.comments_link and (story.previewed or not own_text(story))
    if story.content_warning or not (story.external_link or is_bare_link):
        return []
    found, url = [], story.external_link or story.link
    if url and url != story.comments_link and (site := site_of(url)):
        found.append(CardBadge(None, site, WebLink(url), quiet=True))
    if story.comments_link:
        text = _("Comments")
        if count := story.comment_count:
            text = ngettext("{count} comment", "{count} comments", count).format(
                count=formatting.number(count)
            )
        found.append(CardBadge("comments", text, WebLink(story.comments_link)))
    return found


def medium_badge(story: Story) -> CardBadge | None:
    for enclosure in story.enclosures:
        if medium := enclosure.medium:
            icon, name = ("video", _("Video")) if medium is Medium.VIDEO else ("play", _("Audio"))
            return CardBadge(icon, formatting.duration(enclosure.seconds) if enclosure.seconds else name)
    return CardBadge("video", _("Video")) if is_video_page(story.link) else None


def note(story: Story) -> list[CardBadge]:
    """The badge with the start of the story's note."""
    if not story.note:
        return []
    paragraphs = re.split(r"\n\s*\n", story.note.lstrip()[:MOST_CHARACTERS].rstrip())
    text = shorten(" · ".join(map(_on_one_line, paragraphs)))
    return [CardBadge("note", text, quiet=True, spoken=_("Note: {text}").format(text=text))]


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
    found = [medium] if (medium := medium_badge(story)) else []
    if story.starred:
        found.append(CardBadge("star-filled", _("Starred")))
    if story.labels:
        names = comma_separated(story.labels)
        found.append(CardBadge("label", names, spoken=_("Labels: {names}").format(names=names)))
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


def age(story: Story, now: datetime, *, as_date: bool = False) -> str:
    """The story's age or time. It is a date if asked for, or if it differs from the day heading above."""
    moment, placed = _moment(story), story.place.moment
    if moment is None or placed is None:
        return ""
    day = formatting.local_day(moment)
    if as_date or day != formatting.local_day(placed):
        return formatting.short_date(moment, now)
    return formatting.age(moment, now) if day == formatting.local_day(now) else formatting.clock_time(moment)


def spoken(story: Story, now: datetime) -> str:
    """The card's accessible name."""
    moment = _moment(story)
    when = formatting.ago(moment, now) if moment else _("Undated")
    states = [
        badge.spoken or badge.text
        for line in badge_lines(story)
        for badge in line
        if badge.link is not CardLink.UNMUTE
    ]
    if story.favourite or any(duplicate.favourite for duplicate in story.duplicates):
        states.insert(0, _("Favourite"))
    if not story.seen:
        states.insert(0, _("Unseen"))
    elif story.opened:
        states.append(_("Opened"))
    return ", ".join([story.feed_title, " ".join(formatting.headline(story).split())[:300], when, *states])


def described(story: Story, body: str = "") -> str:
    """The card's accessible description. `body` is its text and images, if it shows more than a summary."""
    hint = ""
    if story.fold:
        hint = _("Right arrow shows them.") if story.fold.stories else _("Left arrow folds them away.")
    if body:
        return " ".join(filter(None, (hint, body)))
    reveal = _("W shows what the warning hides.") if story.content_warning else ""
    text = (story.passage or own_text(story)) if story.title else ""
    return " ".join(filter(None, (hint, text, reveal, *(image.description for image in story.images))))


def _on_one_line(paragraph: str) -> str:
    """A paragraph of a note. A quoted one gets quotation marks in place of each line's ">"."""
    if not paragraph.startswith(">"):
        return " ".join(paragraph.split())
    return _("“{words}”").format(words=" ".join(re.sub(r"(?m)^>", "", paragraph).split()))


def _moment(story: Story) -> datetime | None:
    if story.published:
        return min(story.published, story.arrived)
    return None if story.history else story.arrived
