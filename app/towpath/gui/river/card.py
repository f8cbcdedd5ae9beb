"""One story's card: how tall it is, and how it is painted."""

from dataclasses import dataclass
from datetime import datetime

from PySide6.QtCore import QRect, QSize, QUrl
from PySide6.QtGui import QPainter

from towpath.gui.images import Images
from towpath.gui.river import captions
from towpath.gui.river.lines import Lines, Type
from towpath.gui.theme.badges import paint_badge, paint_rounded
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.fonts import MEDIUM, SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.model.preferences import Preferences
from towpath.model.stories import Story

INSET = 14
BADGE = 16
MARK_ICON = 14
NARROW = 460


class Style:
    """The measurements that all cards of one width share."""

    def __init__(self, width: int, preferences: Preferences) -> None:
        compact = preferences.compact
        self.width = width
        self.pictures = preferences.load_pictures
        self.padding = 8 if compact else 12
        self.gap = 2 if compact else 5
        self.source = Type(font(12, SEMIBOLD), 18)
        self.age = Type(font(12), 18)
        self.mark = Type(font(12, MEDIUM), 18)
        size, leading = (14, 19) if compact else (16, 22)
        self.title = Type(font(size, SEMIBOLD), leading)
        self.opened_title = Type(font(size), leading)
        self.post = Type(font(14 if compact else 15), leading)
        self.summary = Type(font(13), 18) if compact else Type(font(14), 20)
        self.title_lines = 2 if compact else 3
        self.post_lines = 2 if compact else 4
        self.summary_lines = 1 if compact else 2
        self.thumbnail = QSize(76, 56) if compact else QSize(84, 84) if width < NARROW else QSize(116, 84)


@dataclass(slots=True)
class _Face:
    dim: bool
    source: Lines
    headline: Lines
    summary: Lines
    marks: list[tuple[str, Lines]]


class Card:
    def __init__(self, story: Story, style: Style, *, awaits_preview: bool) -> None:
        """A card that awaits a preview leaves room for it, so that its height need not change."""
        self.story = story
        self._style = style
        self._face: _Face | None = None
        self._age = ("", Lines([], style.age))
        self._has_room_for_picture = style.pictures and bool(story.picture or awaits_preview)
        width = self._text_width(beside_picture=self._has_room_for_picture)
        type_, most = (style.title, style.title_lines) if story.title else (style.post, style.post_lines)
        self._headline_lines = type_.count_lines(captions.headline(story), width, most)
        self._summary_lines = style.summary.count_lines(self._summary, width, style.summary_lines)
        if awaits_preview and story.title:
            self._summary_lines = style.summary_lines
        elif awaits_preview:
            self._headline_lines = max(self._headline_lines, 2)
        text = style.source.leading + style.gap + self._headline_lines * type_.leading
        if self._summary_lines:
            text += 2 + self._summary_lines * style.summary.leading
        if captions.marks(story):
            text += style.gap + style.mark.leading
        picture = style.thumbnail.height() if self._has_room_for_picture else 0
        self.height = max(text, picture) + 2 * style.padding

    def take(self, story: Story) -> bool:
        """Show a newer state of the story at the same height. False if it needs a new card."""
        old = self.story
        if story is old or story == old:
            self.story = story
            return True
        if story.title != old.title or bool(captions.marks(story)) != bool(captions.marks(old)):
            return False
        if story.previewed == old.previewed and (story.summary, story.picture) != (old.summary, old.picture):
            return False
        self.story, self._face = story, None
        return True

    def paint(
        self, painter: QPainter, rect: QRect, colours: Colours, images: Images, now: datetime, selected: bool
    ) -> None:
        story, style, dim = self.story, self._style, self.story.opened and not selected
        if self._face is None or self._face.dim != dim:
            self._face = self._set_type(dim)
        face = self._face
        ratio = painter.device().devicePixelRatioF()
        x, y = rect.x() + INSET, rect.y() + style.padding
        if self._shows_picture and (picture := images.thumbnail(story, style.thumbnail, ratio)):
            frame = QRect(rect.topRight(), style.thumbnail)
            frame.translate(1 - INSET - frame.width(), style.padding)
            painter.setOpacity(0.6 if dim else 1)
            paint_rounded(painter, frame, picture, 6)
            painter.setOpacity(1)

        icon = images.icon(story.feed_id, BADGE, ratio)
        paint_badge(painter, QRect(x, y + 1, BADGE, BADGE), story.feed_title, icon)
        face.source.paint(painter, x + BADGE + 7, y, colours.muted)
        if age := captions.age(story, now):
            if age != self._age[0]:
                self._age = (age, Lines([f" · {age}"], style.age))
            self._age[1].paint(painter, x + BADGE + 7 + face.source.width, y, colours.muted)

        y += style.source.leading + style.gap
        face.headline.paint(painter, x, y, colours.muted if dim else colours.text)
        y += face.headline.height
        if face.summary.height:
            face.summary.paint(painter, x, y + 2, colours.muted)
            y += 2 + face.summary.height
        y += style.gap
        for name, label in face.marks:
            paint_icon(painter, QRect(x - 1, y + 2, MARK_ICON, MARK_ICON), name, colours.accent)
            label.paint(painter, x + MARK_ICON + 3, y, colours.accent)
            x += MARK_ICON + label.width + 17

    @property
    def _summary(self) -> str:
        story = self.story
        return story.summary if story.title and story.summary != story.title else ""

    @property
    def _shows_picture(self) -> bool:
        return self._has_room_for_picture and self.story.picture is not None

    def _text_width(self, *, beside_picture: bool) -> int:
        style = self._style
        return style.width - 2 * INSET - (style.thumbnail.width() + 16 if beside_picture else 0)

    def _set_type(self, dim: bool) -> _Face:
        story, style = self.story, self._style
        width = self._text_width(beside_picture=self._has_room_for_picture)
        measured = style.title if story.title else style.post
        # An opened title is lighter, and keeps the line breaks that it had.
        drawn = style.opened_title if story.title and dim else measured
        # Room that was left for a preview says where the link leads until there is one.
        summary = self._summary or QUrl(story.link or "").host()
        marks, left = [], width
        for mark in captions.marks(story):
            if left > 3 * MARK_ICON:
                label = Lines([style.mark.elided(mark.text, left - MARK_ICON - 3)], style.mark)
                marks.append((mark.icon, label))
                left -= MARK_ICON + label.width + 17
        return _Face(
            dim=dim,
            source=Lines([style.source.elided(story.feed_title, width - BADGE - 90)], style.source),
            headline=Lines(
                measured.wrap(captions.headline(story), width, self._headline_lines), drawn, width
            ),
            summary=Lines(style.summary.wrap(summary, width, self._summary_lines), style.summary, width),
            marks=marks,
        )
