"""The open story."""

from towpath.gui.article.pane import ArticlePane

__all__ = ["ArticlePane"]
