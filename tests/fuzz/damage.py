"""Sound documents, and ways of spoiling them."""

import json

from hypothesis import strategies as st

from tests.support.shared import CASES, CORPUS

LONGEST_SEED = 30_000

AWKWARD = [
    *[
        "",
        " ",
        "0",
        "-1",
        "1e999",
        "9" * 30,
        "9" * 5000,
        "²",
        "٣",
        "NaN",
        "1:2:3:4",
        "\0",
        "\r",
        "\x1b",
        "\x85",
    ],
    *[
        "\ufeff",
        "\ufffe",
        "\u202e",
        "\u2028",
        "İ",
        "ß",
        "東京",
        "😀",
        "e\u0301",
        "%",
        "%zz",
        "%00",
        "\\",
        "/",
        ":",
    ],
    *["//", "http://", "http://[", "http://[::1]:x/", "http://a:99999/", "http://a:b@c/", "http://@/", "?#"],
    *[
        "http://\u2100/",
        "http://xn--/",
        "http://a..b/",
        "feed:",
        "feed://a",
        "javascript:1",
        "data:,",
        "../../..",
    ],
    *["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-02-30", "Mon, 99 Jan 1 25:61 +9999"],
]
MARKUP = [
    *["<", ">", "/>", "</", "&", '"', "'", "=", "&amp;", "&lt;", "&#0;", "&#xD800;", "&#x110000;", "&#13;"],
    *["&nbsp;", "&e;", "<![CDATA[", "]]>", "<!--", "-->", "<?", "?>", '<!DOCTYPE x [<!ENTITY e "<item>">]>'],
    *[
        '<?xml version="1.0" encoding="utf-16"?>',
        ' xmlns="x"',
        ' xmlns:a=""',
        ' xml:base="http://["',
        "<a:b>",
    ],
    *[' xml:base="/other/"', ' type="xhtml"', ' type="html"', ' mode="base64"', ' isComment="true"'],
    *[f"<{slash}{name}>" for slash in ("", "/") for name in ("item", "entry", "channel", "title", "outline")],
    *["<script>", "<p>", "<table>", "<svg>", '<img src="', '<a href="', '<iframe src="', "<link>", "</rss>"],
]
JSON = ["{", "}", "[", "]", ",", ":", '"', "\\", "\\u0000", "\\ud800", "\\udc00", "null", "true", "[]", "{}"]

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.lists(st.sampled_from([*AWKWARD, *MARKUP, "\ud800"]), max_size=4).map("".join),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "url"]), inner),
    max_leaves=4,
)


def real(*suffixes):
    """The smaller files of the corpus, where it is there."""
    files = sorted(
        file for folder in (CORPUS, CASES) for file in folder.rglob("*") if file.suffix in suffixes
    )
    return [file.read_bytes() for file in files if file.stat().st_size <= LONGEST_SEED]


@st.composite
def spoilt(draw, body, words):
    """`body` with pieces put in, cut out or repeated, mostly at the edges of its values."""
    pieces = st.sampled_from([word.encode() for word in words]) | st.binary(max_size=3)
    for _edit in range(draw(st.integers(0, 6))):
        edges = [at + 1 for at, byte in enumerate(body) if byte in b'>":\n'] or [0]
        chance = draw(st.randoms(use_true_random=True))
        at = chance.choice(edges) if chance.random() < 0.8 else chance.randint(0, len(body))
        value_end = min(body.find(mark, at) % (len(body) + 1) for mark in (b"<", b'"'))
        end = chance.choice([at, value_end, value_end, at + chance.randint(1, 200)])
        source = chance.choice(edges)
        new = draw(pieces) if chance.random() < 0.8 else body[source : source + chance.randint(1, 600)]
        body = body[:at] + new + body[end:]
    return body


@st.composite
def retyped(draw, body):
    """Well-formed JSON in which some values have become anything else."""
    root = json.loads(body)
    for _edit in range(draw(st.integers(1, 4))):
        places, pending = [], [root]
        while pending:
            holder = pending.pop()
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            places += [(holder, key) for key in keys]
            pending += [holder[key] for key in keys if isinstance(holder[key], dict | list)]
        if places:
            holder, key = places[draw(st.integers(0, len(places) - 1))]
            holder[key] = draw(json_values)
    return json.dumps(root).encode()
