import json
import re
import socket
from collections import Counter
from html import escape
from statistics import mean

import pytest
from lxml import etree

from tests.support.articles import SENTENCES, TEASER, page
from tests.support.shared import CORPUS, needs_corpus
from towpath.formats.html.extraction import full_text
from towpath.model.errors import TowpathError

URL = "https://harbour.test/2026/bridge/"
NOT_FREE = '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'


@pytest.fixture(autouse=True)
def no_requests(monkeypatch):
    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_options: asked.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda _socket, address: asked.append(address))
    yield
    assert asked == []


def extracted(body, own=TEASER, title="Swing bridge"):
    return full_text(body.encode(), URL, "text/html; charset=utf-8", title, own)


def words(html):
    return Counter(re.findall(r"\w+", " ".join(etree.HTML(html).itertext()).casefold()))


@needs_corpus
def test_word_f1_on_the_corpus():
    scores = {}
    for expected in sorted((CORPUS / "pages").glob("*.expected.html")):
        name, url = expected.name.partition(".")[0], "http://fakehost/test/page.html"
        body = expected.with_name(f"{name}.html").read_bytes()
        about = json.loads(expected.with_name(f"{name}.expected-metadata.json").read_bytes())
        found = words(full_text(body, url, "text/html", about["title"], escape(about["excerpt"])))
        wanted = words(expected.read_text(encoding="utf-8"))
        scores[name] = 2 * (found & wanted).total() / (found.total() + wanted.total())
    print(f"{len(scores)} pages: mean {mean(scores.values()):.3f}, lowest {min(scores.values()):.3f}")
    assert len(scores) >= 13
    assert mean(scores.values()) >= 0.95, scores


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("<h2>The pinion <a href='#pinion'>#</a></h2>", "<h2>The pinion </h2>"),
        (
            "<p>Ask at the <a href='../office'>office</a> on any weekday morning.</p>",
            '<a href="https://harbour.test/2026/office">office</a>',
        ),
        (
            "<img src='/photo/12?w=800' alt='Gears'>",
            '<img src="https://harbour.test/photo/12?w=800" alt="Gears">',
        ),
        ("<img src='data:,' data-src='late.jpg'>", f'<img src="{URL}late.jpg">'),
        (
            "<figure><a href='big.jpg'><img src='a.jpg'></a><figcaption>At noon</figcaption></figure>",
            f'<figure><img src="{URL}a.jpg"><figcaption>At noon</figcaption></figure>',
        ),
        ("<p>Then run <code>turn --slowly</code> and wait.</p>", "run <code>turn --slowly</code> and"),
        ("<pre>if open:\n    wait()</pre>", "<pre><code>if open:\n    wait()</code></pre>"),
        ("<pre><code>a &lt; b\n  c</code></pre>", "<pre><code>a &lt; b\n  c</code></pre>"),
        (
            "<p>It was cast in the town.<sup><a href='#n'>[1]</a></sup> It took three attempts.</p>",
            "<sup>[1]</sup></a> It took",
        ),
        ("<iframe src='https://www.youtube.com/embed/abc'></iframe>", "https://www.youtube.com/watch?v=abc"),
    ],
)
def test_what_an_article_keeps(given, kept):
    assert kept in extracted(page(given))


def test_what_it_leaves():
    html = extracted(
        page(
            "<p onclick='run()'>Do <a href='javascript:run()'>press</a> the button on the quay.</p>"
            "<script>run()</script><iframe src='https://adverts.test/1'></iframe>"
            "<img src='count.gif' width=1 height=1>"
            "<img data-src='a.jpg'><noscript><img src='a.jpg'></noscript>"
        )
    )
    assert all(sentence in html for sentence in SENTENCES)
    assert html.count("<img") == 1
    assert not re.search("run\\(|adverts|invalid|Archive|rights reserved", html)


def test_a_legacy_encoding_is_read():
    body = page("<p>Le pont était fermé à la navigation.</p>", head="<meta charset='windows-1252'>")
    assert "était fermé" in full_text(body.encode("cp1252"), URL, "text/html", "Swing bridge", TEASER)


@pytest.mark.parametrize(
    ("body", "own", "said"),
    [
        (page(head=NOT_FREE, sentences=SENTENCES[:2]), TEASER, "for its subscribers"),
        (page(sentences=SENTENCES[:3]), f"<p>{' '.join(SENTENCES)}</p>", "no more than the feed"),
        ("<div id='app'></div><script src='app.js'></script>", TEASER, "could not be found"),
        (
            f"<title>Consent</title><p>{'We use cookies to measure our audience. ' * 30}</p>",
            TEASER,
            "not be found",
        ),
        ("", TEASER, "could not be found"),
    ],
    ids=["paywall", "shorter", "scripts only", "consent form", "empty"],
)
def test_a_worse_text_is_refused(body, own, said):
    with pytest.raises(TowpathError, match=said):
        extracted(body, own)


def test_a_paywall_that_lets_the_article_through_is_no_refusal():
    sentences = [f"{sentence} That was on day {day}." for day in range(5) for sentence in SENTENCES]
    assert "day 4" in extracted(page(head=NOT_FREE, sentences=sentences))


def test_the_same_words_with_their_pictures_are_better():
    own = f"<p>Swing bridge {' '.join(SENTENCES)}</p>"
    assert "<img" in extracted(page("<img src='a.jpg'>"), own)


def test_formulas_drawings_and_a_code_blocks_language_survive():
    prose = "The swing bridge turned again on Monday after nine long years of rust. " * 6
    html = extracted(
        f"<article><p>{prose}<math><msup><mn>2</mn><mn>10</mn></msup></math> turns.</p>"
        '<pre><code class="language-rust">let a = 1;\nlet b = 2;</code></pre>'
        f'<svg width="300" height="100" aria-label="Plan"><path d="M0 0"/></svg><p>So {prose}</p></article>'
    )
    assert etree.HTML(html).xpath("//p/math/@data-text | //pre/@class | //img/@alt") == [
        "2¹⁰",
        "language-rust",
        "Plan",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>{}</p>",
        "<p style='display: NONE'>{}</p>",
        "<div style='position:absolute;left:-9999px'><p>{}</p></div>",
        "<style>.later {{ display: none }}</style><p class='later'>{}</p>",
        "<div hidden><img src='secret.jpg'><iframe src='https://www.youtube.com/embed/secret'></iframe></div>",
        "<p>The bridge <span class='sr-only'>{}</span></p>",
    ],
)
def test_what_the_page_hides_stays_hidden(hidden):
    inside = hidden.format("A secret sentence about the bridge, long enough to be taken for prose.")
    html = extracted(page(f"{inside}<p>It turns <b hidden>secretly</b> by hand on Sundays.</p>"))
    assert "secret" not in html
    assert all(sentence in html for sentence in (*SENTENCES, "by hand on Sundays"))


@pytest.mark.parametrize("tag", ["<article", "<body"])
def test_an_article_that_waits_for_a_script_to_show_it_is_found(tag):
    html = extracted(page().replace(tag, f"{tag} hidden"))
    assert all(sentence in html for sentence in SENTENCES)
