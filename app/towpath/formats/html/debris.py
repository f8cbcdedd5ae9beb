"""Removes what a browser would hide, and controls that do nothing without their script."""

import re
from collections.abc import Container

from towpath.formats.html.elements import (
    UNWRAPPED,
    classes_of,
    declarations,
    holds,
    is_inside,
    remove,
    replace_with,
    style_of,
    with_attribute,
)
from towpath.formats.html.embeds import EMBED_TAGS
from towpath.formats.html.generators import DEBRIS_CLASSES, HEADING_ANCHOR_CLASSES
from towpath.formats.xml.tree import Element, text_of

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ANCHOR_SIGNS = "#¶§🔗⚓∞\ufe0e\ufe0f\u200b "
_ZERO = re.compile(r"0(?:\.0*)?(?:[a-z]+|%)?")
_OFF_SCREEN = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_CSS_NAME = re.compile(r"[.#][\w-]+")


def remove_hidden(root: Element, spared: Container[Element] = ()) -> None:
    hidden_names = _hidden_by_style_sheets(root)
    for element in with_attribute(root, "class"):
        classes = classes_of(element)
        is_debris = not DEBRIS_CLASSES.isdisjoint(classes) and not holds(element, "video", "audio")
        if is_debris or (hidden_names and any(f".{name}" in hidden_names for name in classes)):
            element.set("hidden", "")
    for element in with_attribute(root, "id") if hidden_names else ():
        if f"#{element.get('id', '').lower()}" in hidden_names:
            element.set("hidden", "")
    for element in with_attribute(root, "style"):
        # A lazy image is hidden only until it loads, so images are judged by `image_url`.
        if element.tag != "img" and _hides(style_of(element)):
            element.set("hidden", "")
    hidden = [each for each in with_attribute(root, "hidden") if each.get("hidden") != "until-found"]
    closed = [dialog for dialog in root.iter("dialog") if dialog.get("open") is None]
    for element in hidden + closed:
        # A player with its own controls hides the <audio> that it plays.
        if element.tag not in ("audio", "video") and element not in spared:
            remove(element)


def replace_controls(root: Element) -> None:
    """Keep what a reader needs of form controls: a ticked box, a button's image, the text in a box."""
    for control in list(root.iter("button", "input", "textarea")):
        if control.tag == "button":
            if holds(control, "img", *EMBED_TAGS) or is_inside(control, *_HEADINGS, "summary"):
                control.tag = UNWRAPPED
        elif control.tag == "textarea":
            replace_with(control, "pre" if text_of(control) else UNWRAPPED, control.text)
        elif control.get("type") == "checkbox" and is_inside(control, "li"):
            replace_with(control, UNWRAPPED, "☐" if control.get("checked") is None else "☑")


def remove_heading_anchors(root: Element) -> None:
    """Empty the link to itself that a heading shows when the pointer is over it."""
    for heading in list(root.iter(*_HEADINGS)):
        beside = [each for each in (heading.getprevious(), heading.getnext()) if each is not None]
        words = text_of(heading)
        for link in (*heading.iter("a"), *(each for each in beside if each.tag == "a")):
            if "#" in link.get("href", "") and _is_anchor_label(link, words):
                replace_with(link, "a" if link.get("id") else UNWRAPPED, id=link.get("id"))


def _is_anchor_label(link: Element, heading: str) -> bool:
    label = text_of(link).strip(_ANCHOR_SIGNS)
    if not label:
        return not holds(link, "img") and not link.get("name")
    is_named = not HEADING_ANCHOR_CLASSES.isdisjoint(classes_of(link))
    # Other generators put the same classes on a link round the heading's own words or number.
    return is_named and "link" in label.lower() and len(label.split()) <= 4 and label != heading


def _hides(style: dict[str, str]) -> bool:
    def is_zero(*names: str) -> bool:
        return any(_ZERO.fullmatch(style.get(name, "")) for name in names)

    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    if style.get("position") in ("absolute", "fixed"):
        off_screen = any(_OFF_SCREEN.fullmatch(style.get(side, "")) for side in ("left", "top"))
        if off_screen or _CLIPPED_AWAY.fullmatch(style.get("clip", "")):
            return True
    # A responsive frame has no height either, and gets its size from its padding.
    is_padded = any(name.startswith("padding") and not is_zero(name) for name in style)
    is_collapsed = is_zero("height", "max-height", "width", "max-width") and not is_padded
    # Opacity alone is the start of an animation.
    is_faded = is_zero("opacity") and (
        is_collapsed or is_zero("font-size") or style.get("font-size") == "1px"
    )
    return is_faded or (is_collapsed and style.get("overflow") == "hidden")


def _hidden_by_style_sheets(root: Element) -> set[str]:
    """Return the ".class" and "#id" selectors that a <style> hides, and that no other rule may show."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for sheet in root.iter("style"):
        open_rules: list[str] = []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", sheet.text or "").lower()):
            if brace == "{":
                open_rules.append(text)
            elif open_rules:
                selectors, style = open_rules.pop(), declarations(text)
                if not _hides(style):
                    shown.update(
                        _CSS_NAME.findall(selectors) if {"display", "visibility"} & set(style) else ()
                    )
                elif not open_rules and not sheet.get("media"):
                    hidden.update(filter(_CSS_NAME.fullmatch, map(str.strip, selectors.split(","))))
    return hidden - shown
