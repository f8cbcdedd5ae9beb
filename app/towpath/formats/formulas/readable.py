"""Writes a formula as one line of text, such as "x² + 3/4", for cards, search and the clipboard."""

import html
import re
import unicodedata

from lxml import etree

from towpath.formats.formulas.tex import LONGEST_TEX, MACRO, find_tex
from towpath.formats.text import printable

_RAISED = dict(zip("0123456789+−-=()ni′″*∗∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ′″**°", strict=True))
_LOWERED = dict(zip("0123456789+−-=()aeijkmnx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑᵢⱼₖₘₙₓ", strict=True))
_COMBINING = dict(
    zip("^ˆ~˜¯‾―→˙¨", "\u0302\u0302\u0303\u0303\u0304\u0304\u0304\u20d7\u0307\u0308", strict=True)
)
_RELATIONS = frozenset("=≠<>≤≥≈≡∼≃≅∝→←↔⇒⇐⇔⟹⟺↦∈∉⊂⊆⊃⊇≪≫")
_BINARY = frozenset("+−-±∓×÷·⋅∪∩∧∨⊕⊗")
_TOKENS = {"mi", "mn", "mo", "mtext", "ms"}
_UNSEEN = {"annotation", "annotation-xml", "mphantom", "none", "mprescripts"}
_INVISIBLE = re.compile("[\u2061-\u2064\u200b]")
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_ONE_TERM = re.compile(r"√?[\w.′∞∂]+|\([^()]*\)|.")
_MOST_DEPTH = 100


def with_readable_tex(text: str) -> str:
    """Replace each TeX formula in a text by its readable form."""
    pieces, position = [], 0
    for found in find_tex(text):
        pieces += [text[position : found.start], tex_as_text(found.tex)]
        position = found.end
    return "".join(pieces) + text[position:]


def tex_as_text(tex: str) -> str:
    """Return the readable form of TeX without delimiters, or its source if it cannot be read."""
    source = " ".join(tex.split())
    if len(tex) > LONGEST_TEX or MACRO.search(tex):  # a few macros can expand without end
        return source
    # Importing it reads a large table of symbols, which most stories never need.
    from latex2mathml.converter import convert

    try:
        math = etree.fromstring(convert(tex), etree.XMLParser(recover=True))
    except Exception:  # latex2mathml's errors have no common base
        return source
    return mathml_as_text(math) or source


def mathml_as_text(math: etree._Element) -> str:
    """Return the readable form of a `math` element, parsed as HTML or as XML."""
    text = _INVISIBLE.sub("", _text(math, 0))
    text = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return " ".join(printable(text).split()) or math.get("alttext", "")


def local_name(element: etree._Element) -> str:
    """Return the tag without its namespace or prefix."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _text(element: etree._Element, depth: int) -> str:
    tag = local_name(element)
    if tag in _UNSEEN:
        return ""
    if tag in _TOKENS or depth > _MOST_DEPTH:
        return _token(tag, html.unescape("".join(map(str, element.itertext()))))
    children = list(element.iterchildren(etree.Element))
    parts = [_text(child, depth + 1) for child in children]
    match tag, parts:
        case "mspace", _:
            return " "
        case "mfrac", [above, below]:
            is_binomial = re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
            return f"{above}; {below}" if is_binomial else f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return f"√{_grouped(_row(parts))}"
        case "mroot", [base, index]:
            return f"{_script(index, _RAISED, '')}√{_grouped(base)}"
        case "mover", [base, accent] if accent.strip() in _COMBINING:
            return base + _COMBINING[accent.strip()]
        case "mover" | "munder", [base, "⏞" | "⏟"]:
            return base
        case "msup" | "mover", [base, above]:
            return _scripted(base, children[0], "", above)
        case "msub" | "munder", [base, below]:
            return _scripted(base, children[0], below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _scripted(base, children[0], below, above)
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(part.strip() for part in parts)
        case "mtr" | "mlabeledtr", _:
            return " ".join(parts)
    return _row(parts) if children else element.text or ""


def _token(tag: str, text: str) -> str:
    if tag == "mtext":
        return text
    text = text.strip()
    if text in _RELATIONS or (len(text) > 1 and text.isalpha()):  # a function's name, such as sin
        return f" {text} "
    return f"{text} " if text in (",", ";") else text


def _row(parts: list[str]) -> str:
    """Join terms. A sign is spaced only between two terms, so that "−1" stays together."""
    row: list[str] = []
    for part in filter(None, parts):
        between_terms = part in _BINARY and row and row[-1][-1] not in " ([{"
        if row and part.startswith("(") and row[-1].strip().isalpha():
            row[-1] = row[-1].rstrip()
        elif (row and part[0].isalnum() and "/" in row[-1][1:]) or (
            row and row[-1][-1].isdigit() and "/" in part[1:]
        ):  # or "1/2 x" would read as 1/(2x)
            row.append(" ")
        row.append(f" {part} " if between_terms else part)
    return "".join(row)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _scripted(base: str, element: etree._Element, below: str, above: str) -> str:
    base = base.rstrip() if local_name(element) in _TOKENS or not base.strip() else _grouped(base)
    scripts = _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
    return base + scripts + " " * (local_name(element) == "mo" and base not in ")]}|")


def _script(text: str, small: dict[str, str], mark: str) -> str:
    tight = text.replace(" ", "")
    if all(each in small for each in tight):
        return "".join(small[each] for each in tight)
    return mark + _grouped(text)
