"""Opening, stepping through, sharing, starring, labelling and marking stories."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from towpath.gui.article.pane import ArticlePane
from towpath.gui.article.share_menu import share_menu
from towpath.gui.context import Context
from towpath.gui.dialogs.labels import LabelsDialog
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.pane import RiverPane
from towpath.gui.widgets.panes import Panes
from towpath.model.preferences import TEXT_SIZES, Preferences
from towpath.model.stories import Story
from towpath.model.translation import _


class StoryActions(QObject):
    def __init__(self, context: Context, images: ImageLoader, river: RiverPane, panes: Panes) -> None:
        super().__init__(panes)
        self.story: Story | None = None  # the story that is open in the article pane
        self.article: ArticlePane | None = None
        self._context = context
        self._stories = context.library.stories
        self._images = images
        self._river = river
        self._cards = river.cards
        self._panes = panes
        self._toggling = asyncio.Lock()
        river.cards.chosen.connect(self.open)
        river.cards.chosen_for_browser.connect(self.open_in_browser)

    def has_stories(self) -> bool:
        return bool(self._cards.stories or self.story)

    def target(self) -> Story | None:
        """The story that a command acts on: the open one or the selected card, never one off the screen."""
        cards = self._cards
        if self.story and cards.window().focusWidget() is not cards:
            return self.story
        if cards.currentIndex().row() in cards.rows_on_screen() or (cards.current and cards.scrolling):
            return cards.current
        return self.story or cards.step(1)

    def open(self, story: Story | None = None) -> None:
        if story := story or self.target():
            article = self.article = self.article or self._make_article()
            self._river.story_open = True
            self._panes.set_reading(True)
            if self.story is None or self.story.id != story.id:
                article.show_story(story)
            article.find_bar.finder.highlight_search(self._river.view.query)
            self.story = story
            article.setFocus()
            self._context.save(self._stories.mark_opened(story.id))

    def open_by_id(self, story_id: int) -> None:
        async def load_and_open() -> None:
            if found := await self._stories.by_ids([story_id]):
                self.open(found[0])
            else:
                self._context.tell(_("That story is no longer there."))

        self._context.run(load_and_open(), self)

    def close(self) -> None:
        if self.story and self.article:
            self.story, self._river.story_open = None, False
            had_focus = self.article.isAncestorOf(self._panes.window().focusWidget() or self._panes)
            self._panes.set_reading(False)
            self.article.clear()
            if had_focus:
                self._river.setFocus()

    def step(self, direction: int) -> None:
        if self._panes.crowded:
            self._panes.dismiss_sidebar()
        story = self._cards.step(direction, even_off_screen=self.story is not None)
        if self.story is None:
            self._river.setFocus()
        elif story:
            self.open(story)

    def page_down(self) -> bool:
        """Scroll the open article, or else the river. Returns False at the end of an article."""
        if self.story and self.article:
            return self.article.page_down()
        self._cards.scroll_page(1)
        return True

    def open_in_browser(self, story: Story | None = None) -> None:
        if story := story or self.target():
            if story.link:
                self._context.open_url(story.link)
                self._context.save(self._stories.mark_opened(story.id))
            else:
                self._context.tell(_("This story has no link."))

    def switch_text(self) -> None:
        """Switch between the feed's text and the full text. A closed story opens with the full text."""
        if story := self.target():
            was_open = self.story is not None and self.story.id == story.id
            self.open(story)
            if self.article:
                self.article.texts.switch(to_full_text=not was_open)

    def write_note(self) -> None:
        if story := self.target():
            self.open(story)
            if self.article:
                self.article.note.begin()

    def quote(self) -> None:
        if self.story and self.article:
            self.article.quote()
        else:
            self._context.tell(_("Open a story first, and select the passage to quote."))

    def view_images(self) -> None:
        if self.story and self.article and not self.article.view.image_clicks.open_viewer():
            self._context.tell(_("This story has no pictures to view."))

    def share_menu(self, parent: QWidget) -> QMenu | None:
        story = self.target()
        return share_menu(self._context, story, parent) if story else None

    def share(self) -> None:
        """Pop up the share menu under the open story's button, or else on the selected card."""
        if not (menu := self.share_menu(self._panes.window())):
            return
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self.article and self.target() is self.story:
            button = self.article.toolbar.share
            menu.popup(button.mapToGlobal(button.rect().bottomRight()) - QPoint(menu.sizeHint().width(), 0))
        else:
            menu.popup(self._cards.global_centre(self._cards.currentIndex().row()))

    def toggle_fold(self, card: Story | None = None) -> None:
        """Open or close the fold of `card`, or by default the fold that the target story belongs with."""
        if card is None and (story := self.target()):
            card = self._cards.loaded.fold_card_for(story)
        if card:
            self._river.toggle_fold(card)

    def toggle_star(self) -> None:
        async def toggle(story: Story) -> None:
            if self.article:
                await self.article.set_starred(story.id, not story.starred)
            elif story.starred:
                self._context.tell(_("Unstarred."), await self._stories.unstar(story.id))
            else:
                await self._stories.star(story.id)

        self._toggle(toggle)

    def choose_labels(self, story: Story | None = None) -> None:
        if story := story or self.target():
            is_open = self.story is not None and self.story.id == story.id
            version = self.article.version_to_keep() if self.article and is_open else None
            LabelsDialog(self._context, self._panes.window(), story, version).present()

    def toggle_seen(self) -> None:
        async def toggle(story: Story) -> None:
            async def undo() -> None:
                await self._stories.mark_seen([story.id], story.seen)
                if story.opened:
                    await self._stories.mark_opened(story.id)

            self._river.session.leave_alone(story)
            await self._stories.mark_seen([story.id], not story.seen)
            self._context.tell(_("Marked as unseen.") if story.seen else _("Marked as seen."), undo)

        self._toggle(toggle)

    def change_text_size(self, step: int) -> None:
        """A step of 0 goes back to the usual size."""
        size = self._context.preferences.article_text_size + step if step else Preferences().article_text_size
        if size in TEXT_SIZES:
            self._context.save(self._context.library.settings.change(article_text_size=size))

    def _toggle(self, change: Callable[[Story], Awaitable[None]]) -> None:
        async def toggle(story_id: int) -> None:
            # The story is read again, because after a quick second press its card is out of date.
            async with self._toggling:
                for stored in await self._stories.by_ids([story_id]):
                    await change(stored)

        if story := self.target():
            self._context.save(toggle(story.id))

    def _make_article(self) -> ArticlePane:
        article = ArticlePane(self._context, self._images)
        article.back.connect(self.close)
        article.toolbar.labels.clicked.connect(lambda: self.choose_labels(article.story))
        self._panes.add_article(article)
        return article
