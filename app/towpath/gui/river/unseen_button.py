"""The header's button that says how many of the view's stories are unseen."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton

from towpath.gui.context import Context
from towpath.gui.river.pane import RiverPane
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.theme.fonts import font
from towpath.gui.widgets import formatting
from towpath.library.stories import COUNT_UP_TO
from towpath.model.stories import View
from towpath.model.translation import _, ngettext


class UnseenButton(QPushButton):
    """Without a count, only its arrow shows."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._view: View | None = None
        self._count: int | None = None
        self._narrow = False
        self.setProperty("kind", "quiet")
        self.setFont(font(13))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the arrow after the text
        self.setIconSize(QSize(14, 14))
        context.theme.set_icon(self, "chevron-down")
        self._label()

    def follow(self, river: RiverPane) -> None:
        """Count again whenever the river reloads, so that the two agree."""

        async def count() -> None:
            await self._context.launched.wait()
            wanted = self._context.preferences.show_header_count and river.session.tracks_new
            self._count = await self._context.library.stories.count_unseen(river.view) if wanted else None
            self._label()

        def filled() -> None:
            if river.view == self._view:
                counter.request()
            else:
                self._view = river.view
                counter.restart()

        counter = Reloader(self._context, self, count, rest=0.3, busy_rest=0.7)
        river.filled.connect(filled)
        self._context.preferences_changed.connect(counter.request)
        filled()

    def set_narrow(self, narrow: bool) -> None:
        """In a narrow header, the number stands alone."""
        self._narrow = narrow
        self._label()

    def _label(self) -> None:
        number = words = ""
        if count := self._count:
            number = formatting.number(count) + ("+" if count >= COUNT_UP_TO else "")
            words = ngettext("{count} unseen", "{count} unseen", count).format(count=number)
        elif count == 0:
            words = _("All seen")
        self.setText(number if self._narrow else words)
        self.setAccessibleName(words or _("Unseen stories"))
