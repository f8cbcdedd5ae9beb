"""Diagram tools write labels as HTML in a <foreignObject>, which resvg cannot draw. They become SVG text."""

import re
from textwrap import wrap

from lxml import etree

from towpath.formats.text import BLOCK_TAGS, printable

_SVG = "{http://www.w3.org/2000/svg}"
_NUMBER = re.compile(r"\s*(-?\d{1,6}(?:\.\d+)?)(?:px)?\s*")
_FONT_SIZE = 14
_LINE_HEIGHT = 18
_LETTER_WIDTH = 6.5  # a little less than the average, so that a label that fits its box is not wrapped
_FEWEST_LETTERS = 12  # in a line


def label_as_text(label: etree._Element) -> etree._Element:
    """Return a <text> with the label's lines, centred in its box."""
    x, y, width, height = (_number(label.get(name, "")) for name in ("x", "y", "width", "height"))
    lines = _lines(label)
    if width:
        letters = max(_FEWEST_LETTERS, round(width / _LETTER_WIDTH))
        lines = [part for line in lines for part in wrap(line, letters, break_long_words=False)]
    look = {"text-anchor": "middle", "dominant-baseline": "central", "font-size": str(_FONT_SIZE)}
    text = etree.Element(f"{_SVG}text", look, transform=printable(label.get("transform", "")))
    # HTML takes its colour from `color`, so a style sheet's `fill` for the shapes must not reach it.
    text.set("style", "fill:currentColor;stroke:none")
    top = y + height / 2 - (len(lines) - 1) * _LINE_HEIGHT / 2
    for number, line in enumerate(lines):
        etree.SubElement(
            text, f"{_SVG}tspan", x=str(x + width / 2), y=str(top + number * _LINE_HEIGHT)
        ).text = line
    return text


def _number(written: str) -> float:
    found = _NUMBER.fullmatch(written)
    return float(found[1]) if found else 0


def _lines(label: etree._Element) -> list[str]:
    lines = [""]
    for event, element in etree.iterwalk(label, ("start", "end")):
        name = str(element.tag).rpartition("}")[2]
        if name in BLOCK_TAGS or name == "br":
            lines.append("")
        if event == "start" and isinstance(element.tag, str) and name not in ("style", "script"):
            lines[-1] += element.text or ""
        elif event == "end" and element is not label:
            lines[-1] += element.tail or ""
    return [words for line in lines if (words := " ".join(printable(line).split()))]
