"""For every entry of the corpus, the article has the words and images that a browser would show."""

import re
from collections import Counter
from html import escape
from urllib.parse import unquote

import pytest

from tests.formats.browser_view import PLAYERS, shown_parts
from tests.support.shared import corpus_files
from towpath.formats.article.blocks import BlockKind
from towpath.formats.article.build import read_article
from towpath.formats.feeds import items, json_feed
from towpath.formats.feeds.bodies import with_body
from towpath.formats.feeds.parse import parse_feed
from towpath.model.documents import Entry

COUNTERS = r"feedburner\.com/~|feedproxy\.google\.com/~|feedsportal\.com/|feeds\.wordpress\.com/|/tracker/"
COUNTERS += r"|(stats|pixel)\.(wp|wordpress)\.com/|vgwort\.de/|feedblitz\.com/~/i/|/(spacer|blank)\.gif"
AGGREGATOR_WORDS = r"(submittedby\w{1,60})?link\d*comments?$|^Comments$|(ArticleURL\w+)?CommentsURL\w+$"


def is_tiny(part):
    sizes = [part.attributes[side] for side in ("width", "height") if side in part.attributes]
    return bool(sizes) and all(re.fullmatch(r"[012](px)?", size) for size in sizes)


# Each kind of thing that a browser shows and the article leaves out on purpose.
INTENDED_LOSSES = {
    "a tracking pixel or frame": lambda part: part.tag and is_tiny(part),
    "an image from a counting service": lambda part: re.search(COUNTERS, part.attributes.get("src", "")),
    "an image with no web address": lambda part: (
        part.tag == "img" and re.fullmatch(r"\s*|(file|cid):.*", part.attributes.get("src", ""))
    ),
    "a control that needs a script or a form": lambda part: part.is_in("button", "select"),
    "a label that the site's style sheet hides": lambda part: part.has_class("screen-reader-text", "sr-only"),
    "the words of a drawing, which are in its image": lambda part: part.is_in("svg"),
}


def letters(text):
    """White space is left out, since it depends on the layout."""
    return "".join(each for each in text if each.isalnum())


def file_name(url):
    return "drawing" if url.startswith("data:image/svg") else unquote(url.strip().rpartition("/")[2])


def differences(html, entry, attached):
    """Return what the article lacks or adds, other than as intended."""
    parts = [part for part in shown_parts(html) if not any(rule(part) for rule in INTENDED_LOSSES.values())]
    blocks = read_article(entry.content_html).blocks
    spans = [span for block in blocks for span in block.all_spans]
    # Intended additions: the label of a link in place of a player, and attached images with their captions.
    captions = {image.description for image in attached}
    prose = [
        block
        for block in blocks
        if block.kind is not BlockKind.EMBED
        and not (block.kind is BlockKind.CAPTION and block.text in captions)
    ]
    ours = letters("".join(span.text for block in prose for span in block.all_spans))
    theirs = letters("".join(part.text for part in parts))
    if entry.comments_link:  # intended: an aggregator's links have buttons of their own
        theirs = re.sub(AGGREGATOR_WORDS, "", theirs)
    if any(part.is_in("caption") for part in parts):  # intended: a table's caption goes below it
        ours, theirs = "".join(sorted(ours)), "".join(sorted(theirs))
    found = [] if ours == theirs else [_first_difference(theirs, ours)]

    images = Counter(file_name(span.image.url) for span in spans if span.image)
    text = "".join(span.text for span in spans)
    for part in parts:
        if part.tag in ("img", "svg"):
            # Intended: a lazy image is shown in place of its placeholder, and an emoji as its character.
            urls = [url for name, url in part.attributes.items() if name.endswith("src")]
            names = (
                ["drawing"] if part.tag == "svg" else [name for name in map(file_name, urls) if images[name]]
            )
            alt = part.attributes.get("alt", "")
            if names and images[names[0]]:
                images[names[0]] -= 1
            elif not (alt and not letters(alt) and alt in text):
                found.append(f"lost image: {part.attributes}")
    posters = [part.attributes.get("poster", "") for part in parts]
    added = +images - Counter(map(file_name, [*posters, *(image.url for image in attached)]))
    found += [f"added image: {name}" for name in added]
    players = sum(part.tag in PLAYERS and not part.is_in("object") for part in parts)
    if players > sum(block.kind is BlockKind.EMBED for block in blocks):
        found.append("a player left no link")
    return found


def _first_difference(theirs, ours):
    at = next((n for n, pair in enumerate(zip(theirs, ours, strict=False)) if pair[0] != pair[1]), None)
    start = max(0, (min(len(theirs), len(ours)) if at is None else at) - 20)
    return f"{theirs[start : start + 80]!r} became {ours[start : start + 80]!r}"


@pytest.fixture
def compared(monkeypatch):
    """The differences of each entry that is parsed."""
    found = []

    def comparing(entry, bodies, *arguments, **options):
        finished = with_body(entry, bodies, *arguments, **options)
        offered = [prose.text if prose.is_html else escape(prose.text) for prose in bodies]
        html = next((each for each in offered if any(p.tag or p.text.strip() for p in shown_parts(each))), "")
        found.append((entry.link, differences(html, finished, entry.images)))
        return finished

    for module in (items, json_feed):
        monkeypatch.setattr(module, "with_body", comparing)
    return found


@pytest.mark.parametrize(("path", "_expected"), corpus_files("feeds"))
def test_a_real_feed(compared, path, _expected):
    document = parse_feed(path.read_bytes(), f"https://feeds.example/{path.name}", None, accept_cut_off=True)
    assert len(compared) == len(document.sources)
    assert [(link, found) for link, found in compared if found] == []


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ("<p>a b</p>", "became"),
        ("<p hidden>a</p>", "became"),
        ('<p>a</p><img src="/b.png">', "lost image"),
        ('<p>a</p><iframe src="/b"></iframe>', "no link"),
    ],
)
def test_the_comparison_notices_a_fault(html, fault):
    (found,) = differences(html, Entry(content_html="<p>a</p>"), ())
    assert fault in found
