"""Finds the language of each code block, and removes the line numbers that highlighters add."""

from itertools import islice

from towpath.formats.html.elements import classes_of, holds, is_inside, remove, style_of
from towpath.formats.html.generators import LANGUAGE_ATTRIBUTES, LANGUAGE_CLASSES, LINE_NUMBER_CLASSES
from towpath.formats.xml.tree import Element, text_of

_WRAPPERS = 3  # Jekyll and Sphinx name the language on a <div> this far outside the <pre>


def tidy_code_blocks(root: Element) -> None:
    """Leave each <pre> with no class but "language-NAME"."""
    if holds(root, "pre", "code", "td"):
        for element in list(root.iter("span", "a", "div", "td")):
            if _is_line_number(element):
                remove(element)
    for block, language in [(block, _language(block)) for block in root.iter("pre")]:
        block.set("class", f"language-{language}" if language else "")


def _is_line_number(element: Element) -> bool:
    is_named = not LINE_NUMBER_CLASSES.isdisjoint(classes_of(element))
    if not (is_named or "user-select" in element.get("style", "")):
        return False
    if not "".join(text_of(element).split()).rstrip(".:|").isdecimal():
        return False
    if is_named:
        return element.tag == "td" or is_inside(element, "pre", "code")
    style = style_of(element)
    return "none" in (style.get("user-select"), style.get("-webkit-user-select")) and is_inside(
        element, "pre"
    )


def _language(block: Element) -> str | None:
    wrappers = islice(block.iterancestors("div", "figure"), _WRAPPERS)
    for element in (*block.iterchildren("code"), block, *wrappers):
        stated = [f"language-{element.get(name, '')}" for name in LANGUAGE_ATTRIBUTES]
        for classes in (" ".join(classes_of(element)), *stated):
            for pattern in LANGUAGE_CLASSES:
                if found := pattern.search(classes.lower()):
                    return found[1]
    return None
