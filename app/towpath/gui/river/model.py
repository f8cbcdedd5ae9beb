"""The list model, which holds only the stories near the scroll position, however long the view is."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from towpath.gui.river import captions
from towpath.gui.widgets import formatting
from towpath.logic.folding import NEWEST_SHOWN
from towpath.model.clock import Clock
from towpath.model.stories import Place, Story

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


@dataclass(frozen=True, slots=True)
class LoadedRange:
    """Neighbouring stories of one view, newest first."""

    stories: list[Story] = field(default_factory=list)
    more_above: bool = False
    more_below: bool = False

    def row_at(self, place: Place) -> int:
        """The first row at or below `place`, which may be one past the end."""
        return bisect_left(self.stories, True, key=lambda story: story.place <= place)

    def row_of(self, story: Story) -> int | None:
        row = self.row_at(story.place)
        return row if row < len(self.stories) and self.stories[row].place == story.place else None

    def fold_card_for(self, story: Story) -> Story | None:
        """The card with the fold that `story` came out of, or else with the fold just under it."""
        row = self.row_at(story.place)
        above = [
            card for card in self.stories[:row] if card.fold and card.fold.span.inside.holds(story.place)
        ]
        feed_id = story.first_copy.feed_id
        run = takewhile(
            lambda card: card.first_copy.feed_id == feed_id, self.stories[row : row + NEWEST_SHOWN]
        )
        return next((card for card in (*above, *run) if card.fold), None)

    def fits(self, rows: int) -> bool:
        """Whether this is the whole view, and has at most `rows` stories."""
        return not (self.more_above or self.more_below) and len(self.stories) <= rows

    def covers(self, place: Place | None) -> bool:
        """Whether `place` lies within this range. None is the very top of the view."""
        if place is None:
            return not self.more_above
        return not (
            (self.more_above and place > self.stories[0].place)
            or (self.more_below and place < self.stories[-1].place)
        )


class RiverModel(QAbstractListModel):
    def __init__(self, clock: Clock, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.loaded = LoadedRange()
        self.spoken_text: Callable[[Story], str] = lambda _story: ""  # what a story's card shows of its body
        self._clock = clock
        self._revealed: set[int] = set()  # the ids of stories whose content warning has been lifted

    @property
    def stories(self) -> list[Story]:
        return self.loaded.stories

    def presented(self, story: Story) -> Story:
        """The story as its card may show it: with a content warning, either that or what it hides."""
        if not story.content_warning:
            return story
        if story.id not in self._revealed:
            return replace(story, summary=captions.warning(story), hidden_summary=None, passage="", images=())
        image = story.images[0].url if story.images else None
        return replace(story, content_warning=None, summary=story.hidden_summary or "", image=image)

    def toggle_warning(self, row: int) -> None:
        self._revealed ^= {self.stories[row].id}
        self.dataChanged.emit(self.index(row), self.index(row))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.loaded.stories)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return formatting.headline(self.presented(self.stories[index.row()]))
            case Qt.ItemDataRole.AccessibleTextRole:
                return captions.spoken(self.presented(self.stories[index.row()]), self._clock.now())
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                story = self.stories[index.row()]
                return captions.described(self.presented(story), self.spoken_text(story))
        return None

    def set_loaded(self, loaded: LoadedRange) -> None:
        """Insert and remove only the rows that differ, to preserve the selection and accessibility focus."""
        rows, wanted = list(self.stories), loaded.stories
        self.loaded = LoadedRange(rows, loaded.more_above, loaded.more_below)
        old, new = {story.place for story in rows}, {story.place for story in wanted}
        for first, last in reversed(_runs(story.place not in new for story in rows)):
            self.beginRemoveRows(ROOT, first, last)
            del rows[first : last + 1]
            self.endRemoveRows()
        for first, last in _runs(story.place not in old for story in wanted):
            self.beginInsertRows(ROOT, first, last)
            rows[first:first] = wanted[first : last + 1]
            self.endInsertRows()
        self.loaded = loaded


def _runs(flags: Iterable[bool]) -> list[tuple[int, int]]:
    """The first and last position of each run of True."""
    runs, position = [], 0
    for flag, run in groupby(flags):
        length = len(list(run))
        if flag:
            runs.append((position, position + length - 1))
        position += length
    return runs
