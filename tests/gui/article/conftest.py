import pytest

from tests.support.images import story_with
from tests.support.waiting import eventually
from towpath.gui.article.pane import ArticlePane
from towpath.gui.image_loader import ImageLoader


@pytest.fixture
async def pane(context):
    pane = ArticlePane(context, ImageLoader(context))
    pane.resize(760, 600)
    pane.show()
    pane.activateWindow()
    pane.setFocus()
    return pane


@pytest.fixture
def show(pane, library, publisher):
    """Publishes a story, opens it, and waits until it is laid out."""

    async def show(text=None, name="Swing bridge", **more):
        story = await story_with(library, publisher, text, name=name, **more)
        pane.show_story(story)
        await eventually(lambda: name in pane.view.toPlainText() and pane.view.finished)
        return story

    return show
