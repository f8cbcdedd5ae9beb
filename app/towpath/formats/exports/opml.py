"""Reads and writes OPML subscription lists."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import format_datetime

from lxml import etree

from towpath.formats.errors import too_many_feeds
from towpath.formats.sniffing import DocumentKind, not_opml, recognise
from towpath.formats.text import one_line, printable
from towpath.formats.urls import absolute, for_display, split_credentials, web_url
from towpath.formats.xml.tree import Element, name_of, read_tree
from towpath.model import limits
from towpath.model.documents import FollowedList, Include, ListedFeed, OpmlList, Skipped
from towpath.model.errors import TowpathError
from towpath.model.feeds import Privacy
from towpath.model.translation import _

_Path = tuple[str, ...]

# Matches the seam between two OPML documents that were pasted into one file.
_SEAM = re.compile(r"</opml>[\s\ufeff]*+(?:<\?xml[^<>]*+>\s*+)?<opml[^<>]*+>", re.IGNORECASE)
_NAMESPACE = "urn:towpath:opml"  # OPML 2.0 requires a namespace for extension attributes
_PRIVATE, _PUBLIC, _FILTER = (f"{{{_NAMESPACE}}}{name}" for name in ("private", "public", "filter"))
_FOLLOWS, _DECLINED, _FROM_LIST = (f"{{{_NAMESPACE}}}{name}" for name in ("follows", "declined", "listed"))
_FEED_TYPES = ("rss", "atom", "pie", "json", "feed")
_SEARCH_TYPES = ("vfolder", "newsbin")
_ACCOUNT_TYPE = "source"  # in Liferea's lists, with the address of the server
_PODCAST_APP_TYPES = ("podcast-episode", "podcast-playlist")


def read_opml(
    body: bytes, url: str = "", content_type: str | None = None, *, including: bool = False
) -> OpmlList:
    """Parse OPML, from `url` if it was fetched. Unless `including`, includes are reported as skipped."""
    document = recognise(body, content_type)
    if document.kind is not DocumentKind.OPML:
        raise not_opml(document.kind)
    document = replace(document, text=_SEAM.sub("", document.text))
    root = read_tree(document, _refuse_too_many)
    reader = _Reader(url, including, marks_subscribed=root.find(".//*[@overcastId][@subscribed]") is not None)
    reader.read(root, (), commented=False)
    return OpmlList(
        tuple(reader.feeds),
        tuple(reader.folders),
        tuple(reader.skipped),
        title=one_line(root.findtext("{*}head/{*}title")),
        includes=tuple(reader.includes),
        following=tuple(reader.following),
    )


def write_opml(feeds: OpmlList, created: datetime) -> bytes:
    """OPML 2.0 in UTF-8. No password is written."""
    root = etree.Element("opml", version="2.0")
    head = etree.SubElement(root, "head")
    etree.SubElement(head, "title").text = _("Towpath subscriptions")
    etree.SubElement(head, "dateCreated").text = format_datetime(created.astimezone(UTC), usegmt=True)
    outlines: dict[_Path, Element] = {(): etree.SubElement(root, "body")}

    def outline_of(path: _Path) -> Element:
        if path not in outlines:
            name = one_line(path[-1]) or _("Untitled")
            outlines[path] = etree.SubElement(outline_of(path[:-1]), "outline", text=name, title=name)
        return outlines[path]

    for path in feeds.folders:
        outline_of(path)
    for following in feeds.following:
        outline_of(following.folder).set(_FOLLOWS, _without_password(following.url) or "")
        if following.declined:
            outline_of(following.folder).set(_DECLINED, "\n".join(map(printable, following.declined)))
    for feed in feeds.feeds:
        url = _without_password(feed.url) or ""
        name = one_line(feed.title) or url
        outline = etree.SubElement(outline_of(feed.folder), "outline", type="rss", text=name, title=name)
        outline.set("xmlUrl", url)
        if site_url := _without_password(feed.site_url):
            outline.set("htmlUrl", site_url)
        if feed.privacy is not Privacy.AUTOMATIC:
            outline.set(_PRIVATE if feed.privacy is Privacy.PRIVATE else _PUBLIC, "true")
        if feed.from_list:
            outline.set(_FROM_LIST, "true")
        if feed.filter is not None:
            outline.set(_FILTER, printable(feed.filter))
    etree.cleanup_namespaces(root, top_nsmap={"towpath": _NAMESPACE})
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


@dataclass
class _Reader:
    base: str
    including: bool
    marks_subscribed: bool  # Overcast's full export, where a show without the mark is one that was dropped
    includes: list[Include] = field(default_factory=list)
    following: list[FollowedList] = field(default_factory=list)
    feeds: list[ListedFeed] = field(default_factory=list)
    folders: dict[_Path, None] = field(default_factory=dict)  # an ordered set
    skipped: list[Skipped] = field(default_factory=list)

    def read(self, parent: Element, folder: _Path, *, commented: bool) -> None:
        for element in parent:
            if name_of(element) != "outline":
                self.read(element, folder, commented=commented)
                continue
            outline = {key.lower(): value.strip() for key, value in element.items()}
            kind = outline.get("type", "").lower()
            is_comment = commented or outline.get("iscomment", "").lower() == "true"
            written = outline.get("xmlurl") or (outline.get("url") if kind in _FEED_TYPES else None)
            if kind == _ACCOUNT_TYPE and len(element):
                written = None
            # Some exporters give folders a feed's attributes, left empty.
            points_somewhere = kind in _FEED_TYPES or outline.get("url") or outline.get("htmlurl")
            inner = folder
            if kind in _SEARCH_TYPES:
                self._skip(outline, _("It is a search folder, not a feed."))
                continue
            if kind in _PODCAST_APP_TYPES:
                continue
            if written and kind == _ACCOUNT_TYPE:
                self._skip(outline, _("It is an account or a list in Liferea, not a feed."))
            elif written and outline.get("filtercmd"):
                self._skip(outline, _("It runs a program, which Towpath never does."))
            elif written and self._is_unsubscribed(outline):
                self._skip(outline, _("The podcast app marks it as unsubscribed."))
            elif written and is_comment:
                self._skip(outline, _("It is commented out."))
            elif written:
                self._add(outline, written, folder)
            elif not is_comment and _is_include(kind, outline.get("url", "")):
                self._include(outline, folder)
            elif points_somewhere and not len(element):
                self._skip(outline, _("It has no feed address."))
            elif not (is_comment or _is_podcast_section(element)) and (name := _name(outline)):
                inner = (*folder, name)
                self._add_folder(inner)
                if followed := _without_password(outline.get(_FOLLOWS)):
                    declined = tuple(outline.get(_DECLINED, "").splitlines())
                    self.following.append(FollowedList(inner, followed, declined))
            self.read(element, inner, commented=is_comment)

    def _is_unsubscribed(self, outline: dict[str, str]) -> bool:
        unstated = "0" if self.marks_subscribed and "overcastid" in outline else "1"
        return outline.get("subscribed", unstated).lower() in ("0", "false", "no")

    def _add(self, outline: dict[str, str], written: str, folder: _Path) -> None:
        try:
            url = web_url(written)
        except TowpathError as error:
            self._skip(outline, str(error))
            return
        if len(self.feeds) == limits.OPML_FEEDS:
            raise too_many_feeds()
        folder = folder or _category_path(outline.get("category", ""))
        self._add_folder(folder)
        title = _name(outline)
        if title and (_comparable(title) == _comparable(url) or title == one_line(written)):
            title = None
        site_url, privacy = _without_password(outline.get("htmlurl")), self._privacy(outline)
        from_list = outline.get(_FROM_LIST, "").lower() == "true"
        self.feeds.append(ListedFeed(url, title, site_url, folder, privacy, outline.get(_FILTER), from_list))

    def _privacy(self, outline: dict[str, str]) -> Privacy:
        if outline.get(_PRIVATE, "").lower() == "true":
            return Privacy.PRIVATE
        # Only the user may call a feed public, so the attribute is ignored in a list from the web.
        if outline.get(_PUBLIC, "").lower() == "true" and not self.base:
            return Privacy.PUBLIC
        return Privacy.AUTOMATIC

    def _include(self, outline: dict[str, str], folder: _Path) -> None:
        url, name = _without_password(absolute(self.base, outline["url"])), _name(outline)
        if url:
            self.includes.append(Include(url.partition("#")[0], (*folder, name) if name else folder))
        if not (url and self.including):
            self._skip(outline, _("It points to another OPML file, which can be imported separately."))

    def _add_folder(self, path: _Path) -> None:
        if path and path not in self.folders:
            self._add_folder(path[:-1])
            self.folders[path] = None

    def _skip(self, outline: dict[str, str], reason: str) -> None:
        urls = (outline.get(key) for key in ("xmlurl", "url", "htmlurl"))
        name = _name(outline) or next(filter(None, urls), _("Untitled"))
        self.skipped.append(Skipped(for_display(name), reason))


def _name(outline: dict[str, str]) -> str | None:
    """Prefer `text`, which the user sees and edits. `title` is often the publisher's name."""
    return one_line(outline.get("text")) or one_line(outline.get("title"))


def _is_podcast_section(element: Element) -> bool:
    """Whether it is one of the two outlines that Overcast puts around everything, which are no folders."""
    return element.get("text") in ("feeds", "playlists") and any(
        child.get("overcastId") or child.get("type") in _PODCAST_APP_TYPES for child in element
    )


def _comparable(written: str) -> str:
    """Normalise a URL for comparison. The scheme stays, so that a title like "example.org" differs."""
    return split_credentials(written)[0].lower().replace("https://", "http://", 1).rstrip("/")


def _without_password(written: str | None) -> str | None:
    url = absolute("", written)
    return url and split_credentials(url)[0]


def _category_path(categories: str) -> _Path:
    """Return the first "/Folder/Inner" path among the categories. One without a slash is a tag."""
    for category in categories.split(","):
        if "/" in category and (path := tuple(filter(None, map(one_line, category.split("/"))))):
            return path[: limits.NESTING_DEPTH // 2]
    return ()


def _is_include(kind: str, url: str) -> bool:
    """In OPML 2.0, a link to an .opml file also counts as an include."""
    return bool(url) and (kind == "include" or url.lower().endswith(".opml"))


def _refuse_too_many(_element: Element, count: int) -> None:
    if count > 2 * limits.OPML_FEEDS:  # room for a folder each
        raise too_many_feeds()
