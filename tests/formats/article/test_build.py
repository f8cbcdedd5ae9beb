import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html as lxml_html

from tests.support.shared import CORPUS, needs_corpus
from towpath.formats.article import build
from towpath.formats.article.blocks import LINE_BREAK, BlockKind, Indent, InlineStyle
from towpath.formats.article.build import read_article
from towpath.formats.article.runs import LONGEST_PARAGRAPH
from towpath.formats.feeds.parse import parse_feed
from towpath.model.errors import TowpathError

IMG = '<img src="https://a.test/p.png" {}>'


def outline(html):
    return [(block.kind, block.text) for block in read_article(html).blocks]


def kinds(html):
    return [kind for kind, _text in outline(html)]


def test_white_space_collapses_and_empty_paragraphs_go():
    html = "<p>\n One  <b> two </b>\n three </p><p>&nbsp;</p><div>a<br>\n b<br> <br>c<br></div>"
    assert [text for _kind, text in outline(html)] == ["One two three", f"a{LINE_BREAK}b", "c"]


def test_code_keeps_its_spaces_and_blank_lines():
    html = "<pre><code>\n  if a:\n\n\t<b>b</b>\n</code></pre>"
    assert outline(html) == [(BlockKind.CODE, "  if a:\n\n\tb".replace("\n", LINE_BREAK))]


def test_styles_and_links_nest():
    spans = read_article('<a href="https://a.test/"><b>a<i>b</i></b></a>c').blocks[0].spans
    assert [(span.styles, span.link) for span in spans] == [
        (InlineStyle.BOLD, "https://a.test/"),
        (InlineStyle.BOLD | InlineStyle.ITALIC, "https://a.test/"),
        (InlineStyle.NONE, None),
    ]


def test_lists_count_as_they_say_and_mark_only_the_first_block_of_an_item():
    blocks = read_article(
        '<ol start="3"><li><p>a</p><p>b</p><ul><li>c</ul><li value="9">d<li>e</ol>'
        "<ol reversed><li>f<li>g</ol>"
    ).blocks
    markers = [block.marker and (block.marker.style, block.marker.number) for block in blocks]
    assert markers == [("1", 3), None, ("", 1), ("1", 9), ("1", 10), ("1", 2), ("1", 1)]
    assert blocks[2].indents == (Indent.LIST, Indent.LIST)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<p>{IMG.format('')}Words</p>", [BlockKind.IMAGE, BlockKind.TEXT]),
        (f"<p>Words {IMG.format('width=600')} more</p>", [BlockKind.TEXT, BlockKind.IMAGE, BlockKind.TEXT]),
        (f"<p>Words<br>{IMG.format('')}</p>", [BlockKind.TEXT, BlockKind.IMAGE]),
        (f"<p>Since {IMG.format('')} holds</p>", [BlockKind.TEXT]),
        (f"<p>{IMG.format('height=16')} Words</p>", [BlockKind.TEXT]),
        (
            f"<figure>{IMG.format('')}<figcaption>Words</figcaption></figure>",
            [BlockKind.IMAGE, BlockKind.CAPTION],
        ),
        (f"<table><tr><td>{IMG.format('')}<tr><td>Words</table>", [BlockKind.IMAGE, BlockKind.CAPTION]),
        (f"<table><tr><td>{IMG.format('')}<td>Words</table>", [BlockKind.IMAGE, BlockKind.TEXT]),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", [BlockKind.CODE]),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", [BlockKind.TABLE]),
        ('<p><a class="embed" href="https://v.test/1">A film</a></p>', [BlockKind.EMBED]),
    ],
)
def test_what_gets_a_block_of_its_own(html, expected):
    assert kinds(html) == expected


def test_a_picture_of_an_emoji_is_the_emoji():
    assert outline("Yes " + IMG.format('alt="🎉"')) == [(BlockKind.TEXT, "Yes 🎉")]


def test_direction_goes_by_the_letters_or_the_author():
    html = "<p>Linux הגשר הישן מסתובב<p>1999<pre>x</pre><p>The word שלום means peace<p dir=rtl>ok"
    assert [block.rtl for block in read_article(html).blocks] == [True, True, False, False, True]


def test_a_short_line_that_is_mostly_a_latin_name_goes_by_its_first_word():
    html = "<p>ה RSS של pctip.co.il<p>שלום is the word with which most of their letters and calls begin"
    assert [block.rtl for block in read_article(html).blocks] == [True, False]


def test_a_footnote_gets_a_back_link_only_if_it_has_none():
    blocks = read_article(
        '<p>a<a href="#n1" id="r1">1</a></p><p>b<a href="#n2">[2]</a> <a href="#end">Skip to the end</a></p>'
        '<p id="n1">One <a href="#r1">back</a></p><p id="n2">Two</p><p id="end">End</p>'
    ).blocks
    assert [block.text for block in blocks[2:]] == ["One back", "Two\xa0↩", "End"]
    assert blocks[3].spans[-1].link[1:] in blocks[1].spans[1].anchors


def test_reading_time_counts_words_and_ideographs():
    assert [read_article(text).minutes for text in ("Brief.", "word " * 920, "桥" * 1840)] == [0, 4, 4]


@pytest.mark.parametrize("unit", ["A sentence. ", "x", "<b>a</b><i>b</i>"])
def test_a_very_long_paragraph_is_split_and_loses_nothing(unit):
    blocks = read_article(unit * 9000).blocks
    assert len(blocks) > 1
    assert all(len(block.text) <= LONGEST_PARAGRAPH for block in blocks)
    assert "".join(block.text for block in blocks) == re.sub("<.*?>", "", unit * 9000).strip()


def test_an_article_past_the_limit_is_flagged_as_cut_short():
    made = read_article("<p>a</p>" * (build.MOST_PARTS + 1))
    assert (len(made.blocks), made.cut_short) == (build.MOST_PARTS, True)


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=4), min_size=2)
)
def test_cells_never_overlap_whatever_their_spans(rows):
    html = "".join("<tr>" + "".join(f"<td rowspan={r} colspan={c}>x" for r, c in row) for row in rows)
    (table,) = read_article(f"<table>{html}</table>").blocks
    squares = [
        (cell.row + down, cell.column + across)
        for cell in table.cells
        for down in range(cell.rows)
        for across in range(cell.columns)
    ]
    assert len(table.cells) == sum(map(len, rows))
    assert len(squares) == len(set(squares))


TAGS = "p div br pre blockquote ul ol li table tr td th caption h2 b a figure figcaption hr dl dt dd"
PIECES = [f"<{end}{tag}>" for tag in TAGS.split() for end in ("", "/")] + ["w", " w ", "w\n"] * 8


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_word_is_lost_or_doubled_in_any_markup(html):
    assert "".join(block.text for block in read_article(html).blocks).count("w") == html.count("w")


@needs_corpus
def test_no_real_story_loses_text():
    def letters(text):
        return len(re.findall(r"[^\W\d]", text))

    checked = 0
    for file in (CORPUS / "feeds").iterdir():
        try:
            entries = parse_feed(file.read_bytes(), "https://corpus.test/", None).entries
        except TowpathError:
            continue
        for entry in entries[:5]:
            whole = lxml_html.fromstring(f"<div>{entry.content_html}</div>").text_content()
            assert letters("".join(each.text for each in read_article(entry.content_html).blocks)) == letters(
                whole
            )
            checked += 1
    assert checked > 100


def test_the_mark_element_is_highlighted():
    spans = read_article("a<mark>b</mark>").blocks[0].spans
    assert [span.styles for span in spans] == [InlineStyle.NONE, InlineStyle.HIGHLIGHTED]


def test_a_quotation_has_its_marks():
    assert outline("<p>She said <q><b>shout</b> <q>lock</q></q>.</p>")[0][1] == "She said “shout ‘lock’”."
