"""What a sync would change or has changed, and its questions, in words for the window and the terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from towpath.model.feeds import Feed
from towpath.model.sync_feeds import FeedPlan
from towpath.model.sync_marks import MarksPlan, MarksSynced
from towpath.model.translation import _, ngettext

MOST_NAMES = 5
LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class Question:
    """Whether to follow a mass removal on the server: of `feed_ids`, or if there are none, of stars."""

    text: str
    follow: str  # the names of the two answers
    keep: str
    feed_ids: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Answers:
    secret_feeds: frozenset[int] = frozenset()  # those to send
    follow: Mapping[Question, bool] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Preview:
    first: bool
    here: list[str]
    there: list[str]
    secret_feeds: list[Feed]
    questions: list[Question]


@dataclass(slots=True)
class Outcome:
    feeds_here: int = 0  # added, renamed, moved or removed
    feeds_there: int = 0
    marks_taken: int = 0
    marks_sent: int = 0
    stories_stored: int = 0
    refused: Sequence[str] = ()
    questions: Sequence[Question] = ()

    def add(self, feeds: FeedPlan, marks: MarksSynced) -> None:
        self.feeds_here += len(feeds.add_here) + len(feeds.change_here) + len(feeds.remove_here)
        self.feeds_there += len(feeds.add_there) + len(feeds.change_there) + len(feeds.remove_there)
        self.marks_taken += marks.taken
        self.marks_sent += marks.sent
        self.stories_stored += marks.stored
        self.refused = feeds.refused
        self.questions = _questions(feeds, marks.unstars_held)

    @property
    def warning(self) -> str:
        if not self.refused:
            return ""
        words = ngettext(
            "The server could not subscribe to {count:,} feed, which stays on this computer: {names}.",
            "The server could not subscribe to {count:,} feeds, which stay on this computer: {names}.",
            len(self.refused),
        )
        return words.format(count=len(self.refused), names=_names(self.refused))

    def in_words(self) -> str:
        return _(
            "Synced. Feeds changed here: {here:,}, and on the server: {there:,}. "
            "Marks taken: {taken:,}, and sent: {sent:,}."
        ).format(here=self.feeds_here, there=self.feeds_there, taken=self.marks_taken, sent=self.marks_sent)


def describe(feeds: FeedPlan, marks: MarksPlan, *, first: bool, unstars_held: int) -> Preview:
    here = _feed_lines(feeds.add_here, feeds.change_here, feeds.remove_here)
    here += _mark_lines(marks.seen_here, marks.starred_here)
    if count := marks.only_on_server:
        words = ngettext(
            "Bring {n:,} unread or starred story", "Bring {n:,} unread or starred stories", count
        )
        here.append(words.format(n=count))
    there = _feed_lines(feeds.add_there, feeds.change_there, feeds.remove_there)
    there += _mark_lines(marks.seen_there, marks.starred_there)
    if count := marks.seen_there_later:
        words = ngettext(
            "Mark up to {n:,} story as seen in the added feeds",
            "Mark up to {n:,} stories as seen in the added feeds",
            count,
        )
        there.append(words.format(n=count))
    return Preview(first, here, there, [each.feed for each in feeds.secret], _questions(feeds, unstars_held))


def _feed_lines(added: Sequence[str], changed: Sequence[str], removed: Sequence[str]) -> list[str]:
    return _counted(
        (ngettext("Add {n:,} feed", "Add {n:,} feeds", len(added)), len(added)),
        (ngettext("Rename or move {n:,} feed", "Rename or move {n:,} feeds", len(changed)), len(changed)),
        (ngettext("Remove {n:,} feed", "Remove {n:,} feeds", len(removed)), len(removed)),
    )


def _mark_lines(seen: int, starred: int) -> list[str]:
    return _counted(
        (ngettext("Mark {n:,} story as seen", "Mark {n:,} stories as seen", seen), seen),
        (ngettext("Star {n:,} story", "Star {n:,} stories", starred), starred),
    )


def _counted(*lines: tuple[str, int]) -> list[str]:
    return [words.format(n=count) for words, count in lines if count]


def _questions(feeds: FeedPlan, unstars_held: int) -> list[Question]:
    questions = []
    if missing := feeds.missing:
        text = ngettext(
            "The server no longer has {count:,} feed: {names}. "
            "Stories with a star, a label or a note stay either way.",
            "The server no longer has {count:,} feeds: {names}. "
            "Stories with a star, a label or a note stay either way.",
            len(missing),
        ).format(count=len(missing), names=_names([feed.title for feed in missing]))
        feed_ids = frozenset(feed.id for feed in missing)
        questions.append(Question(text, _("Unsubscribe here too"), _("Keep them"), feed_ids))
    if unstars_held:
        text = ngettext(
            "{count:,} story has lost its star on the server.",
            "{count:,} stories have lost their stars on the server.",
            unstars_held,
        ).format(count=unstars_held)
        questions.append(Question(text, _("Unstar them here too"), _("Keep the stars")))
    return questions


def _names(titles: Sequence[str]) -> str:
    names = [each if len(each) <= LONGEST_NAME else f"{each[:LONGEST_NAME]}…" for each in titles[:MOST_NAMES]]
    listed = ", ".join(names)
    more = len(titles) - len(names)
    return _("{names} and {count:,} more").format(names=listed, count=more) if more else listed
