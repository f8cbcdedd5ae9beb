"""The splitter that shows as many of the sidebar, the river and the article as there is room for."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

SIDEBAR_WIDTH = 232
# The smallest window widths at which these panes are shown together.
SIDEBAR_AND_RIVER = 720
RIVER_AND_ARTICLE = 900
ALL_THREE = 1400
WIDE = 1800  # from here on, a placeholder keeps the article's room, so that opening a story moves nothing
LEAST_BESIDE_SIDEBAR = 340  # with less room beside it, the sidebar fills the window


class Panes(QSplitter):
    arranged = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.reading = False
        self._article: QWidget | None = None
        self._sidebar_width = SIDEBAR_WIDTH
        self._river_share = 0.46  # its fraction of the width that it shares with the article
        self._sidebar_wanted = True
        self._sidebar_forced = False
        self.splitterMoved.connect(self._note_widths)

    @property
    def crowded(self) -> bool:
        """Whether the user asked for the sidebar although there is no room for it."""
        return self._sidebar_forced

    @property
    def proportions(self) -> tuple[int, float, bool]:
        """The layout that the user chose, regardless of what fits now."""
        return self._sidebar_width, self._river_share, self._sidebar_wanted

    def restore(self, sidebar_width: int, river_share: float, sidebar_wanted: bool) -> None:
        self._sidebar_width, self._river_share = sidebar_width, river_share
        self._sidebar_wanted = sidebar_wanted
        self._arrange()

    def add_panes(self, sidebar: QWidget, river: QWidget, placeholder: QWidget) -> None:
        self._sidebar, self._river, self._placeholder = sidebar, river, placeholder
        placeholder.hide()
        for pane in (sidebar, river, placeholder):
            self.addWidget(pane)

    def add_article(self, article: QWidget) -> None:
        self._article = article
        self.insertWidget(self.indexOf(self._placeholder), article)
        self._arrange()

    def set_reading(self, reading: bool) -> None:
        if reading != self.reading:
            self.reading, self._sidebar_forced = reading, False
            self._arrange()

    def show_sidebar(self, shown: bool) -> None:
        self._sidebar_forced = shown and not self._room_for_sidebar
        if shown or self._room_for_sidebar:
            self._sidebar_wanted = shown
        self._arrange()

    def dismiss_sidebar(self) -> None:
        """Hide the sidebar if it is shown only because it was asked for in a narrow window."""
        self._sidebar_forced = False
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        # Panes are hidden as the window narrows, so their widths must not add up to a limit on it.
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    @property
    def _room_for_sidebar(self) -> bool:
        return self.width() >= (ALL_THREE if self.reading else SIDEBAR_AND_RIVER)

    def _arrange(self) -> None:
        with_sidebar = self._sidebar_forced or (self._sidebar_wanted and self._room_for_sidebar)
        sidebar = self._sidebar_width if with_sidebar else 0
        if self._sidebar_forced and self.width() - sidebar < LEAST_BESIDE_SIDEBAR:
            sidebar = self.width()
        rest = max(0, self.width() - sidebar - with_sidebar)
        beside_article = round(rest * self._river_share) if rest >= RIVER_AND_ARTICLE else 0
        with_placeholder = not self.reading and self.width() >= WIDE and beside_article > 0
        river = beside_article if self.reading or with_placeholder else rest
        self._sidebar.setVisible(with_sidebar)
        self._river.setVisible(river > 0 or not (self.reading or self._sidebar_forced))
        if self._article:
            self._article.setVisible(self.reading and (rest > 0 or not self._sidebar_forced))
        self._placeholder.setVisible(with_placeholder)
        article = max(0, rest - river - (self.handleWidth() if river else 0))
        widths: dict[QWidget | None, int] = {self._sidebar: sidebar, self._river: river}
        widths[self._article if self._article and self.reading else self._placeholder] = article
        self.refresh()  # or the handle of a pane that was just hidden would still take a pixel
        self.setSizes([widths.get(self.widget(index), 0) for index in range(self.count())])
        self.arranged.emit()

    def _note_widths(self) -> None:
        sidebar, river, *article = self.sizes()
        self._sidebar_width = sidebar or self._sidebar_width
        if river and any(article):
            self._river_share = river / (river + sum(article) + self.handleWidth())
        self._arrange()
