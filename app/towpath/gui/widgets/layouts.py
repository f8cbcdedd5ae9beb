"""Layout helpers, which give every dialog the same spacing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLayout, QRadioButton, QScrollArea, QWidget

from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets.basic import Label, frame

MARGIN = 24
GAP = 16
STRETCH = None

Part = QWidget | QLayout | None
Margins = tuple[int, int, int, int]  # left, top, right, bottom


def row(
    *parts: Part, gap: int = 8, margins: Margins = (0, 0, 0, 0), stretch: Sequence[int] = ()
) -> QBoxLayout:
    """`stretch` gives the stretch factors of the first parts."""
    return _filled(QBoxLayout(QBoxLayout.Direction.LeftToRight), parts, gap, margins, stretch)


def column(
    *parts: Part, gap: int = GAP, margins: Margins = (0, 0, 0, 0), stretch: Sequence[int] = ()
) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.TopToBottom), parts, gap, margins, stretch)


def card(*parts: Part, gap: int = GAP, margins: Margins = (14, 12, 14, 12)) -> QWidget:
    made = frame("card")
    made.setLayout(column(*parts, gap=gap, margins=margins))
    return made


def group(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that its parts can be shown and hidden together."""
    made = QWidget()
    made.setLayout(layout)
    return made


def caption(text: str) -> Label:
    return Label(text, tone="muted", size=12, weight=SEMIBOLD)


def field(name: str, control: QWidget, *beside: QWidget) -> QWidget:
    """Put a control under a caption, which is also its accessible name."""
    label = caption(name)
    label.setBuddy(control)
    control.setAccessibleName(name)
    return group(column(label, row(control, *beside, stretch=[1]), gap=6))


def scrolling(content: QWidget, name: str) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def tab_in_reading_order(window: QWidget) -> None:
    """Make Tab follow the layout. By default it follows the order in which widgets were created."""
    for earlier, later in pairwise(_tab_stops(window)):
        QWidget.setTabOrder(earlier, later)


def _tab_stops(part: Part) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _tab_stops(item.widget() or item.layout())
    elif part is not None:
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(part, QRadioButton):
            yield part
        yield from _tab_stops(part.widget() if isinstance(part, QScrollArea) else part.layout())


def _filled(
    box: QBoxLayout, parts: Sequence[Part], gap: int, margins: Margins, stretch: Sequence[int]
) -> QBoxLayout:
    box.setContentsMargins(*margins)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    for index, factor in enumerate(stretch):
        box.setStretch(index, factor)
    return box
