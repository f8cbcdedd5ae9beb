"""Copies of the corpus's real feeds, each with stories of its own.

The bytes are edited in place, so that a copy keeps the encoding, the markup and the mistakes of its original.
"""

import json
import random
import re
from dataclasses import dataclass
from string import ascii_lowercase

from tests.support.shared import CORPUS

_ENTRY = re.compile(rb"<(item|entry)[\s>].*?</\1>", re.DOTALL)
_TITLE_OR_ID = re.compile(
    rb'<(?:title|guid|id)\b[^>]*(?<!/)>\s*(?:<!\[CDATA\[)?(?![\s<]|http)|"(?:title|id)": "'
)
# Namespaces and other identifiers that only look like links must stay as they are.
_LINK = re.compile(rb"""((?:xmlns[:\w-]*|rel|scheme)\s*=\s*["'])?https?://""")
_LONG_WORD = re.compile(rb"(?<= )[a-z]{6,}(?= )")


@dataclass
class VariedFeed:
    suffix: str
    editions: tuple[bytes, bytes]  # without its first entry, and with it
    entries: int  # in the second edition


def varied_feeds(count):
    """The corpus's feeds in a seeded order, again and again."""
    expected = json.loads((CORPUS / "expected.json").read_bytes())
    names = sorted(name for name in expected if name.startswith("feeds/") and expected[name].get("items"))
    random.Random(0).shuffle(names)
    for number in range(count):
        name = names[number % len(names)]
        yield vary((CORPUS / name).read_bytes(), expected[name]["items"], number)


def vary(document, entries, seed):
    if document.lstrip().startswith(b"{"):
        feed = json.loads(document)
        items = [json.loads(_vary_entry(json.dumps(item).encode(), seed)) for item in feed["items"]]
        editions = [json.dumps(feed | {"items": listed}).encode() for listed in (items[1:], items)]
        return VariedFeed(".json", tuple(editions), entries)
    whole = _ENTRY.sub(lambda entry: _vary_entry(entry[0], seed), document)
    return VariedFeed(".xml", (_ENTRY.sub(b"", whole, count=1), whole), entries)


def _vary_entry(entry, seed):
    """Give it other hosts, another id and title, and other long words."""
    letters = ascii_lowercase.encode()
    cipher = bytes.maketrans(letters, bytes(random.Random(seed).sample(letters, len(letters))))
    tag = b"copy%d" % seed
    entry = _LONG_WORD.sub(lambda word: word[0].translate(cipher), entry)
    entry = _LINK.sub(lambda link: link[0] if link[1] else link[0] + tag + b".", entry)
    return _TITLE_OR_ID.sub(lambda opening: opening[0] + tag + b"-", entry)
