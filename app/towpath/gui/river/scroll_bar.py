"""A scroll bar for the whole of a long view. The list's own bar spans only the loaded rows."""

from bisect import bisect_left

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QScrollBar

from towpath.gui.river.delegate import GUTTER
from towpath.gui.river.loading import PAGE
from towpath.gui.river.story_list import StoryList
from towpath.model.stories import Place, from_millis
from towpath.model.translation import _

LANDMARKS = 1000  # this many of the newest cards have a step each
STEPS_BEYOND = 500  # steps for all older cards, which are spread over them by date
SCREENFUL = 6  # cards, roughly


class RiverScrollBar(QScrollBar):
    dragged = Signal(Place)
    end_wanted = Signal(bool)  # True for the top of the river, False for the bottom

    def __init__(self, cards: StoryList) -> None:
        super().__init__(Qt.Orientation.Vertical, cards)
        self._cards = cards
        self._own = cards.verticalScrollBar()
        self._landmarks: list[Place] = []  # newest first
        self._oldest_first = False
        self.setAccessibleName(_("Place in the river"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setPageStep(SCREENFUL)
        self.actionTriggered.connect(self._on_action)
        self.hide()

    def set_landmarks(self, landmarks: list[Place], *, oldest_first: bool = False) -> None:
        if not self.isSliderDown():
            self._landmarks, self._oldest_first = landmarks, oldest_first
            self.setMaximum(
                LANDMARKS + STEPS_BEYOND if len(landmarks) > LANDMARKS else len(landmarks) - SCREENFUL
            )
            self.follow()

    def follow(self) -> None:
        cards, own, wanted = self._cards, self._own, len(self._landmarks) > PAGE
        whole = not (cards.loaded.more_above or cards.loaded.more_below)
        own.setEnabled(own.maximum() > 0 and whole and not wanted)  # a disabled bar is not drawn
        if wanted and self.parent() is cards:
            self.setParent(own.parentWidget())  # Qt keeps this container above the list's other children
        self.resize(GUTTER, cards.height())
        self.setVisible(wanted)
        if not wanted or self.isSliderDown():
            return
        if cards.anchor is None:
            self.setValue(0)
        elif own.value() == own.maximum() and not cards.loaded.more_below:
            self.setValue(self.maximum())
        else:
            self.setValue(self._mirrored(self._step_of(cards.anchor.place)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._cards.wheelEvent(event)

    def _on_action(self, action: int) -> None:
        step = self.sliderPosition()
        if action != QScrollBar.SliderAction.SliderMove.value:
            self._cards.scroll_page(1 if step > self.value() else -1)
        elif step in (0, self.maximum()):
            self.end_wanted.emit(step == 0)
        elif (step := self._mirrored(step)) < LANDMARKS:
            self.dragged.emit(self._landmarks[step])
        else:
            near, far = (place.at for place in self._landmarks[-2:])
            at = near - (near - far) * (step - LANDMARKS) // STEPS_BEYOND
            self.dragged.emit(min(Place.just_below(from_millis(at)), self._landmarks[-2]))

    def _mirrored(self, step: int) -> int:
        """Turn steps from the top into steps from the newest card, or the other way."""
        count = len(self._landmarks)
        last = LANDMARKS + STEPS_BEYOND if count > LANDMARKS else count - 1
        return last - step if self._oldest_first else step

    def _step_of(self, place: Place) -> int:
        step = bisect_left(self._landmarks, True, key=lambda landmark: landmark <= place)
        if step < LANDMARKS:
            return step
        near, far = (landmark.at for landmark in self._landmarks[-2:])
        return LANDMARKS + STEPS_BEYOND * (near - place.at) // max(1, near - far)
