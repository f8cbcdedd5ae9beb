"""Recognises the images that stand for videos, which the window draws as Watch buttons."""

import re
from collections.abc import Sequence
from dataclasses import replace

from towpath.formats.article.blocks import Block, BlockKind
from towpath.model.stories import Story

_VIDEO_URL = re.compile(
    r"https?://(?:(?:www|m|player)\.)?"
    r"(?:youtube\.com/(?:watch|shorts/|live/|playlist)|youtu\.be/|vimeo\.com/(?:video/)?\d"
    r"|dailymotion\.com/video/|[^/]+/videos/watch/|[^?#]+\.(?:mp4|m4v|mov|webm|ogv)(?:$|[?#]))",
    re.IGNORECASE,
)


def with_watch_buttons(story: Story, blocks: Sequence[Block]) -> list[Block]:
    """Mark each image that links to a video or is a player's poster, and the image of a video story."""
    marked, video = list(blocks), _video_of(story)
    for index, block in enumerate(blocks):
        if block.kind is not BlockKind.IMAGE or (image := block.spans[0].image) is None:
            continue
        span, after = block.spans[0], blocks[index + 1 : index + 2]
        is_poster = any(each.kind is BlockKind.EMBED and each.spans[0].link == span.link for each in after)
        if span.link and (is_poster or _VIDEO_URL.match(span.link)):
            marked[index] = replace(block, watch=True)
        elif video and not span.link and image.url == story.image:
            marked[index] = replace(block, spans=(replace(span, link=video),), watch=True)
    return marked


def _video_of(story: Story) -> str | None:
    """Return where to watch the story, if it is a video."""
    if story.link and _VIDEO_URL.match(story.link):
        return story.link
    files = [each.url for each in story.enclosures if (each.media_type or "").startswith("video/")]
    is_attached = any(each.url == story.image for each in story.enclosures)  # a photo beside the video
    return (story.link or files[0]) if files and not is_attached else None
