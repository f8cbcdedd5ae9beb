"""The open story with its toolbar. The rest of the window uses the article only through this class."""

import asyncio
from dataclasses import replace

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from towpath.formats.article.blocks import Article
from towpath.gui.article.find.bar import FindBar
from towpath.gui.article.label_line import LabelLine
from towpath.gui.article.note import passage
from towpath.gui.article.note.panel import NotePanel
from towpath.gui.article.position_keeper import PositionKeeper
from towpath.gui.article.share_menu import add_item, delete_on_close, open_link, share_menu
from towpath.gui.article.text_choice import TextChoice
from towpath.gui.article.toolbar import ArticleToolbar
from towpath.gui.article.version_bar import VersionBar
from towpath.gui.article.view import ArticleView
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets.layouts import column
from towpath.gui.widgets.notice import Notice
from towpath.library.media.downloads import Download
from towpath.library.media.media import LONG_ARTICLE
from towpath.model.status import Change
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.model.versions import Version


class ArticlePane(QWidget):
    back = Signal()

    def __init__(self, context: Context, images: ImageLoader) -> None:
        super().__init__()
        self.story: Story | None = None
        self._context = context
        self._images = images
        self._article: Article | None = None
        self._parsing: asyncio.Task[None] | None = None
        self.toolbar = ArticleToolbar(context.theme)
        self.notice = Notice(context.theme)
        self.version_bar = VersionBar()
        self.label_line = LabelLine(context.theme)
        self.view = ArticleView(context, images)
        self.find_bar = FindBar(context.theme, self.view)
        self.texts = TextChoice(context, self)
        self.note = NotePanel(context, self.version_to_keep)
        self._position = PositionKeeper(context, self.view)
        self.setAccessibleName(_("Article"))
        self.setFocusProxy(self.view)
        self.setMinimumWidth(280)
        self._notices = column(self.label_line, self.version_bar, self.notice, gap=8)
        parts = (self.toolbar, self._notices, self.find_bar, self.view, self.note)
        self.setLayout(column(*parts, gap=0, stretch=[0, 0, 0, 1]))
        self.toolbar.hide()
        self.toolbar.back.clicked.connect(self.back)
        self.toolbar.star.clicked.connect(self._star)
        self.toolbar.note.clicked.connect(self.note.begin)
        self.note.quote_wanted.connect(self.quote)
        self.note.left.connect(self.view.setFocus)
        self.toolbar.full_text.clicked.connect(lambda: self.texts.switch())
        self.texts.chosen.connect(self._show_text)
        self.texts.changed.connect(self._show_fetch_status)
        self.texts.versions_changed.connect(self._show_versions)
        self.version_bar.chosen.connect(self.texts.read)
        self.version_bar.keep.clicked.connect(self._keep_version)
        self.toolbar.comments.clicked.connect(self._open_comments)
        self.toolbar.browser.clicked.connect(self._open_page)
        self.toolbar.share.clicked.connect(self._share)
        self.view.menu_opening.connect(self._add_story_items)
        self.view.verticalScrollBar().valueChanged.connect(lambda top: self.toolbar.set_ruled(top > 0))
        context.preferences_changed.connect(self._fit_to_width)
        followed = (Change.SEEN, Change.STARS, Change.STORIES)
        self._changed = context.library.changes.watch(*followed)
        Reloader(context, self, self._follow_story, *followed)
        Reloader(context, self, self.texts.follow_edits, Change.STORIES)
        stop_listening = context.library.media.downloads.listen(self._download_ended)
        self.destroyed.connect(lambda: stop_listening())

    def show_story(self, story: Story) -> None:
        if self.story is None or self.story.id != story.id:
            self._stop_parsing()
            self.find_bar.dismiss()
            passage.hide_caret(self.view)
            self.note.show_story(story)
            self.texts.open(story.id)
        self._describe(story)
        self.toolbar.show()
        self._images.want_preview(story)

    def clear(self) -> None:
        self._stop_parsing()
        self.find_bar.dismiss()
        self.note.show_story(None)
        self.texts.close()
        self.story = None
        self.toolbar.hide()
        self.label_line.hide()
        self.view.forget()

    def page_down(self) -> bool:
        """Scroll down by a screen. Return False if the end was already visible."""
        is_parsing = self._article is None and self._parsing is not None and not self._parsing.done()
        return self.texts.loading or is_parsing or self.view.page_down()

    async def set_starred(self, story_id: int, starred: bool) -> None:
        """Star or unstar a story. Starring the open story keeps the version that is on screen."""
        stories, version = self._context.library.stories, self.texts.version
        if not starred:
            self._context.tell(_("Unstarred."), await stories.unstar(story_id))
        elif version and self.story and self.story.id == story_id:
            await stories.star_version(story_id, version)
        else:
            await stories.star(story_id)

    def quote(self) -> None:
        """Quote the selection in the note. With none, let the user make one with the keyboard."""
        if words := passage.selected(self.view):
            passage.hide_caret(self.view)
            self.note.quote(words)
        else:
            passage.show_caret(self.view)
            self.note.ask_for_passage()

    def step_back(self) -> bool:
        """Leave the note, the find bar or the caret, as Esc does. Return False if none was in use."""
        if self.note.isAncestorOf(self.window().focusWidget() or self):
            self.note.finish()
        elif self.find_bar.isVisible():
            self.find_bar.dismiss()
        elif self.isVisible() and self.view.has_caret:
            passage.hide_caret(self.view)
            self.note.finish()
        else:
            return False
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_width()

    def hideEvent(self, event: QHideEvent) -> None:
        self._position.flush()  # the app may be about to quit

    def _fit_to_width(self) -> None:
        measure = self.view.typography.measure(self.width())
        self.toolbar.fit_to(self.width(), measure)
        margin = max(0, (self.width() - measure) // 2)
        self.version_bar.fit_to(measure)
        self.find_bar.fit_to(margin)
        self.note.fit_to(margin, self.height())
        is_empty = self.label_line.isHidden() and self.version_bar.isHidden() and not self.notice.text()
        self._notices.setContentsMargins(margin, 0, margin, 0 if is_empty else 6)

    def _show_fetch_status(self) -> None:
        texts = self.texts
        self.toolbar.set_full_text(texts.fetching or texts.full_text is not None)
        self.notice.say(
            _("Fetching the full text…") if texts.fetching else texts.error, waiting=texts.fetching
        )
        self._fit_to_width()

    def _show_versions(self) -> None:
        if self.story and self.texts.version:
            self._describe(self.story)
        else:
            self.version_bar.hide()
        self._fit_to_width()

    def _keep_version(self) -> None:
        if self.story and self.texts.version:
            self.texts.prefer_feed_text()  # the stored full text belongs to the replaced version
            self.view.setFocus()  # the focused button is about to be hidden
            self._context.save(self._context.library.stories.keep_version(self.story.id, self.texts.version))

    def version_to_keep(self) -> Version | None:
        """A first note or label keeps the version that is on screen, as a star does."""
        return None if self.story is None or self.story.kept else self.texts.version

    def _show_text(self, html: str) -> None:
        self._stop_parsing()
        self._parsing = self._context.run(self._parse(html), self)

    def _display(self, story: Story, article: Article | None) -> None:
        self.view.show_article(
            self.texts.full_text.as_source(story) if self.texts.full_text else story, article
        )

    def _stop_parsing(self) -> None:
        self._position.stop()
        if self._parsing:
            self._parsing.cancel()
        self._parsing = self._article = None

    async def _parse(self, html: str) -> None:
        is_full_text = self.texts.full_text is not None
        try:
            position = await self._position.stored(self.story.id, is_full_text) if self.story else None
            if len(html) > LONG_ARTICLE and self.story:
                self.view.forget()
                self._display(self.story, None)
            self._article = await self._context.library.media.article(html)
        except Exception:
            self.view.forget()  # otherwise the previous story's text would stay on screen
            raise
        if self.story:
            self.view.forget()  # the scroll position does not carry over to another text
            self._display(self.story, self._article)
            self.find_bar.finder.reveal_search()
            if self.texts.versions and self.texts.version is self.texts.versions.current:
                self._position.start(self.story.id, is_full_text, position)
        typeset = await self._context.library.media.typeset(self._article)
        if self.story and typeset is not self._article:
            self._article = typeset
            self._display(self.story, typeset)

    async def _follow_story(self) -> None:
        with self._changed.take_ids() as ids:
            if self.story and (ids is None or self.story.id in ids):
                for story in await self._context.library.stories.by_ids([self.story.id]):
                    if self.story and self.story.id == story.id:
                        self._describe(story)

    def _describe(self, story: Story) -> None:
        if self.texts.versions and self.texts.version:
            story = self.texts.version.applied_to(story)
            self.version_bar.describe(self.texts.versions, self.texts.version, story)
        before, self.story = self.story, story
        self.toolbar.describe(story)
        if before is None or before.labels != story.labels:
            self.label_line.show_labels(story.labels)
            self._fit_to_width()
        if before and self._article is not None and _displayed_fields(before) != _displayed_fields(story):
            self._display(story, self._article)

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
            menu, under = delete_on_close(share_menu(self._context, self.story, self)), self.toolbar.share
            menu.popup(under.mapToGlobal(QPoint(under.width() - menu.sizeHint().width(), under.height() + 4)))

    def _add_story_items(self, menu: QMenu) -> None:
        if self.view.textCursor().hasSelection():
            add_item(menu, _("Quote in the note"), self.quote)
        if self.story and self.story.link:
            menu.addSeparator()
            add_item(menu, _("Open story in browser"), self._open_page)
            if self.texts.full_text:
                add_item(menu, _("Fetch the full text again"), self.texts.fetch_again)
            menu.addMenu(share_menu(self._context, self.story, menu))

    def _download_ended(self, download: Download) -> None:
        if download.file:
            words = _("Saved “{name}” in {folder}.")
            self._context.tell(words.format(name=download.file.name, folder=download.file.parent.name))
        elif download.error:
            self._context.tell(_("The download failed. {cause}").format(cause=download.error))


def _displayed_fields(story: Story) -> tuple[object, ...]:
    """Return the fields whose change requires the document to be rebuilt."""
    return (
        story.title,
        story.feed_title,
        story.summary,
        story.image,
        story.content_warning,
        story.external_link,
    )
