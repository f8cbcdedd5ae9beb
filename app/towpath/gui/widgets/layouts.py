"""Layout helpers, which give every dialog the same spacing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from towpath.gui.theme.fonts import SEMIBOLD
from towpath.gui.widgets.basic import Label

MARGIN = 24
GAP = 16
STRETCH = None

Part = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)


def row(*parts: Part, gap: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap)


def column(*parts: Part, gap: int = GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap)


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
    line = row(control, *beside)
    line.setStretch(0, 1)
    return group(column(label, line, gap=6))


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


def _filled(box: Box, parts: tuple[Part, ...], gap: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
