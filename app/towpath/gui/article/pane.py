"""The open story with its buttons. This is all that the rest of the window knows of how it is shown."""

import asyncio
from dataclasses import replace
from gettext import gettext as _

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from towpath.formats.article.blocks import Article
from towpath.gui.article.share_menu import add_item, open_link, passing, share_menu
from towpath.gui.article.text_choice import TextChoice
from towpath.gui.article.toolbar import ArticleToolbar
from towpath.gui.article.version_bar import VersionBar
from towpath.gui.article.view import ArticleView
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets.notice import Notice
from towpath.library.media.downloads import Download
from towpath.library.media.media import LONG_ARTICLE
from towpath.model.status import Change
from towpath.model.stories import Story


class ArticlePane(QWidget):
    back = Signal()

    def __init__(self, context: Context, images: ImageLoader) -> None:
        super().__init__()
        self.story: Story | None = None
        self._context = context
        self._images = images
        self._article: Article | None = None
        self._reading: asyncio.Task[None] | None = None
        self.top_row = ArticleToolbar(context.theme)
        self.notice = Notice(context.theme)
        self.version_bar = VersionBar()
        self.view = ArticleView(context, images)
        self.texts = TextChoice(context, self)
        self.setAccessibleName(_("Article"))
        self.setFocusProxy(self.view)
        self.setMinimumWidth(280)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.top_row)
        self._around_notice = QVBoxLayout()
        self._around_notice.setSpacing(8)
        self._around_notice.addWidget(self.version_bar)
        self._around_notice.addWidget(self.notice)
        column.addLayout(self._around_notice)
        column.addWidget(self.view, 1)
        self.top_row.hide()
        self.top_row.back.clicked.connect(self.back)
        self.top_row.star.clicked.connect(self._star)
        self.top_row.full_text.clicked.connect(lambda: self.texts.switch())
        self.texts.chosen.connect(self._show_text)
        self.texts.changed.connect(self._say_which_text)
        self.texts.versions_changed.connect(self._show_versions)
        self.version_bar.chosen.connect(self.texts.read)
        self.version_bar.keep.clicked.connect(self._keep_version)
        self.top_row.comments.clicked.connect(self._open_comments)
        self.top_row.browser.clicked.connect(self._open_page)
        self.top_row.share.clicked.connect(self._share)
        self.view.menu_opening.connect(self._add_story_items)
        self.view.verticalScrollBar().valueChanged.connect(lambda top: self.top_row.set_ruled(top > 0))
        context.preferences_changed.connect(self._line_up)
        followed = (Change.SEEN, Change.STARS, Change.STORIES)
        self._changed = context.library.changes.watch(*followed)
        Reloader(context, self, self._follow_story, *followed)
        Reloader(context, self, self.texts.follow_edits, Change.STORIES)
        stop_listening = context.library.media.downloads.listen(self._download_ended)
        self.destroyed.connect(lambda: stop_listening())

    def show_story(self, story: Story) -> None:
        if self.story is None or self.story.id != story.id:
            self._stop_reading()
            self.texts.open(story.id)
        self._describe(story)
        self.top_row.show()
        self._images.want_preview(story)

    def clear(self) -> None:
        self._stop_reading()
        self.texts.close()
        self.story = None
        self.top_row.hide()
        self.view.forget()

    def page_down(self) -> bool:
        """False if the end was already on screen."""
        is_coming = self.texts.loading or (self._reading is not None and not self._reading.done())
        return is_coming or self.view.page_down()

    async def set_starred(self, story_id: int, starred: bool) -> None:
        """If the story is the open one, the star keeps the version that is being read."""
        stories, version = self._context.library.stories, self.texts.version
        if starred and version and self.story and self.story.id == story_id:
            await stories.star_version(story_id, version)
        else:
            await stories.star(story_id, starred)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._line_up()

    def _line_up(self) -> None:
        measure = self.view.typography.measure(self.width())
        self.top_row.line_up(self.width(), measure)
        margin = max(0, (self.width() - measure) // 2)
        self.version_bar.fit_to(measure)
        is_empty = self.version_bar.isHidden() and not self.notice.text()
        self._around_notice.setContentsMargins(margin, 0, margin, 0 if is_empty else 6)

    def _say_which_text(self) -> None:
        texts = self.texts
        self.top_row.set_full_text(texts.fetching or texts.whole is not None)
        self.notice.say(
            _("Fetching the full text…") if texts.fetching else texts.setback, waiting=texts.fetching
        )
        self._line_up()

    def _show_versions(self) -> None:
        if self.story and self.texts.version:
            self._describe(self.story)
        else:
            self.version_bar.hide()
        self._line_up()

    def _keep_version(self) -> None:
        if self.story and self.texts.version:
            self.texts.prefer_feed_text()  # a stored full text is that of the version which this replaces
            self.view.setFocus()  # the button is about to go
            self._context.save(self._context.library.stories.keep_version(self.story.id, self.texts.version))

    def _show_text(self, html: str) -> None:
        self._stop_reading()
        self._reading = self._context.run(self._read(html), self)

    def _set(self, story: Story, article: Article | None) -> None:
        self.view.show_article(self.texts.whole.as_source(story) if self.texts.whole else story, article)

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._reading = self._article = None

    async def _read(self, html: str) -> None:
        try:
            if len(html) > LONG_ARTICLE and self.story:
                self.view.forget()
                self._set(self.story, None)
            self._article = await self._context.library.media.article(html)
        except Exception:
            self.view.forget()  # or the last story's words would stand under this one's buttons
            raise
        if self.story:
            self.view.forget()  # a place in the other text means nothing in this one
            self._set(self.story, self._article)

    async def _follow_story(self) -> None:
        with self._changed.take_ids() as ids:
            if self.story and (ids is None or self.story.id in ids):
                for story in await self._context.library.stories.by_ids([self.story.id]):
                    if self.story and self.story.id == story.id:
                        self._describe(story)

    def _describe(self, story: Story) -> None:
        if self.texts.versions and self.texts.version:
            story = self.texts.version.applied_to(story)
            self.version_bar.describe(self.texts.versions, self.texts.version, starred=story.starred)
        before, self.story = self.story, story
        self.top_row.describe(story)
        if before and self._article is not None and _as_set(before) != _as_set(story):
            self._set(story, self._article)

    def _star(self, starred: bool) -> None:
        if self.story:
            self._describe(replace(self.story, starred=starred))
            self._context.save(self.set_starred(self.story.id, starred))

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
            if self.texts.whole:
                add_item(menu, _("Fetch the full text again"), self.texts.fetch_again)
            menu.addMenu(share_menu(self._context, self.story, menu))

    def _download_ended(self, download: Download) -> None:
        if download.file:
            words = _("Saved “{name}” in {folder}.")
            self._context.tell(words.format(name=download.file.name, folder=download.file.parent.name))
        elif download.error:
            self._context.tell(_("The download failed. {cause}").format(cause=download.error))


def _as_set(story: Story) -> tuple[object, ...]:
    return story.title, story.feed_title, story.summary, story.picture
