"""Extracts the article from a web page. Only a worker imports this, as trafilatura is slow to load."""

import re
import warnings
from collections import Counter
from copy import deepcopy

from lxml import etree

from towpath.formats.html.code_blocks import tidy_code_blocks
from towpath.formats.html.debris import remove_hidden
from towpath.formats.html.elements import UNWRAPPED
from towpath.formats.html.embeds import is_player
from towpath.formats.html.formulas import keep_one_copy
from towpath.formats.html.image_urls import image_url
from towpath.formats.html.inline_images import data_image_url, replace_svgs
from towpath.formats.html.sanitise import Prose, clean_body
from towpath.formats.html.web_page import WebPage, read_page
from towpath.formats.xml.tree import Element, text_of
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # trafilatura 2 warns that its downloader, unused here, lacks SOCKS
    import trafilatura

# A paywall leaves about this many letters in view.
_PAYWALL_TEASER_LETTERS = 1500
_SHARED_WORDS = 1 / 3
_NOT_FREE = re.compile(r"""isAccessibleForFree["']\s*:\s*["']?false""", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{4,}")
_PERMALINK_SIGNS = ("#", "¶", "§", "🔗")
_TAG = re.compile(r"<[^>]*>")


def full_text(body: bytes, url: str, content_type: str | None, title: str | None, own_html: str) -> str:
    """Return sanitised HTML. Raises TowpathError unless it adds to `own_html`, the feed's own text."""
    page = read_page(body, url, content_type, most_bytes=len(body))
    paywalled, related = _is_for_subscribers(page), _mentions(page, title or "", _TAG.sub(" ", own_html))
    html = _article_of(page, url)
    found, own = _letters(html), _letters(own_html)
    if paywalled and found < own + _PAYWALL_TEASER_LETTERS:
        raise TowpathError(ErrorKind.REFUSED, _("The site keeps the whole article for its subscribers."))
    if not (html and related):
        raise TowpathError(ErrorKind.EMPTY, _("The article could not be found on its page."))
    more_images = html.count("<img ") > own_html.count("<img ")
    if found <= own and not (more_images and found >= 0.9 * own):
        raise TowpathError(ErrorKind.EMPTY, _("The page has no more than the feed already gives."))
    return html


def _article_of(page: WebPage, url: str) -> str:
    """Return sanitised HTML, which is empty if there is no article. This modifies the page's tree."""
    keep_one_copy(page.root)
    replace_svgs(page.root)
    remove_hidden(page.root, spared=_main_containers(page.root))
    tidy_code_blocks(page.root)
    etree.strip_tags(page.root, UNWRAPPED)
    languages = {_squeezed(block): block.get("class", "") for block in page.root.iter("pre")}
    originals = _insert_placeholders(page)
    _protect_markup(page.root)
    # trafilatura is given markup and no URL, so it fetches nothing.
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
    _restore_markup(root)
    for block in root.iter("pre"):  # trafilatura 2 drops classes
        block.set("class", languages.get(_squeezed(block), ""))
    _restore_originals(root, originals)
    return clean_body(Prose(_markup(root), True, page.base), url).html


def _main_containers(root: Element) -> set[Element]:
    """Return the elements that hold most of the page's prose. If one is hidden, a script would show it."""
    letters: Counter[Element] = Counter()
    for paragraph in root.iter("p"):
        letters.update(dict.fromkeys(paragraph.iterancestors(), len(text_of(paragraph))))
    return {root, *root.iter("body"), *(each for each in letters if 2 * letters[each] > letters[root])}


def _squeezed(element: Element) -> str:
    return "".join(text_of(element).split())


def _markup(root: Element) -> str:
    return etree.tostring(root, method="html", encoding="unicode")


def _insert_placeholders(page: WebPage) -> dict[str, Element]:
    """Replace each image, player and formula with a placeholder image. Returns the originals by its URL.

    trafilatura 2 drops players, formulas, captions, and images whose URL has no file extension.
    """
    originals: dict[str, Element] = {}
    for element in list(page.root.iter("img", "iframe", "video", "audio", "math")):
        if element.tag != "img":
            if element.tag != "math" and not is_player(element, page.base):
                continue
            original = _copy(element)
        elif url := image_url(element, page.base) or data_image_url(element.get("src", "")):
            element.set("src", url)
            original = _with_caption(element)
        else:
            element.tag = "span"
            continue
        placeholder, classes = f"https://figure.invalid/{len(originals)}.jpg", element.get("class", "")
        originals[placeholder] = original
        element.clear(keep_tail=True)
        element.tag = "img"
        element.attrib.update({"src": placeholder, "class": classes})
    return originals


def _with_caption(image: Element) -> Element:
    holder = next(image.iterancestors("figure"), None)
    caption = None if holder is None else holder.find(".//figcaption")
    if caption is None or caption.find(".//img") is not None:
        return _copy(image)
    figure = etree.Element("figure")
    figure.extend([_copy(image), _copy(caption)])
    caption.clear(keep_tail=True)
    caption.tag = "span"
    return figure


def _copy(element: Element) -> Element:
    copy = deepcopy(element)
    copy.tail = None
    return copy


def _restore_originals(root: Element, originals: dict[str, Element]) -> None:
    shown = set()  # a lazy image often has a second <img> in <noscript>
    for placeholder in list(root.iter("img")):
        original = originals.pop(placeholder.get("src", ""), None)
        placeholder.tag = "span"
        if original is None:
            continue
        url = next((each.get("src") for each in original.iter("img")), None)
        if url is None or url not in shown or (placeholder.tail or "").strip():
            placeholder.append(original)
        shown.add(url)
    etree.strip_tags(root, "span")


def _protect_markup(root: Element) -> None:
    """Stop trafilatura 2 from turning inline code into a block, and a plain <pre> into a quotation."""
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
        if link is not None and len(raised) == 1:  # a footnote's number survives only as <a><sup>
            raised.tag, link.tag = "a", "sup"
            raised.set("href", link.get("href", ""))


def _restore_markup(root: Element) -> None:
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
    """Whether the page's metadata for search engines declares a paywall."""
    meta = page.meta()
    return (
        meta.get("article:content_tier", "").lower() == "locked"
        or meta.get("isaccessibleforfree", "").lower() == "false"
        or any(_NOT_FREE.search(script.text or "") for script in page.root.iter("script"))
    )


def _mentions(page: WebPage, *texts: str) -> bool:
    """Whether the page has enough words of any of the texts. A consent or sign-in page does not."""
    shown = " ".join(page.root.xpath("//text()[not(parent::script or parent::style)]")).casefold()
    wanted = [words for text in texts if len(words := set(_WORD.findall(text[:1000].casefold()))) > 1]
    return not wanted or any(
        sum(word in shown for word in words) > _SHARED_WORDS * len(words) for words in wanted
    )


def _letters(html: str) -> int:
    return sum(map(str.isalnum, _TAG.sub("", html)))
