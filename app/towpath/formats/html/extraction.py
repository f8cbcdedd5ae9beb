"""The article in a web page. Only a worker imports this, as trafilatura is slow to load."""

import re
import warnings
from copy import deepcopy
from gettext import gettext as _

from lxml import etree

from towpath.formats.html.embeds import is_player
from towpath.formats.html.image_urls import image_address
from towpath.formats.html.sanitise import Prose, clean_body
from towpath.formats.html.web_page import WebPage, read_page
from towpath.formats.xml.tree import Element
from towpath.model.errors import ErrorKind, TowpathError

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # that its downloader, which is never used, lacks SOCKS
    import trafilatura

# What a paywall leaves in view, in letters: a few paragraphs.
_TASTE = 1500
_SHARED_WORDS = 1 / 3
_NOT_FREE = re.compile(r"""isAccessibleForFree["']\s*:\s*["']?false""", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{4,}")
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗")
_TAG = re.compile(r"<[^>]*>")


def full_text(body: bytes, url: str, content_type: str | None, title: str | None, own_html: str) -> str:
    """Cleaned HTML, if it is worth having beside `own_html`, which is what the feed gave."""
    page = read_page(body, url, content_type, most_bytes=len(body))
    locked, related = _is_for_subscribers(page), _tells_of(page, title or "", _TAG.sub(" ", own_html))
    html = _article_of(page, url)
    found, own = _letters(html), _letters(own_html)
    if locked and found < own + _TASTE:
        raise TowpathError(ErrorKind.REFUSED, _("The site keeps the whole article for its subscribers."))
    if not (html and related):
        raise TowpathError(ErrorKind.EMPTY, _("The article could not be found on its page."))
    more_pictures = html.count("<img ") > own_html.count("<img ")
    if found <= own and not (more_pictures and found >= 0.9 * own):
        raise TowpathError(ErrorKind.EMPTY, _("The page has no more than the feed already gives."))
    return html


def _article_of(page: WebPage, url: str) -> str:
    """Cleaned HTML, empty if there is no article. The page is used up."""
    figures = _stand_in_for_figures(page)
    _guard_text(page.root)
    # It is handed text, and its downloader is never called.
    markup = trafilatura.extract(
        _markup(page.root),
        output_format="html",
        include_comments=False,
        include_formatting=True,
        include_images=True,
        include_links=True,
    )
    if not markup:
        return ""
    root = etree.HTML(markup)
    _mend_text(root)
    _put_back(root, figures)
    return clean_body(Prose(_markup(root), True, page.base), url).html


def _markup(root: Element) -> str:
    return etree.tostring(root, method="html", encoding="unicode")


def _stand_in_for_figures(page: WebPage) -> dict[str, Element]:
    """trafilatura drops players, captions, and pictures whose address has no file ending.

    So it is shown a plain picture for each, and decides only which of them belong to the article.
    """
    figures: dict[str, Element] = {}
    for element in list(page.root.iter("img", "iframe", "video", "audio")):
        if element.tag != "img":
            if not is_player(element, page.base):
                continue
            original = _copy(element)
        elif address := image_address(element, page.base):
            element.set("src", address)
            original = _with_caption(element)
        else:
            element.tag = "span"
            continue
        stand_in, classes = f"https://figure.invalid/{len(figures)}.jpg", element.get("class", "")
        figures[stand_in] = original
        element.clear(keep_tail=True)
        element.tag = "img"
        element.attrib.update({"src": stand_in, "class": classes})
    return figures


def _with_caption(picture: Element) -> Element:
    holder = next(picture.iterancestors("figure"), None)
    caption = None if holder is None else holder.find(".//figcaption")
    if caption is None or caption.find(".//img") is not None:
        return _copy(picture)
    figure = etree.Element("figure")
    figure.extend([_copy(picture), _copy(caption)])
    caption.clear(keep_tail=True)
    caption.tag = "span"
    return figure


def _copy(element: Element) -> Element:
    copy = deepcopy(element)
    copy.tail = None
    return copy


def _put_back(root: Element, figures: dict[str, Element]) -> None:
    shown = set()  # a lazy picture often has a twin for browsers without scripts
    for stand_in in list(root.iter("img")):
        original = figures.pop(stand_in.get("src", ""), None)
        stand_in.tag = "span"
        if original is None:
            continue
        address = next((each.get("src") for each in original.iter("img")), None)
        if address is None or address not in shown or (stand_in.tail or "").strip():
            stand_in.append(original)
        shown.add(address)
    etree.strip_tags(root, "span")


def _guard_text(root: Element) -> None:
    """Left alone, code in a sentence becomes a block, and a plain <pre> a quotation."""
    for code in list(root.iter("code")):
        if next(code.iterancestors("pre"), None) is None and "\n" not in (code.text or "").strip():
            code.tag = "tt"
    for block in list(root.iter("pre")):
        if block.find(".//code") is None:
            code = etree.Element("code")
            code.text, block.text = block.text, None
            code.extend(list(block))
            block.append(code)
    for raised in root.iterfind(".//sup[a]"):
        link = raised.find("a")
        if link is not None and len(raised) == 1:  # a footnote's number, which is kept only this way round
            raised.tag, link.tag = "a", "sup"
            raised.set("href", link.get("href", ""))


def _mend_text(root: Element) -> None:
    for code in root.iter("var"):
        code.tag = "code"
    for block in root.iterfind(".//pre[pre]"):
        block.text = (block.text or "").strip()
        for inner in block.iterfind("pre"):
            inner.tag, inner.tail = "code", (inner.tail or "").strip()
    for link in list(root.iter("a")):
        if not len(link) and (link.text or "").strip() in _PERMALINK_SIGNS:
            link.clear(keep_tail=True)
            link.tag = "span"


def _is_for_subscribers(page: WebPage) -> bool:
    """As sites tell search engines."""
    meta = page.meta()
    return (
        meta.get("article:content_tier", "").lower() == "locked"
        or meta.get("isaccessibleforfree", "").lower() == "false"
        or any(_NOT_FREE.search(script.text or "") for script in page.root.iter("script"))
    )


def _tells_of(page: WebPage, *texts: str) -> bool:
    """False for a consent form or a sign-in page, which has the words of neither title nor teaser."""
    shown = " ".join(page.root.xpath("//text()[not(parent::script or parent::style)]")).casefold()
    wanted = [words for text in texts if len(words := set(_WORD.findall(text[:1000].casefold()))) > 1]
    return not wanted or any(
        sum(word in shown for word in words) > _SHARED_WORDS * len(words) for words in wanted
    )


def _letters(html: str) -> int:
    return sum(map(str.isalnum, _TAG.sub("", html)))
