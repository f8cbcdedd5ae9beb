import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from towpath.formats.html.sanitise import Prose, clean_body

PAGE = "https://example.org/post/"


def body(markup, is_html=True):
    return clean_body(Prose(markup, is_html, PAGE), PAGE)


@pytest.mark.parametrize(
    "markup",
    [
        '<p dir="rtl" lang="he">שלום</p>',
        '<figure><img src="https://example.org/a.png" width="300" height="200" alt="A" title="T">'
        "<figcaption>C</figcaption></figure>",
        "<pre><code>if a &lt; b:\n    pass</code></pre>",
        '<table><tbody><tr><th colspan="2">a</th></tr></tbody></table>',
        '<ol start="3"><li>a<ul><li>b</li></ul></li></ol>',
        '<p><a href="#fn:1" id="ref">1</a></p><p id="fn:1"><a href="#ref">back</a></p>',
        '<p><a href="mailto:ann@example.org">Ann</a></p>',
    ],
)
def test_what_an_article_needs_is_kept(markup):
    assert body(markup).html == markup


@pytest.mark.parametrize(
    ("markup", "cleaned"),
    [
        ('<p style="x" class="y" onclick="z">a<script>b</script><style>c</style></p>', "<p>a</p>"),
        ('<a href=" JaVa\tscript:alert(1)">a</a><a href="file:///x">b</a>', "<a>a</a><a>b</a>"),
        ('<a href="../x">a</a>', '<a href="https://example.org/x">a</a>'),
        ('<a href="//other.example/">a</a>', '<a href="https://other.example/">a</a>'),
        ('<a href="#talk">a</a>', f'<a href="{PAGE}#talk">a</a>'),
        (f'<a href="{PAGE[:-1]}#n">1</a><a name="n">x</a>', '<a href="#n">1</a><a id="n">x</a>'),
        (
            '<a href="/other#n">1</a><i id="n"></i>',
            '<a href="https://example.org/other#n">1</a><i id="n"></i>',
        ),
        ('<a href="#é">1</a><i id="é"></i>', '<a href="#%C3%A9">1</a><i id="%C3%A9"></i>'),
        ("<html><head><title>T</title></head><body><p>a</p></body></html><p>b</p>", "<p>a</p><p>b</p>"),
        ("<font>" * 400 + "deep</font>", "deep"),
        ("<font>" * 5000 + "deeper</font>", "deeper"),
        ("Use Vec<u8> &amp; more", "<p>Use Vec&lt;u8&gt; &amp; more</p>"),
        ("a\nb\n\nc\n    d", "<p>a<br>b</p><p>c d</p>"),
        ("<p> </p><br>", ""),
    ],
    ids=lambda value: value[:30],
)
def test_cleaning(markup, cleaned):
    assert body(markup).html == cleaned


@pytest.mark.parametrize(
    ("markup", "source"),
    [
        ('<img src="data:image/gif;base64,R0" data-src="/a" width="1" height="1">', "/a"),
        ('<img src="/blank.gif" data-lazy-src="/a"><noscript><img src="/a"></noscript>', "/a"),
        ('<img src="/blank.gif" data-src="/a"><noscript><img src="/a-large"></noscript>', "/a"),
        ('<img class="lazy"><noscript><img src="/a"></noscript>', "/a"),
        ('<img srcset="/s 300w, /w_1400,q_80/a 1400w,/l 4000w">', "/w_1400,q_80/a"),
        ('<img srcset="/a, /b 2x">', "/b"),
        ('<picture><source srcset="/a"><img alt=""></picture>', "/a"),
        ('<img src="/t.gif" width="1" height="1"><img src="/a">', "/a"),
        (
            '<img src="/t.gif" style="display: none"><img src="https://pixel.wp.com/b.gif"><img src="/a">',
            "/a",
        ),
        ('<img src="file:///etc/a.png"><img src="/a">', "/a"),
    ],
)
def test_the_one_real_picture(markup, source):
    cleaned = body(markup)
    assert etree.HTML(cleaned.html).xpath("//img/@src") == [f"https://example.org{source}"]
    assert cleaned.image == f"https://example.org{source}"


@pytest.mark.parametrize(
    ("markup", "address", "words"),
    [
        (
            '<iframe src="//www.youtube-nocookie.com/embed/a-1?rel=0" title="A &lt;b>"></iframe>',
            "https://www.youtube.com/watch?v=a-1",
            "A &lt;b&gt;",
        ),
        (
            '<iframe src="https://www.youtube.com/embed/videoseries?list=PL1"></iframe>',
            "https://www.youtube.com/playlist?list=PL1",
            "youtube.com",
        ),
        ('<iframe src="https://player.vimeo.com/video/42"/>', "https://vimeo.com/42", "vimeo.com"),
        ('<video controls><source src="/v.mp4">No video</video>', "https://example.org/v.mp4", "example.org"),
        ('<audio src="/a.mp3"></audio>', "https://example.org/a.mp3", "example.org"),
        ('<embed src="/a.swf">', "https://example.org/a.swf", "example.org"),
        (
            '<object><param name="movie" value="http://www.youtube.com/v/b"><embed src="/x"></object>',
            "https://www.youtube.com/watch?v=b",
            "youtube.com",
        ),
    ],
)
def test_players_become_links(markup, address, words):
    cleaned = body(f"{markup}<p>After</p>")
    assert cleaned.html == f'<p><a class="embed" href="{address}">{words}</a></p><p>After</p>'
    assert cleaned.summary == "After"


def test_plain_text_becomes_paragraphs_with_links():
    assert body("See (https://example.org/?a&b).\r\n\r\n<b>", is_html=False).html == (
        '<p>See (<a href="https://example.org/?a&amp;b">https://example.org/?a&amp;b</a>).</p><p>&lt;b&gt;</p>'
    )


def test_summaries():
    assert (
        body("<figure><figcaption>Photo</figcaption></figure><h1>A</h1><p>b<i>c</i></p>d").summary == "A bc d"
    )
    assert body("<figure><figcaption>Photo</figcaption></figure>").summary == "Photo"
    assert body("<p>" + "word " * 500).summary == ("word " * 80).strip() + "…"
    assert len(body("<p>" + "字" * 5000).summary) == 400


TAGS = ["a", "img", "iframe", "svg", "math", "noscript", "script", "video", "object", "form", "table", "p"]
ATTRIBUTES = ["href", "src", "srcset", "data-src", "onload", "style", "id", "name", "title"]
VALUES = [
    "javascript:x",
    "data:x",
    "//a.example/",
    "#x",
    "x",
    "http://[",
    "&#1;",
    "</noscript><img src=x>",
    "#&#1;",
]
tags = st.builds("<{} {}='{}'>".format, *map(st.sampled_from, (TAGS, ATTRIBUTES, VALUES)))


@given(st.lists(tags | st.sampled_from(TAGS).map("</{}>".format) | st.text(max_size=3)).map("".join))
def test_nothing_active_or_relative_survives(markup):
    for element in etree.HTML(f"<div>{body(markup).html}</div>").find("body").iterdescendants():
        assert element.tag in ("div", "span", "p", "br", "a", "img", "table", "math")
        assert set(element.attrib) <= {"href", "src", "id", "title", "class", "data-text"}
        assert element.get("src", "https://").startswith("https://")
        assert element.get("href", "#").startswith(("https://", "#"))
