"""Finds TeX formulas in plain text, and tells them from prices, shell variables and escaped brackets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_TEX = 5000  # characters
MACRO = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])")

# A body cannot hold its own opening delimiter, so the search takes linear time.
_DELIMITED = re.compile(
    r"(?<!\\)\\\((?P<inline>(?:[^\\]|\\[^()])++)\\\)"
    r"|(?<!\\)\\\[(?P<brackets>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|(?<![\\$])\$\$(?P<dollars>(?:[^\\$]|\\.|\$(?!\$))++)\$\$(?!\$)",
    re.DOTALL,
)
_COMMAND = re.compile(r"\\[a-zA-Z]{2}")
_OPERATOR = re.compile(r"[=+^_<>{≤≥≠×]")
_PROSE = re.compile(r"[^\W\d_]{2,}[,.:;]?\s+[^\W\d_]{2,}[,.:;]?\s+[^\W\d_]{2}")
_WORD = re.compile(r"[^\W\d_]{3,}+(?!\()|\s[^\W\d_]{2}\s|[\u3040-\u9fff]")
_CITATION = re.compile(r"[\d\s,–-]+|\^\w+|[xX]")  # Markdown's escaped \[1\], \[^note\] and \[x\]
_PART_OF_NAME = re.compile(r"[A-Za-z0-9._/=]")


class FoundTex(NamedTuple):
    start: int  # of the opening delimiter
    end: int  # after the closing delimiter
    tex: str
    display: bool  # set on a line of its own


def find_tex(text: str) -> Iterator[FoundTex]:
    r"""Yield the formulas between \(…\), \[…\] or $$…$$. The caller leaves out code."""
    position = 0
    while found := _DELIMITED.search(text, position):
        if _is_formula(found):
            yield FoundTex(found.start(), found.end(), found[0][2:-2].strip(), found.lastgroup != "inline")
            position = found.end()
        else:
            position = found.start() + 2


def _is_formula(found: re.Match[str]) -> bool:
    body = found[0][2:-2]
    if len(body) > LONGEST_TEX or not any(each.isalnum() for each in body):
        return False
    if _COMMAND.search(body):
        return True
    if _PROSE.search(body) or (_WORD.search(body) and not _OPERATOR.search(body) and not _is_name(found)):
        return False
    if found.lastgroup == "brackets":
        return not _CITATION.fullmatch(body)
    return found.lastgroup == "inline" or not _are_plain_dollars(found)


def _is_name(found: re.Match[str]) -> bool:
    """Whether it is a short name in a sentence, such as the triangle ABC."""
    return found.lastgroup != "brackets" and bool(re.fullmatch(r"[A-Za-z]{3,4}", found[0][2:-2]))


def _are_plain_dollars(found: re.Match[str]) -> bool:
    """Whether the dollars belong to their neighbours, as in "$$5 + $$10" or "a.$$ > b.$$"."""
    body, text = found["dollars"], found.string
    before, after = text[max(0, found.start() - 1) : found.start()], text[found.end() : found.end() + 1]
    return (
        "$" in body
        or body.rstrip()[-1] in "=+-/_<>–"
        or after.isdigit()
        or (after.isascii() and after.isalpha() and body[-1].isspace())
        or (bool(_PART_OF_NAME.match(before)) and (body[0].isspace() or body[0] in "./"))
    )
