"""The body of one story near the screen, with its images. It outlives a change of width or style."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject

from towpath.formats.article.blocks import Article
from towpath.formats.article.opening import opening
from towpath.formats.article.outline import Outline
from towpath.gui.article import contents
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.style import ArticleStyle
from towpath.gui.context import Context
from towpath.gui.river.layouts.whole_excerpt import Excerpt
from towpath.logic.search.query import Query
from towpath.model.errors import TowpathError
from towpath.model.stories import Story


class Look(NamedTuple):
    """What an excerpt depends on, besides its story."""

    style: ArticleStyle
    width: int
    searched: Query
    shows_images: bool


class Body:
    def __init__(self, images: ImageSlots, article: Article, look: Look, *, failed: bool = False) -> None:
        self.images = images
        self.minutes = article.minutes
        outline = Outline()
        outline.fill([], contents.body(images.story, article), warning=None)  # the reader has lifted any
        self._blocks, has_more = opening(outline.shown)
        self._has_more = has_more or failed
        self._look = look
        self._awaits_rebuild = False
        self.excerpt = self._build()

    @classmethod
    async def load(cls, context: Context, parent: QObject, story: Story, look: Callable[[], Look]) -> "Body":
        """Use the full text if it is stored. If the text cannot be read, the summary stands for it."""
        library = context.library
        try:
            versions = await library.stories.versions(story.id)
            if versions and (warning := versions.current.content_warning):
                # The article leaves out the body's copy of a warning only if it knows the warning.
                story = replace(story, content_warning=warning, hidden_summary=story.summary)
            if full_text := (await library.media.full_texts.of([story.id])).get(story.id):
                story, html = full_text.as_source(story), full_text.html
            else:
                html = versions.current.html if versions else ""
            article = await library.media.article(html)
        except TowpathError:  # opening the story reports the error
            return cls(ImageSlots(parent, context, story), Article(), look(), failed=True)
        return cls(ImageSlots(parent, context, story), article, look())

    def is_of(self, story: Story) -> bool:
        """False once the story has been edited, or has gained a preview."""
        old = self.images.story
        return (old.updated, old.summary, old.image) == (story.updated, story.summary, story.image)

    def restyle(self, look: Look) -> None:
        if look != self._look:
            self._look = look
            self._rebuild()

    async def typeset(self, context: Context) -> None:
        """Draw the formulas, which the next `refresh` shows."""
        article = Article(tuple(self._blocks))
        if (typeset := await context.library.media.typeset(article)) is not article:
            self._blocks, self._awaits_rebuild = list(typeset.blocks), True
            self.images.repainted.emit()

    def refresh(self) -> None:
        """Take in whatever has arrived. Any part of the excerpt may move."""
        if self._awaits_rebuild:
            self._rebuild()
        self.excerpt.fit_below(-1)

    def close(self) -> None:
        self.images.stop()
        self.images.deleteLater()

    def _rebuild(self) -> None:
        self.excerpt.deleteLater()
        self.excerpt, self._awaits_rebuild = self._build(), False

    def _build(self) -> Excerpt:
        look = self._look
        excerpt = Excerpt(look.style, self.images, self._blocks, look.width, has_more=self._has_more)
        if look.searched:
            excerpt.highlight(look.searched)
        return excerpt
