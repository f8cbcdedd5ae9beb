"""What is stored depends on these functions, so their results may change only together with a version.

If one of these fails, raise the version that it names, and add a line for it here. Never edit an old line.
"""

from hashlib import sha256

from towpath.logic.identity import duplicates
from towpath.logic.search import search_text

INDEXED = {1: "771c7903e2548b9c", 2: "61268fc5df7cfa7e", 3: "fbb2312f304df8cc"}
KEYS = {1: "5ef965add15c95d8"}

# Only characters that Unicode 14 has, which is that of the oldest Python that we support.
_BLOCKS = [
    (0x20, 0x52F),  # Latin, accents, Greek, Cyrillic
    (0x591, 0x6FF),  # Hebrew, Arabic
    (0x900, 0xCF2),  # Indic scripts
    (0xD00, 0xECD),  # and on to Thai and Lao
    (0x1000, 0x10FB),
    (0x1780, 0x17FF),
    (0x1E00, 0x2BFF),  # more Latin and Greek, punctuation, symbols
    (0x3000, 0x31BF),  # kana
    (0x4E00, 0x4E20),
    (0xAC00, 0xAC20),
    (0xFB00, 0xFB06),
    (0xFE00, 0xFE0F),
    (0xFF01, 0xFF9F),  # full and half width
    (0x1F300, 0x1F64F),
    (0x20000, 0x20010),
]
TEXTS = [
    *(f"a{chr(code)}b {chr(code)}" for first, last in _BLOCKS for code in range(first, last + 1)),
    "C++ C# F#m c++20 a+b #tag Towpath™ don't e-mail 3.14 snake_case",
    *(
        f"in<{tag} class=x>side</{tag}>out &amp; &eacute;&#39;"
        for tag in [
            "a",
            "b",
            "i",
            "em",
            "strong",
            "span",
            "code",
            "u",
            "s",
            "mark",
            "abbr",
            "sub",
            "sup",
            "p",
        ]
    ),
]
COPIES = [
    duplicates.StoryText(
        title, link, "The swing bridge turned again on Monday after nine long years of rust.", 0
    )
    for title in (
        None,
        "Bridge",
        "[Blog] Ann: The swing bridge turns again | Town Wire",
        "Søren’s 東京 café [pdf]",
    )
    for link in (
        None,
        "https://www.paper.test/",
        "http://m.paper.test/amp/2026/bridge.html?utm_source=rss&id=7&ref=feed#comments",
        "https://paper.test/a%20b/index.php?source=2#part",
        "https://youtu.be/k1?si=x",
    )
]


def digest(results):
    return sha256(repr(list(results)).encode()).hexdigest()[:16]


def test_the_search_words_change_only_with_words_version():
    results = (
        (
            *search_text.indexed(text, text, [text, "x"], text, "y", summary=f"{text} :-)..."),
            search_text.words_of(text),
        )
        for text in TEXTS
    )
    assert digest(results) == INDEXED[search_text.VERSION]


def test_the_keys_of_duplicates_change_only_with_keys_version():
    assert digest(sorted(duplicates.keys(copy)) for copy in COPIES) == KEYS[duplicates.KEYS_VERSION]
