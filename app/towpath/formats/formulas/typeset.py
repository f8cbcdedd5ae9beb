"""Typesets formulas as SVG. This runs in a worker process, which is ended if it takes too long."""

import re
import time
import warnings
from collections.abc import Iterable
from copy import deepcopy
from math import ceil
from xml.etree import ElementTree

from towpath.formats.formulas.formula import Drawing, Formula
from towpath.formats.formulas.tex import MACRO

# ziamath 0.13 finds its font with a call that Python 3.11 and 3.12 deprecate.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from ziamath.config import config
    from ziamath.tex import tex2mml
    from ziamath.zmath import Math

MOST_FORMULAS = 2000  # different ones in a story
MOST_SECONDS = 10.0  # of CPU time, for a story
MOST_ELEMENTS = 3000  # of MathML, in a formula
LARGEST = 200  # ems, in either direction

_EM = 100
# A formula shrinks to fit the column. One that would become too small to read is broken into lines.
_WIDEST_LINE, _LINE = 50, 28  # ems
_BREAK_BEFORE = frozenset("=<>≤≥≈≡⇒→+-−±×·")
_LENGTH = re.compile(r"-?(?:[0-9]{0,2}(?:\.[0-9]+)?(?:[a-z]{2})?|[0-9]{1,3}%|[a-z]+)")
_LENGTHS = {"width", "height", "depth", "lspace", "rspace", "minsize", "maxsize", "linethickness"}
_SETTINGS = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "separator", "accent"}
_SETTINGS |= {"accentunder", "largeop", "movablelimits", "open", "close", "separators", "notation"}
_SETTINGS |= {"columnalign", "columnspacing", "rowspacing", "scriptlevel"}
# TeX that MathJax reads and latex2mathml 3.81 does not, or would number.
_REWRITES = (
    (re.compile(r"(\\math(?:bb|bf|cal|frak|it|rm|scr|sf|tt))\s+([A-Za-z0-9])"), r"\1{\2}"),
    (re.compile(r"\\label\{[^{}]*\}|\\(?:nonumber|notag)\b|\\(?:begin|end)\{equation\*?\}"), ""),
    (re.compile(r"\\tag\*?\{([^{}]*)\}"), r"\\qquad\\text{(\1)}"),
    (re.compile(r"\\(begin|end)\{(?:align|eqnarray\*?)\}"), r"\\\1{align*}"),
)


def typeset_all(formulas: Iterable[Formula]) -> dict[Formula, Drawing | None]:
    """Typeset formulas until a limit is reached. Those after it are left out of the result."""
    drawings: dict[Formula, Drawing | None] = {}
    deadline = time.process_time() + MOST_SECONDS
    for formula in dict.fromkeys(formulas):
        if len(drawings) >= MOST_FORMULAS or time.process_time() > deadline:
            break
        drawings[formula] = typeset(formula)
    return drawings


def typeset(formula: Formula) -> Drawing | None:
    """Return None for a formula that is malformed, past a limit, or would be drawn wrongly."""
    config.svg2 = False  # plain paths, which Qt can draw
    try:
        mathml = _mathml(formula)
        math = Math(deepcopy(mathml), size=_EM, margin=2)
        if (width := math.getsize()[0] / _EM) > _WIDEST_LINE:
            _break_lines(mathml, ceil(width / _LINE))
            math = Math(deepcopy(mathml), size=_EM, margin=2)
        letters = "".join("".join(mathml.itertext()).split())
        # A backslash remains of a command that latex2mathml does not know.
        if re.search(r"\\[a-zA-Z]", letters) or not all(map(math.font.glyphindex, letters)):
            return None
        svg = math.svgxml()
    except Exception:  # neither library's errors have a common base
        return None
    _left, top, width, height = (float(each) / _EM for each in svg.attrib["viewBox"].split())
    if not (letters and 0 < width <= LARGEST and 0 < height <= LARGEST):
        return None
    markup = ElementTree.tostring(svg, encoding="unicode").replace('"black"', '"currentColor"')
    return Drawing(markup, width, -top, height + top)


def _break_lines(math: ElementTree.Element, lines: int) -> None:
    """Break the outermost row before operators, into lines with about as many letters each."""
    row = ElementTree.Element("mrow")  # ziamath 0.13 fails on a break directly in <math>
    row[:], math[:] = list(math), [row]
    while len(row) == 1:
        row = row[0]
    if row.tag.rpartition("}")[2] not in ("mrow", "mstyle"):
        return
    wanted, letters = len("".join(row.itertext())) / lines, 0
    for part in list(row):
        text = "".join(part.itertext())
        if letters >= wanted and text in _BREAK_BEFORE:
            row.insert(list(row).index(part), ElementTree.Element("mspace", linebreak="newline"))
            letters = 0
        letters += len(text)


def _mathml(formula: Formula) -> ElementTree.Element:
    markup = formula.markup
    if formula.is_tex:
        if MACRO.search(markup):
            raise ValueError("macros can expand without end")
        for pattern, replacement in _REWRITES:
            markup = pattern.sub(replacement, markup)
        markup = tex2mml(markup, inline=not formula.display)
        markup = re.sub(r"\\&(?!#)", "&amp;", markup)  # latex2mathml 3.81 does not escape it in \text
    math = ElementTree.fromstring(markup)
    math.set("display", "block" if formula.display else "inline")
    elements = list(math.iter())
    if len(elements) > MOST_ELEMENTS:
        raise ValueError("too many elements")
    for element in elements:
        # Colours were chosen for another background, and a huge length would take long to draw.
        element.attrib = {
            name: value
            for name, value in element.items()
            if name in _SETTINGS or (name in _LENGTHS and _LENGTH.fullmatch(value))
        }
        if element.tag.endswith("mstyle") and not element.attrib:  # ziamath 0.13 fails on it
            element.tag = "mrow"
        element.text = element.text and re.sub("[\u2061-\u2064]", "", element.text)  # invisible operators
    return math
