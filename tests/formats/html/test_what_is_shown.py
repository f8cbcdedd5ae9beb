"""What a browser shows of a body is kept or linked, and what it hides is removed."""

import json
import re
from base64 import b64decode, b64encode
from html import escape
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from towpath.formats.html.inline_images import LONGEST_DATA_URL
from towpath.formats.html.sanitise import Prose, clean_body
from towpath.formats.text import printable
from towpath.logic.search.search_text import without_tags, words_of

PAGE = "https://example.org/post/"
POWER = "<math><msup><mn>2</mn><mn>10</mn></msup></math>"


def body(markup, **options):
    return clean_body(Prose(markup, True, PAGE), PAGE, **options)


def found(markup, path):
    return etree.HTML(f"<div>{body(markup).html}</div>").xpath(path)


def words(markup):
    return " ".join(found(markup, "string()").split())


def png(side):
    Image.new("RGB", (side, side)).save(file := BytesIO(), "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"


@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden>no</div>",
        '<span style="DISPLAY : None !important">no <b>no</b></span>',
        '<p style="visibility:hidden">no</p>',
        '<div style="max-height:0px;overflow:hidden">no</div>',
        '<div style="opacity:0;font-size:1px">no</div>',
        '<div style="position:absolute;left:-9999px">no</div>',
        '<span class="a Visually-Hidden">no</span>',
        '<style>/* x */ .pre, #top {display:none}</style><p class="pre">no</p><p id="top">no</p>',
        "<dialog>no</dialog><select><option>no</option></select><button>no</button>",
        '<div class="kg-audio-player"><span>0:00</span>/3:10</div>',
        '<div style="display:none"><img src="/a.png"><iframe src="/a"></iframe></div>',
    ],
)
def test_what_is_hidden_stays_hidden(markup):
    cleaned = body(f"{markup}<p>yes</p>")
    assert (cleaned.html, cleaned.summary, cleaned.images) == ("<p>yes</p>", "yes", ())


@pytest.mark.parametrize(
    "markup",
    [
        '<p aria-hidden="true">yes</p>',
        '<p hidden="until-found">yes</p>',
        '<p style="opacity:0">yes</p>',
        '<div style="font-size:0"><p style="font-size:14px">yes</p></div>',
        '<div style="height:0;overflow:hidden;padding-bottom:56%">yes</div>',
        '<style>@media (max-width:600px){.a{display:none}}</style><p class="a">yes</p>',
        '<style>.a{display:none} @media (min-width:600px){.a{display:block}}</style><p class="a">yes</p>',
        "<h3><button>yes</button></h3>",
        "<div><textarea>yes</textarea></div>",
        '<h2 id="a"><a class="header-anchor" href="#a">yes</a></h2>',
        '<h2 id="a">yes<a href="#a">¶</a></h2>',
        '<h2 id="a">yes<a class="anchor" href="#a">Link to this heading</a></h2>',
        '<pre><span class="linenos"> 1</span>yes</pre>',
        '<pre><span style="-webkit-user-select:none;user-select:none">1</span>yes</pre>',
        '<table><tr><td class="gutter"><pre>9\n10</pre></td><td><pre>yes</pre></td></tr></table>',
        '<pre class="line-numbers"><span class="ln">yes</span></pre>',
    ],
)
def test_only_the_text_is_left(markup):
    assert words(markup) == body(markup).summary == "yes"


def test_details_and_task_lists_are_kept():
    markup = '<details open=""><summary>a</summary><p>b</p></details>'
    assert body(markup).html == markup
    assert words('<ul><li><input type="checkbox" checked> a <li><input type="checkbox"> b</ul>') == "☑ a ☐ b"


@pytest.mark.parametrize(
    ("markup", "language"),
    [
        ('<pre><code class="hljs language-C++">a</code></pre>', ["language-c++"]),
        ('<pre data-lang="Rust">a</pre>', ["language-rust"]),
        ('<div class="language-ruby x"><div class="highlight"><pre>a</pre></div></div>', ["language-ruby"]),
        ('<div class="highlight highlight-source-go"><pre>a</pre></div>', ["language-go"]),
        ('<pre class="brush: sql; gutter: false">a</pre>', ["language-sql"]),
        ('<pre class="sourceCode haskell">a</pre>', ["language-haskell"]),
        ('<pre class="wp-block-code" lang="en">a</pre>', []),
    ],
)
def test_a_code_blocks_language(markup, language):
    assert found(markup, "//pre/@class") == language


@pytest.mark.parametrize(
    "markup",
    [
        "2<sup>10</sup>",
        "2¹⁰",
        POWER,
        POWER.replace("<m", "<m:m").replace("</m", "</m:m"),
        r"\(2^{10}\)",
        "$$<br>2^{10}<br>$$",
        '<span class="MathJax_Preview">210</span><script type="math/tex">2^{10}</script>',
        f'<span><span style="display:none">{POWER}</span><img aria-hidden="true" src="/f" alt="210"></span>',
        f'<mjx-container><mjx-math aria-hidden="true">210</mjx-math><mjx-a>{POWER}</mjx-a></mjx-container>',
        '<img src="https://s0.wp.com/latex.php?latex=x" alt="2^{10}">',
    ],
)
def test_a_power_reads_as_one_on_the_card_and_in_search(markup):
    cleaned = body(f"<p>Some {markup} lambs</p>")
    assert (cleaned.summary, cleaned.images) == ("Some 2¹⁰ lambs", ())
    assert without_tags(cleaned.html).strip() == "Some 2¹⁰ lambs"
    assert words_of(without_tags(cleaned.html)) == ["some", "2", "10", "lambs"]


def test_other_raised_and_lowered_text():
    markup = 'H<sub>2</sub>O, 1<sup>st</sup>, 2<sup>k+1</sup>, so<a href="#n"><sup>3</sup></a><i id="n"></i>'
    assert body(markup).summary == "H₂O, 1st, 2^(k+1), so"


def test_mathml_with_a_prefix_is_the_same_as_without():
    carbon_14 = (
        "<math><semantics><mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>"
        '<annotation encoding="application/x-tex">{}^{14}C</annotation></semantics></math>'
    )
    prefixed = re.sub("<(/?)", r"<\1mml:", carbon_14)
    assert found(prefixed, "//mmultiscripts/none")
    assert body(prefixed).html == body(carbon_14).html


def test_formulas_keep_their_source():
    markup = (
        '<math display="block" onclick="x"><semantics><mi href="javascript:x" mathvariant="bold">x</mi>'
        '<annotation encoding="application/x-tex">x&gt;"</annotation>'
        '<annotation-xml encoding="text/html"><img src="/a"></annotation-xml></semantics></math>'
    )
    (math,) = found(markup, "//math")
    assert dict(math.attrib) == {"display": "block", "alttext": 'x>"', "data-text": "x"}
    assert [(each.tag, dict(each.attrib)) for each in math.iterdescendants()] == [
        ("mi", {"mathvariant": "bold"})
    ]
    assert without_tags(body(markup).html) == "x"
    assert words(r"<p>a \(x\) <b>b</b> \[y\]<br>c</p>") == r"a \(x\) b \[y\]c"
    assert body(r"<p>$5 or $$10 <code>\(x^2\)</code></p>").summary == r"$5 or $$10 \(x^2\)"


def test_a_drawing_becomes_an_image():
    markup = (
        '<svg viewBox="0 0 40 20" width="10em" height="80" onload="x"><title>Lock</title><script>x</script>'
        '<linearGradient id="g"/><use xlink:href="#g"/><image href="file:///etc/a.png"/>'
        '<foreignObject width="20" height="10"><p>Gate&nbsp;1</p></foreignObject></svg>'
    )
    (image,) = found(markup, "//img")
    assert [image.get(name) for name in ("alt", "width", "height")] == ["Lock", "160", "80"]
    drawing = etree.fromstring(b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")))
    assert set(drawing.attrib) == {"viewBox", "width", "height"}
    assert [
        (etree.QName(each).localname, each.get("href"), "".join(each.itertext()) or None) for each in drawing
    ] == [
        ("title", None, "Lock"),
        ("linearGradient", None, None),
        ("use", "#g", None),
        ("image", None, None),
        ("text", None, "Gate 1"),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<svg width="16" height="16"><path d="M0 0"/></svg>',
        '<a href="/share"><svg viewBox="0 0 512 512"><path d="M0 0"/></svg></a>',
        '<svg width="400"><use href="/sprites.svg#a"/></svg>',
        f'<img src="{png(1)}">',
        "<img src=\"data:image/svg+xml,%3Csvg viewBox='0 0 9 9'%3E%3C/svg%3E\">",
        '<img src="data:text/html,%3Cp%3Ehello, this is not an image at all">',
    ],
    ids=lambda value: value[:30],
)
def test_icons_and_placeholders_are_dropped(markup):
    assert found(markup, "//img") == []


def test_an_image_in_a_data_url():
    assert found(f'<img src="{png(9)[:40]}\n{png(9)[40:]}">', "//img/@src") == [png(9)]
    assert found(f'<a href="{png(9)}">a</a>', "//@href") == []
    assert found(f'<img src="{png(9)}"><noscript><img src="/a"></noscript>', "//@src") == [
        "https://example.org/a"
    ]
    huge = f'<img alt="Map" src="data:image/jpeg;base64,{"A" * LONGEST_DATA_URL}">'
    assert found(huge, "//a/@href | //a/text() | //img") == [PAGE, "Map"]


def described(name, **values):
    return f'<div class="{name}" data-attrs="{escape(json.dumps(values))}"></div>'


@pytest.mark.parametrize(
    ("markup", "urls"),
    [
        ('<amp-img src="/a"><noscript><img src="/a"></noscript></amp-img>', ["/a"]),
        ('<zoom-image src="/a"></zoom-image>', ["/a"]),
        ('<button><img src="/a"></button>', ["/a"]),
        ("<div style=\"height:9em;background-image:url('/A')\"></div>", ["/A"]),
        ('<video poster="/a"><source src="/v.mp4"></video>', ["/v.mp4", "/a"]),
        ('<video poster="/a"></video>', ["/post/", "/a"]),
        ('<audio src="/a.mp3" style="display:none"></audio>', ["/a.mp3"]),
        ('<model-viewer src="/m.glb"></model-viewer>', ["/m.glb"]),
        ('<lite-youtube videoid="a-1"></lite-youtube>', ["https://www.youtube.com/watch?v=a-1"]),
        ('<script src="https://gist.github.com/ann/12.js"></script>', ["https://gist.github.com/ann/12"]),
        (described("x", gallery={"images": [{"src": "/a"}, 3, {"src": "/b"}]}), ["/a", "/b"]),
        (described("native-video-embed", mediaUploadId="1"), ["/post/"]),
        ('<a href="www.other.test/a">a</a><img src="example.org/b">', ["https://www.other.test/a", "/b"]),
        ('<a href="v1.2/notes.html">a</a><a href="a.html">a</a>', ["/post/v1.2/notes.html", "/post/a.html"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_images_and_links(markup, urls):
    assert [url.removeprefix("https://example.org") for url in found(markup, "//@href | //@src")] == urls


@pytest.mark.parametrize(
    ("markup", "summary"),
    [
        ("&lt;p&gt;a &amp;amp; b&lt;/p&gt;&lt;p&gt;c&lt;/p&gt;", "a & b\n\nc"),
        ('See &lt;a href="https://a.test/"&gt;this&lt;/a&gt;<img src="/t.gif" width="1">', "See this"),
        ("Write &lt;b&gt;x&lt;/b&gt; or &lt;br&gt; there", "Write <b>x</b> or <br> there"),
        ("<p>&lt;p&gt;a&lt;/p&gt;</p>", "<p>a</p>"),
        ("a\nb <b>c</b>\n\n\nd", "a\nb c\n\nd"),
        ("a\n\nb\nc<hr><p>d\ne</p>", "a\n\nb\nc\n\nd e"),
        ("a<br>\nb<br>\nc", "a\nb\nc"),
        (f"{'word ' * 11}ends\nhere <b>now</b>.\nNext", f"{'word ' * 11}ends here now. Next"),
        ('<p style="white-space: pre-wrap">a\nb</p>', "a\nb"),
        ("<ul><li>a</li><li>b</li></ul><pre>c\nd</pre>", "a\nb\n\nc\nd"),
        ('I <img alt=":blob:" class="emojione" src="/b.png"> <img alt="Cat" src="/c.png">it', "I :blob: it"),
        ("a &zwnj;&nbsp;&zwnj;&nbsp;&zwnj;&nbsp;<b>b</b>", "a b"),
    ],
    ids=lambda value: value[:20],
)
def test_text_and_its_lines(markup, summary):
    assert body(markup, keep_lines=True).summary == summary
    assert body(markup).summary == " ".join(summary.split())


TAGS = "a b br button div h2 img li math mi m:math noscript p pre script span style sup svg td video"
ATTRIBUTES = [
    "",
    'aria-hidden="true"',
    'class="ln anchor emoji" alt="&#1;" href="#a"',
    'data-attrs="{&quot;url&quot;: &quot;\\u0001\\ud800&quot;}"',
    'src="data:image/png;base64,é" width="99"',
    'style="white-space:pre;background:url(&#2;)"',
    'type="math/tex" {a}="1" a:b="2"',
    "hidden",
]
PIECES = st.one_of(
    st.builds("<{} {}>".format, st.sampled_from([*TAGS.split(), "amp-img"]), st.sampled_from(ATTRIBUTES)),
    st.sampled_from(TAGS.split()).map("</{}>".format),
    st.sampled_from(["\\(", "\\)", "$$", "x^2", "1", "\n", "\n\n", "&#1;", "&#xFFFF", "&lt;p&gt;", "{", "}"]),
)


@given(st.lists(PIECES, max_size=30).map("".join))
def test_any_mixture_is_read(markup):
    cleaned = body(markup, keep_lines=True)
    assert printable(cleaned.html + cleaned.summary) == cleaned.html + cleaned.summary
    assert "\n\n\n" not in cleaned.summary


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('style="width: 94px; HEIGHT:90.5px"', ["94", "90"]),
        ('width="800" height="600" style="width:200px;height:auto"', ["200", None]),
        ('style="height:20px"', [None, "20"]),
        ('width="800" height="600" style="width:100%;height:200px"', ["800", "600"]),
    ],
)
def test_an_image_has_the_size_that_its_style_gives(attributes, size):
    (image,) = found(f'<img src="a.png" {attributes}>', "//img")
    assert [image.get("width"), image.get("height")] == size


def test_typed_line_numbers_stay_for_the_text_that_cites_them():
    markup = "<pre>1:  open()\n2:  close()</pre><p>See line 2.</p>"
    assert "2:  close()" in body(markup).html
