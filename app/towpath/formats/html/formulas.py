"""Leaves one copy of each formula in a body, with its readable form in a `data-text` attribute."""

from itertools import islice

from lxml import etree

from towpath.formats.formulas.readable import local_name, mathml_as_text, tex_as_text
from towpath.formats.formulas.tex import find_tex
from towpath.formats.html.elements import CODE_TAGS, remove, replace_with
from towpath.formats.text import printable
from towpath.formats.xml.tree import Element

_TAGS = (
    "math menclose merror mfenced mfrac mi mlabeledtr mmultiscripts mn mo mover mpadded mphantom mprescripts "
    "mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none"
)
_ATTRIBUTES = (
    "accent accentunder close columnalign displaystyle fence largeop linethickness mathvariant movablelimits "
    "notation open scriptlevel separators stretchy width"
)
MATHML_TAGS = frozenset(_TAGS.split())
MATHML_ATTRIBUTES = frozenset(_ATTRIBUTES.split())
_UNPREFIXED_TAGS = MATHML_TAGS | {"semantics", "annotation", "annotation-xml"}
_NOT_PROSE = ("math", *CODE_TAGS)
_prefixed_elements = etree.XPath("descendant::*[contains(name(), ':')]", regexp=False)


def keep_one_copy(root: Element) -> None:
    """Keep the TeX or MathML of formulas that also come drawn. Call it before hidden elements are removed."""
    for script in list(root.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            _unwrap_script(script, is_display="display" in kind)
    for element in _prefixed_elements(root):
        if local_name(element) in _UNPREFIXED_TAGS:
            element.tag = local_name(element)
    for math in list(root.iter("math")):
        if sources := math.xpath(".//annotation[contains(@encoding, 'tex')]/text()"):
            math.set("alttext", printable(sources[0]).strip())
        etree.strip_elements(math, "annotation", "annotation-xml", with_tail=False)
        etree.strip_tags(math, "semantics")
        _remove_drawn_copy(math)
        math.set("data-text", mathml_as_text(math))


def mark_tex(root: Element) -> None:
    """Put each TeX formula, with its delimiters, in a <span> of its own."""
    walk = etree.iterwalk(root, ("start",))
    holders = []
    for _event, element in walk:
        if element.tag in _NOT_PROSE:
            walk.skip_subtree()
        else:
            holders.append(element)
    for holder in holders:
        _join_lines_of_formulas(holder)
        children = list(holder)
        holder.text, spans = _split(holder.text)
        holder[:0] = spans
        for child in children:
            child.tail, spans = _split(child.tail)
            for span in reversed(spans):
                child.addnext(span)


def may_have_tex(text: str) -> bool:
    return "\\(" in text or "\\[" in text or "$$" in text


def _unwrap_script(script: Element, *, is_display: bool) -> None:
    """MathJax 2 keeps a formula's source in a script, after the elements that it has drawn."""
    for before in script.itersiblings(preceding=True):
        if (before.tail or "").strip() or not before.get("class", "").lower().startswith(("mathjax", "mjx")):
            break
        remove(before)
    tex = (script.text or "").replace("% <![CDATA[", "").replace("%]]>", "").strip()
    replace_with(script, "span", rf"\[{tex}\]" if is_display else rf"\({tex}\)")


def _remove_drawn_copy(math: Element) -> None:
    """KaTeX, MathJax and MediaWiki hide the MathML, and show a copy that screen readers skip."""
    wrappers: list[Element] = []
    inner = math
    for parent in math.iterancestors():
        children = list(islice(parent, 3))
        texts = (parent.text, *(child.tail for child in children))
        if len(children) > 2 or any(text and text.strip() for text in texts):
            return
        if len(children) == 2:
            children.remove(inner)
            if children[0].get("aria-hidden") == "true":
                remove(children[0])
                for wrapper in wrappers:
                    wrapper.attrib.clear()
            return
        wrappers.append(parent)
        inner = parent


def _join_lines_of_formulas(holder: Element) -> None:
    """Blog editors put a <br> at each line end, also within a formula."""
    before: Element | None = None
    breaks: list[Element] = []
    for child in [*holder, None]:
        if child is not None and child.tag == "br":
            breaks.append(child)
            continue
        if breaks:
            _join(holder, before, breaks)
        before, breaks = child, []


def _join(holder: Element, before: Element | None, breaks: list[Element]) -> None:
    """`breaks` follow one another after the element `before`, or at the start of `holder`."""
    lines = [(holder.text if before is None else before.tail) or "", *(each.tail or "" for each in breaks)]
    formulas = find_tex("\n".join(lines))
    formula = next(formulas, None)
    joined = {before: [lines[0]]}
    offset = len(lines[0])
    for line_break, line in zip(breaks, lines[1:], strict=True):
        while formula and formula.end <= offset:
            formula = next(formulas, None)
        if formula and formula.start < offset:
            holder.remove(line_break)
        else:
            before = line_break
        joined.setdefault(before, []).append(line)
        offset += 1 + len(line)
    for element, pieces in joined.items():
        if element is None:
            holder.text = "\n".join(pieces)
        else:
            element.tail = "\n".join(pieces)


def _split(text: str | None) -> tuple[str | None, list[Element]]:
    """Return the text before the first formula, and a <span> for each, whose tail is the text after it."""
    formulas = list(find_tex(text)) if text and may_have_tex(text) else []
    if not (text and formulas):
        return text, []
    spans = []
    for formula, end in zip(formulas, [*(each.start for each in formulas[1:]), len(text)], strict=True):
        span = etree.Element("span", {"data-text": printable(tex_as_text(formula.tex))})
        span.text, span.tail = text[formula.start : formula.end], text[formula.end : end]
        spans.append(span)
    return text[: formulas[0].start], spans
