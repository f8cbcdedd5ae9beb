"""Turns the broken XML that publishers really write into well-formed XML, in one pass.

libxml2's recover mode is not used, because it drops the text around each error, and sometimes
everything after it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from towpath.formats.errors import MOST_PARTS, cut_off, too_deep, too_many_entries, too_many_parts
from towpath.formats.text import decode_references, printable
from towpath.model import limits

UNDECLARED = "urn:undeclared:"  # followed by the prefix that a document used without declaring it

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*+(?::[A-Za-z_][A-Za-z0-9_.-]*+)?"
_MARKUP = re.compile(
    rf"<(?:(?P<opaque>!--|!\[CDATA\[|\?)|/(?P<end>{_NAME})\s*+>|(?P<start>{_NAME})(?=[\s/>]))"
)
_OPAQUE_ENDS = {"!--": "-->", "![CDATA[": "]]>", "?": ">"}
_AFTER_VALUE = rf"(?=\s*+(?:/?>(?![^<>]{{0,300}}xmlUrl=)|{_NAME}\s*+=))"
_QUOTED_TAG = rf"""</?{_NAME}(?:\s++{_NAME}=(?:"[^"<>]*+"|'[^'<>]*+'))*+\s*+/?>"""
_ATTRIBUTE = re.compile(
    rf"""\s*+(?P<name>{_NAME})\s*+=\s*+(?:
        (?P<quote>["'])(?:
            (?P<valid>(?:(?!(?P=quote))[^<])*+)(?P=quote){_AFTER_VALUE}
            # With quotes or markup inside, or no closing quote: up to the next attribute or tag.
          | (?P<broken>(?:{_QUOTED_TAG}|(?!(?P=quote){_AFTER_VALUE}|/?>\s*+<|\s{_NAME}=["']).)*+)(?P=quote)?
        )
      | [“”](?P<curly>[^“”<>]*+)[“”]
      | (?P<bare>(?:(?!/>)[^\s<>])*+)
    )|\s*+(?!/>)[^\s<>]++""",
    re.VERBOSE | re.DOTALL,
)
_TAG_END = re.compile(r"\s*+(/?)>?")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_RAW_TAG = re.compile(r"<[a-zA-Z/]")
_ENTITY = re.compile(r"""<!ENTITY\s+(\w{1,32})\s+(?:"([^"<]{0,500})"|'([^'<]{0,500})')""")
_ENTITY_USE = re.compile(r"&(\w{1,32});")

_ENTRIES = {"item", "entry"}
_PROSE = {"title", "description", "summary", "content", "content:encoded", "subtitle"}
_CONTAINERS = _ENTRIES | {"channel", "author", "image", "head", "body", "outline", "media:group"}


class _Start(NamedTuple):
    name: str
    attributes: dict[str, str]


class _End(NamedTuple):
    name: str


_Token = _Start | _End | str


def repair_xml(text: str, prolog: str, *, accept_cut_off: bool) -> str:
    """`text` starts at the root element. Whatever follows the root's end is dropped."""
    tokens: list[_Token] = []
    parts = entries = 0
    for token in _tokens(_expand_entities(printable(text), prolog)):
        tokens.append(token)
        if isinstance(token, _Start):
            parts += 1 + len(token.attributes)
            entries += token.name in _ENTRIES
        if entries > limits.DOCUMENT_ENTRIES:
            raise too_many_entries()
        if parts > MOST_PARTS or len(tokens) > 4 * MOST_PARTS:
            raise too_many_parts()
    return "".join(_balanced(tokens, accept_cut_off))


def _expand_entities(text: str, prolog: str) -> str:
    """Expand short internal entities, one level deep and up to a megabyte, which rules out XML bombs."""
    declared: dict[str, str] = {name: double or single for name, double, single in _ENTITY.findall(prolog)}
    allowance = limits.MEGABYTE

    def expand(use: re.Match[str]) -> str:
        nonlocal allowance
        value = declared.get(use[1])
        if value is None or allowance < 0:
            return use[0]
        allowance -= len(value)
        return value

    return _ENTITY_USE.sub(expand, text) if declared else text


def _tokens(text: str) -> Iterator[_Token]:
    position = 0
    ahead = _Lookahead(text)
    while found := _MARKUP.search(text, position):
        if between := text[position : found.start()].strip():
            yield decode_references(between)
        position = found.end()
        if found["end"]:
            yield _End(found["end"].lower())
        elif found["opaque"]:
            closer = _OPAQUE_ENDS[found["opaque"]]
            end = ahead.find(re.escape(closer), position)
            if end < len(text):
                yield text[position:end] if closer == "]]>" else ""
                position = end + len(closer)
            elif closer == "]]>" and ahead.find("</(?:item|entry|channel|feed)>", position) == len(text):
                yield text[position:]  # the document is cut off in this section
                return
        else:
            name = found["start"].lower()
            attributes, empty, position = _attributes(text, position)
            end = _end_of_prose(text, name, position, ahead) if name in _PROSE and not empty else position
            prose = _prose(text[position:end], attributes)
            position = end
            yield _Start(name, attributes)
            if prose:
                yield prose
            if empty:
                yield _End(name)


class _Lookahead:
    """Searches forward and caches each result, so that a missing end tag does not take quadratic time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found: dict[str, int] = {}

    def find(self, pattern: str, position: int) -> int:
        if self._found.get(pattern, -1) < position:
            found = re.compile(pattern, re.IGNORECASE).search(self._text, position)
            self._found[pattern] = found.start() if found else len(self._text)
        return self._found[pattern]


def _attributes(text: str, position: int) -> tuple[dict[str, str], bool, int]:
    """Return the attributes, whether the tag closes itself, and where it ends."""
    attributes: dict[str, str] = {}
    while found := _ATTRIBUTE.match(text, position):
        position = found.end()
        if found["name"]:
            value = found["valid"] or found["broken"] or found["curly"] or found["bare"] or ""
            attributes.setdefault(found["name"], decode_references(value))
        if len(attributes) > MOST_PARTS:
            raise too_many_parts()
    end = _TAG_END.match(text, position)
    assert end  # every part of the pattern is optional
    return attributes, bool(end[1]), end.end()


def _end_of_prose(text: str, name: str, start: int, ahead: _Lookahead) -> int:
    """Where an element that may hold unescaped HTML ends, or `start` if it has no end tag of its own."""
    position = start
    while (opening := ahead.find(r"<!\[CDATA\[", position)) < ahead.find(rf"</{name}\s*>", position):
        closing = ahead.find(r"\]\]>", opening)
        if closing == len(text):
            break  # the section is never closed
        if ahead.find(r"</(?:item|entry)>", position) < opening:
            return start
        position = closing
    end = ahead.find(rf"</{name}\s*>", position)
    return end if end < ahead.find(r"</?(?:item|entry)[\s>]", position) else start


def _prose(raw: str, attributes: dict[str, str]) -> str:
    """Return a prose element's text. If that is unescaped markup, set the element's type to "html"."""
    pieces = _CDATA.split(raw)
    outside = "".join(pieces[::2])
    is_xhtml = "xhtml" in attributes.get("type", "")
    if _RAW_TAG.search(outside) and (is_xhtml or outside.count("</") > outside.count("&lt;/")):
        attributes["type"] = "html"
    else:
        pieces[::2] = map(decode_references, pieces[::2])
    return "".join(pieces)


def _balanced(tokens: list[_Token], accept_cut_off: bool) -> Iterator[str]:
    unclosed = Counter(token.name for token in tokens if isinstance(token, _Start))
    unclosed.subtract(token.name for token in tokens if isinstance(token, _End))
    stack: list[_Start] = []

    def close(depth: int) -> Iterator[str]:
        while len(stack) > depth:
            yield f"</{stack.pop().name}>"

    for token in tokens:
        if isinstance(token, str):
            yield escape(printable(token), quote=False)
            continue
        names = [start.name for start in stack]
        if isinstance(token, _End):
            if token.name in names:
                yield from close(len(names) - 1 - names[::-1].index(token.name))
                if not stack:
                    return
            continue
        if token.name in _ENTRIES and token.name in names and unclosed[token.name] > 0:
            yield from close(names.index(token.name))
        elif len(stack) > 1 and unclosed[names[-1]] > 0 and _is_leaf(stack[-1]):
            yield from close(len(stack) - 1)
        stack.append(token)
        if len(stack) > limits.NESTING_DEPTH:
            raise too_deep()
        yield _start_tag(stack)
    if not accept_cut_off:
        raise cut_off()
    yield from close(0)


def _is_leaf(start: _Start) -> bool:
    return start.name not in _CONTAINERS or any(name.lower() == "xmlurl" for name in start.attributes)


def _start_tag(stack: list[_Start]) -> str:
    name, attributes = stack[-1]
    for key, value in list(attributes.items()):
        if key.startswith("xmlns") and (key in ("xmlns:xml", "xmlns:xmlns") or not _is_namespace(value)):
            del attributes[key]
    for prefix in {used.partition(":")[0] for used in (name, *attributes) if ":" in used} - {"xml", "xmlns"}:
        if not any(f"xmlns:{prefix}" in start.attributes for start in stack):
            attributes[f"xmlns:{prefix}"] = UNDECLARED + prefix
    written = "".join(f' {key}="{escape(printable(value))}"' for key, value in attributes.items())
    return f"<{name}{written}>"


def _is_namespace(value: str) -> bool:
    return re.fullmatch(r"[a-zA-Z]+:[\w./:~-]+#?", value, re.ASCII) is not None
