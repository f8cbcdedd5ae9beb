"""Links that lead to a video."""

import re

_VIDEO_PAGE = re.compile(
    r"https?://(?:www\.|m\.)?(?:youtube\.com/(?:watch\?|shorts/)|youtu\.be/|vimeo\.com/\d)"
)


def is_video_page(link: str | None) -> bool:
    """Recognise a video by its link, because these sites' feeds have no enclosures."""
    return bool(link and _VIDEO_PAGE.match(link))
