"""What a browser shows of some HTML, read with the standard library and none of Towpath's code."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "wbr"}
# The content of a player or a frame is only for browsers that lack them.
NOT_SHOWN = {"script", "style", "title", "template", "rp", "annotation", "iframe", "video", "audio"}
PLAYERS = {"iframe", "video", "audio", "embed"}
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


@dataclass
class Part:
    """Some text, an image or a player."""

    tag: str  # empty for text
    text: str = ""
    attributes: dict = field(default_factory=dict)
    within: tuple = ()  # the tag and attributes of each element round it

    def is_in(self, *tags):
        return any(tag in tags for tag, _attributes in self.within)

    def has_class(self, *names):
        return any(set(names) & set(attributes.get("class", "").split()) for _tag, attributes in self.within)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.parts, self._open = [], []

    def handle_starttag(self, tag, pairs):
        attributes = {name: value or "" for name, value in reversed(pairs)}
        if tag in ("img", "svg", *PLAYERS) and not any(_hides(*each) for each in self._open):
            is_hidden = _hides("", attributes)
            self.parts += [] if is_hidden else [Part(tag, "", attributes, tuple(self._open))]
        if tag not in VOID:
            self._open.append((tag, attributes))

    def handle_endtag(self, tag):
        depths = [depth for depth, (name, _attributes) in enumerate(self._open) if name == tag]
        if depths:
            del self._open[depths[-1] :]

    def handle_data(self, text):
        if not any(_hides(*each) for each in self._open):
            self.parts.append(Part("", text, within=tuple(self._open)))


def _hides(tag, attributes):
    return tag in NOT_SHOWN or "hidden" in attributes or HIDING_STYLE.search(attributes.get("style", ""))


def shown_parts(html):
    reader = _Reader()
    reader.feed(f"{html} ")  # not closed, since that would turn a tag that is cut off into text
    return reader.parts
