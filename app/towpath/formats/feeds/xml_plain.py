"""A short cut round feedparser, a third of the cost of an entry, for entries with nothing odd in them.

Whatever is read here must come out as feedparser gives it, and the tests compare the two. Where that would
take more than a line, the answer is None and feedparser decides.
"""

import re
from typing import Any, NamedTuple

_TYPES = {"text": "text/plain", "html": "text/html"}
# feedparser takes these for Windows-1252 and for UTF-8 that was encoded twice,
_ODD_PROSE = re.compile("[\x80-\x9f\r]|[\xc2-\xf4][\xa0-\xbf]")
# and these for an e-mail address or a damaged link.
_ODD_VALUE = re.compile(f"{_ODD_PROSE.pattern}|[\n\t@]|&\\w+;|:///")


class Part(NamedTuple):
    """A field of an entry, ready for either reader."""

    name: str
    attributes: dict[str, str]
    text: str
    parts: tuple["Part", ...] = ()


def plain_fields(prose: list[Part], values: list[Part], *, is_atom: bool) -> dict[str, Any] | None:
    fields: dict[str, Any] = {"content": [], "links": [], "authors": [], "tags": []}
    for name, attributes, text, _parts in prose:
        kind = _TYPES.get(attributes["type"])
        if (
            kind is None
            or len(attributes) > 1
            or (kind == "text/plain" and not is_atom)
            or _is_odd_prose(text)
        ):
            return None
        detail = {"type": kind, "base": "", "value": text.strip()}
        if name == "content":
            fields["content"].append(detail)
        elif name.endswith("title"):
            fields |= {"title": detail["value"], "title_detail": detail}
        else:
            fields["summary_detail"] = detail
    for value in values:
        if not _add_value(fields, value):
            return None
    return fields


def _add_value(fields: dict[str, Any], value: Part) -> bool:
    name, attributes, text, parts = value
    if "xml:base" in attributes or _ODD_VALUE.search(" ".join((text, *attributes.values()))):
        return False
    if name == "link":
        rel = attributes.get("rel", "alternate").lower()
        kind = attributes.get("type", "text/html").lower()
        fields["links"].append({"rel": rel, "type": kind, "href": attributes.get("href", text)})
        return "/" in kind
    if name in ("category", "dc:subject"):
        term = text or attributes.get("term")
        fields["tags"].append(
            {"term": term, "label": attributes.get("label"), "scheme": attributes.get("scheme")}
        )
        return not (text and attributes)
    if name == "comments":
        fields["comments"] = text
        return True
    if parts:
        if (
            [part.name for part in parts] != ["name"]
            or parts[0].attributes
            or _ODD_VALUE.search(parts[0].text)
        ):
            return False
        text = parts[0].text
    fields["authors"].append({"name": text})
    return len(fields["authors"]) == 1


def _is_odd_prose(text: str) -> bool:
    return "\r" in text if text.isascii() else bool(_ODD_PROSE.search(text))
