"""The open story with its buttons. This is all that the rest of the window knows of how it is shown."""

import asyncio
from dataclasses import replace
from gettext import gettext as _

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from towpath.formats.article_values import Article
from towpath.gui.article.sharing import add_item, open_link, passing, share_menu
from towpath.gui.article.top_row import TopRow
from towpath.gui.article.view import ArticleView
from towpath.gui.context import Context
from towpath.gui.images import Images
from towpath.gui.reloading import Reloader
from towpath.library.media import LONG_ARTICLE
from towpath.library.media.downloads import Download
from towpath.model.status import Change
from towpath.model.stories import Story


class ArticlePane(QWidget):
    back = Signal()

    def __init__(self, context: Context, images: Images) -> None:
        super().__init__()
        self.story: Story | None = None
        self._context = context
        self._images = images
        self._article: Article | None = None
        self._reading: asyncio.Task[None] | None = None
        self.top_row = TopRow(context.theme)
        self.view = ArticleView(context, images)
        self.setAccessibleName(_("Article"))
        self.setFocusProxy(self.view)
        self.setMinimumWidth(280)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.top_row)
        column.addWidget(self.view, 1)
        self.top_row.hide()
        self.top_row.back.clicked.connect(self.back)
        self.top_row.star.clicked.connect(self._star)
        self.top_row.comments.clicked.connect(self._open_comments)
        self.top_row.browser.clicked.connect(self._open_page)
        self.top_row.share.clicked.connect(self._share)
        self.view.menu_opening.connect(self._add_story_items)
        self.view.verticalScrollBar().valueChanged.connect(lambda top: self.top_row.set_ruled(top > 0))
        context.preferences_changed.connect(self._line_up)
        Reloader(context, self, self._follow_story, Change.MARKS, Change.STORIES)
        stop_listening = context.library.media.downloads.listen(self._download_ended)
        self.destroyed.connect(lambda: stop_listening())

    def show_story(self, story: Story) -> None:
        if self.story is None or self.story.id != story.id:
            self._stop_reading()
            self._reading = self._context.run(self._read(story.id), self)
        self._describe(story)
        self.top_row.show()
        self._images.want_preview(story)

    def clear(self) -> None:
        self._stop_reading()
        self.story = None
        self.top_row.hide()
        self.view.forget()

    def page_down(self) -> bool:
        """False if the end was already on screen."""
        is_coming = self._reading is not None and not self._reading.done()
        return is_coming or self.view.page_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._line_up()

    def _line_up(self) -> None:
        self.top_row.line_up(self.width(), self.view.typography.measure(self.width()))

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._reading = self._article = None

    async def _read(self, story_id: int) -> None:
        try:
            html = (await self._context.library.stories.bodies([story_id])).get(story_id, "")
            if len(html) > LONG_ARTICLE and self.story:
                self.view.show_article(self.story, None)
            self._article = await self._context.library.media.article(html)
        except Exception:
            self.view.forget()  # or the last story's words would stand under this one's buttons
            raise
        if self.story:
            self.view.show_article(self.story, self._article)

    async def _follow_story(self) -> None:
        if self.story:
            for story in await self._context.library.stories.by_ids([self.story.id]):
                if self.story and self.story.id == story.id:
                    self._describe(story)

    def _describe(self, story: Story) -> None:
        before, self.story = self.story, story
        self.top_row.describe(story)
        if before and self._article is not None and _as_set(before) != _as_set(story):
            self.view.show_article(story, self._article)

    def _star(self, starred: bool) -> None:
        if self.story:
            self._describe(replace(self.story, starred=starred))
            self._context.save(self._context.library.stories.star(self.story.id, starred))

    def _open_page(self) -> None:
        if self.story and self.story.link:
            open_link(self._context, self.story.link)

    def _open_comments(self) -> None:
        if self.story and self.story.comments_link:
            open_link(self._context, self.story.comments_link)

    def _share(self) -> None:
        if self.story:
            menu, under = passing(share_menu(self._context, self.story, self)), self.top_row.share
            menu.popup(under.mapToGlobal(QPoint(under.width() - menu.sizeHint().width(), under.height() + 4)))

    def _add_story_items(self, menu: QMenu) -> None:
        if self.story and self.story.link:
            menu.addSeparator()
            add_item(menu, _("Open story in browser"), self._open_page)
            menu.addMenu(share_menu(self._context, self.story, menu))

    def _download_ended(self, download: Download) -> None:
        if download.file:
            words = _("Saved “{name}” in {folder}.")
            self._context.tell(words.format(name=download.file.name, folder=download.file.parent.name))
        elif download.error:
            self._context.tell(_("The download failed. {cause}").format(cause=download.error))


def _as_set(story: Story) -> tuple[object, ...]:
    return story.title, story.feed_title, story.summary, story.picture
