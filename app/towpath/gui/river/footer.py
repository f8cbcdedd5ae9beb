"""The "Load older stories" button, under the last card of a feed that has an archive."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from towpath.gui.context import Context
from towpath.gui.widgets.basic import button
from towpath.model.feeds import Feed
from towpath.model.translation import _, ngettext


class Footer(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._feed: Feed | None = None
        self._loading: set[int] = set()
        self.older = button("", self.load_older)
        QVBoxLayout(self).addWidget(self.older, alignment=Qt.AlignmentFlag.AlignCenter)
        self.show_feed(None)

    def show_feed(self, feed: Feed | None) -> None:
        self._feed = feed
        loading = feed is not None and feed.id in self._loading
        self.older.setVisible(feed is not None and feed.has_older)
        self.older.setText(_("Loading older stories…") if loading else _("Load older stories"))

    def load_older(self) -> None:
        if self._feed and self._feed.id not in self._loading:
            self._loading.add(self._feed.id)
            self.show_feed(self._feed)
            self._context.run(self._load(self._feed.id), self)

    async def _load(self, feed_id: int) -> None:
        try:
            count = await self._context.library.poller.load_older(feed_id)
        finally:
            self._loading.remove(feed_id)
            self.show_feed(self._feed)
        found = ngettext("Loaded {count} older story.", "Loaded {count} older stories.", count)
        self._context.tell(found.format(count=count) if count else _("No older stories were found."))
