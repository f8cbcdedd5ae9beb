"""Turns MathML and TeX into spans. A formula's span has its readable form as its text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from xml.etree import ElementTree

from lxml import etree

from towpath.formats.article.blocks import LINE_BREAK, InlineStyle, Span
from towpath.formats.formulas.formula import Formula
from towpath.formats.formulas.readable import local_name, mathml_as_text, tex_as_text
from towpath.formats.formulas.tex import find_tex
from towpath.formats.text import shorten

_LONGEST_TEXT = 5000
_MOST_DEPTH = 100
_DRAWN = "math mi mn mo mtext ms mspace mrow mfrac msqrt mroot mstyle mpadded mphantom mfenced menclose msub "
_DRAWN += "msup msubsup munder mover munderover mmultiscripts mprescripts none mtable mtr mtd"
_DRAWN_TAGS = frozenset(_DRAWN.split())


def mathml_span(math: etree._Element, styles: InlineStyle, link: str | None) -> Span:
    text = shorten(mathml_as_text(math), _LONGEST_TEXT)
    markup = ElementTree.tostring(_presentation(math, 0), encoding="unicode")
    display = math.get("display") == "block"
    return Span(text, styles, link, formula=Formula(markup, is_tex=False, display=display, source=text))


def with_tex(spans: list[Span]) -> list[Span]:
    """Replace TeX by formulas. One may run over line breaks and emphasis, but not over code."""
    made: list[Span] = []
    for is_prose, group in groupby(spans, _is_prose):
        run = list(group)
        made += _with_tex(run) if is_prose else run
    return made


def _is_prose(span: Span) -> bool:
    return not (span.image or span.formula or InlineStyle.CODE in span.styles)


def _with_tex(spans: list[Span]) -> Iterator[Span]:
    text = "".join(span.text for span in spans).replace(LINE_BREAK, "\n").replace("\xa0", " ")
    formulas = find_tex(text)
    found, start, done = next(formulas, None), 0, 0  # `done` is how much of `text` has been yielded
    for span in spans:
        end = start + len(span.text)
        while found and found.start < end:
            if found.start > done:
                yield replace(span, text=span.text[done - start : found.start - start])
                span = replace(span, anchors=())
            source = " ".join(text[found.start : found.end].split())
            formula = Formula(found.tex, is_tex=True, display=found.display, source=source)
            yield replace(span, text=tex_as_text(found.tex), formula=formula)
            span, done, found = replace(span, anchors=()), found.end, next(formulas, None)
        if done < end:
            yield replace(span, text=span.text[done - start :]) if done > start else span
            done = end
        start = end


def _presentation(element: etree._Element, depth: int) -> ElementTree.Element:
    """Copy the part of MathML that is drawn. Any other element becomes a plain row."""
    tag = local_name(element)
    attributes = {name: value for name, value in element.items() if name.isascii() and name.isalpha()}
    attributes.pop("xmlns", None)
    made = ElementTree.Element(tag if tag in _DRAWN_TAGS else "mrow", attributes)
    if tag in ("mi", "mn", "mo", "mtext", "ms") or depth > _MOST_DEPTH:
        made.text = "".join(map(str, element.itertext()))
    else:
        children = element.iterchildren(etree.Element)
        made.extend(
            [_presentation(each, depth + 1) for each in children if "annotation" not in local_name(each)]
        )
    return made
