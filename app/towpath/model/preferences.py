"""What the user can choose."""

from dataclasses import dataclass
from typing import Literal

TEXT_SIZES = range(12, 33)  # of an article, in pixels


@dataclass(frozen=True, slots=True)
class ShareService:
    name: str
    template: str  # a URL with {url} and {title} in it


@dataclass(frozen=True, slots=True)
class Preferences:
    theme: Literal["system", "light", "dark"] = "system"
    compact: bool = False
    show_counts: bool = False
    show_header_count: bool = True  # of the unseen stories in the view
    scrolling_marks_seen: bool = True
    load_pictures: bool = True  # also site icons and link previews
    article_text_size: int = 17  # pixels
    article_serif: bool = False
    article_width: Literal["narrow", "medium", "wide"] = "medium"
    keep_days: int | None = None  # None keeps stories for ever
    proxy: str | None = None  # http://, https:// or socks5://; None follows the system
    share_services: tuple[ShareService, ...] = ()
    notifications_paused: bool = False
    quiet_hours: bool = False
    quiet_from: int = 22 * 60  # minutes after local midnight
    quiet_until: int = 7 * 60
