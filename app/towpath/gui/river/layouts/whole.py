"""The Whole stories layout. It loads the bodies near the screen, without moving what is on it."""

import asyncio
from typing import NamedTuple

from PySide6.QtCore import QObject

from towpath.gui.article.style import ArticleStyle
from towpath.gui.river.layouts.base import INSET, Card, Layout, Surroundings
from towpath.gui.river.layouts.whole_body import Body, Look
from towpath.gui.river.layouts.whole_card import CardStyles, WholeCard
from towpath.gui.runtime.timers import once
from towpath.model.stories import Story

# In screens. Unloading waits for longer, so that a card at the limit is not loaded again and again.
_LOAD_WITHIN, _UNLOAD_BEYOND = 2, 3
_FOLLOW_MILLISECONDS = 25


class _Placed(NamedTuple):
    card: WholeCard
    top: int  # from the top of the screen
    distance: float  # from the screen, in screens; 0 if any of it is there


class WholeLayout(Layout):
    least_height = 80
    tinted = False  # the article's boxes and rounded images are drawn for the page's colour

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(surroundings)
        self._styles = CardStyles.for_text_of(self.context.preferences.article_text_size)
        self._bodies: dict[int, Body] = {}  # by story id
        self._loading: tuple[int, asyncio.Task[None]] | None = None  # one at a time, with its story's id
        self._owner = QObject(self.card_list.viewport())
        self._timer = once(self._owner, _FOLLOW_MILLISECONDS, self._follow_screen)
        # Through a timer, whose deletion ends the connection.
        self.context.theme.changed.connect(once(self._owner, 0, self._restyle).start)

    def card(self, story: Story) -> Card:
        return WholeCard(story, self, self._styles, self._bodies.get(story.id), self._follow_soon)

    def close(self, successor: Layout) -> None:
        self._timer.stop()
        if self._loading:
            self._loading[1].cancel()
        for story_id, body in self._bodies.items():
            if isinstance(successor, WholeLayout):
                body.images.arrived.disconnect(self._image_arrived)
                body.images.repainted.disconnect(self._follow_soon)
                successor.adopt(story_id, body)
            else:
                body.close()
        self._bodies = {}
        self._owner.deleteLater()

    def adopt(self, story_id: int, body: Body) -> None:
        self._bodies[story_id] = body
        body.restyle(self._look())
        body.images.setParent(self._owner)
        body.images.arrived.connect(self._image_arrived)
        body.images.repainted.connect(self._follow_soon)

    def _look(self) -> Look:
        preferences = self.context.preferences
        style = ArticleStyle.chosen(preferences, self.context.theme.colours)
        return Look(style, self.width - 2 * INSET, self.searched, preferences.load_pictures)

    def _restyle(self) -> None:
        for body in self._bodies.values():
            body.restyle(self._look())
        self._measure([each for each in self._placed() if each.card.body])

    def _placed(self) -> list[_Placed]:
        """The cards in the order of loading: down the screen, and then outwards."""
        height = max(1, self.card_list.viewport().height())
        placed = [
            _Placed(card, top, max(0, top + 1 - height, 1 - top - card.height) / height)
            for card, top in self.card_list.card_tops()
            if isinstance(card, WholeCard)
        ]
        return sorted(placed, key=lambda each: each.distance)

    def _follow_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_FOLLOW_MILLISECONDS if self._bodies else 0)

    def _image_arrived(self, url: str) -> None:
        for each in self._placed():
            if each.distance:
                break
            if each.card.body and any(slot.image.url == url for slot in each.card.body.excerpt.slots):
                self._repaint(each)
        self._follow_soon()

    def _repaint(self, placed: _Placed) -> None:
        viewport = self.card_list.viewport()
        viewport.update(0, placed.top, viewport.width(), placed.card.height)

    def _follow_screen(self) -> None:
        if not self.card_list.viewport().isVisible():
            return
        placed = self._placed()
        self._unload(placed)
        self._fit_images(placed)
        self._load_next(self._placed())

    def _unload(self, placed: list[_Placed]) -> None:
        """Drop the bodies that are far away, and those out of sight that are out of date."""
        kept = set()
        for card, _top, distance in placed:
            if card.body and (not distance or (distance <= _UNLOAD_BEYOND and card.body.is_of(card.story))):
                kept.add(card.story.id)
            else:
                card.body = None
        for story_id in self._bodies.keys() - kept:
            self._bodies.pop(story_id).close()

    def _fit_images(self, placed: list[_Placed]) -> None:
        viewport, changed = self.card_list.viewport(), []
        for each in placed:
            if body := each.card.body:
                before = (body.excerpt, body.excerpt.height, body.excerpt.is_cut)
                if each.distance:
                    body.refresh()
                else:
                    body.excerpt.fit_below(viewport.height() - each.top - each.card.body_top)
                if before != (body.excerpt, body.excerpt.height, body.excerpt.is_cut):
                    changed.append(each)
                slots = body.excerpt.shown_slots()
                body.images.load_only(slots, body.excerpt.measure, viewport.devicePixelRatioF())
        self._measure(changed)

    def _load_next(self, placed: list[_Placed]) -> None:
        waiting = [each for each in placed if each.card.body is None and each.distance <= _LOAD_WITHIN]
        for number, each in enumerate(waiting):
            held_back = number > 0 and not waiting[0].distance and each.top > waiting[0].top
            if held_back != each.card.held_back:
                each.card.held_back = held_back
                self._repaint(each)
        if self._loading and not self._loading[1].done():
            if any(each.card.story.id == self._loading[0] for each in waiting):
                return
            self._loading[1].cancel()
        self._loading = None
        if waiting:
            story = waiting[0].card.story
            self._loading = (story.id, self.context.run(self._load(story), self._owner))

    async def _load(self, story: Story) -> None:
        body = await Body.load(self.context, self._owner, story, self._look)
        self.adopt(story.id, body)
        self.context.run(body.typeset(self.context), body.images)
        placed = self._placed()
        shown = [each for each in placed if not each.distance]
        # After a fast scroll upwards, the top card is still loading above one that is being read.
        held = (
            next((each.card for each in shown if each.card.body), None)
            if shown and shown[0].top < 0
            else None
        )
        arrived = [each for each in placed if each.card.story.id == story.id]
        for each in arrived:
            each.card.body = body
        self._measure(arrived, held)
        self._timer.start(0)

    def _measure(self, changed: list[_Placed], held: Card | None = None) -> None:
        for each in changed:
            each.card.measure()
            self._repaint(each)
        if changed:
            self.card_list.heights_changed(held)
