"""Long listings and tables in pieces, and the tokens of code."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.formats.article.blocks import LINE_BREAK, Syntax, Token
from towpath.formats.article.build import read_article
from towpath.formats.article.syntax import tokens_by_line


@given(st.lists(st.sampled_from(["a", " b", "\n", "\n" * 70, "<b>c\nc</b>", "d " * 4500]), max_size=12))
def test_the_pieces_of_a_listing_join_to_its_text(parts):
    code = f"first{''.join(parts)}last"
    blocks = read_article(f"<pre>{code}</pre>").blocks
    assert "".join(each.text for each in blocks).replace(LINE_BREAK, "\n") == code.replace("<b>", "").replace(
        "</b>", ""
    )
    assert [each.continues for each in blocks] == [False] + [True] * (len(blocks) - 1)


def test_a_table_of_long_cells_is_split_and_a_spanning_cell_keeps_the_columns_apart():
    rows = f"<tr><td>{'word ' * 200}" * 99
    blocks = read_article(f"<table><tr><th rowspan=100>side<th>head{rows}</table>").blocks
    assert max(len(each.text) for each in blocks) < 6000
    assert {cell.column for each in blocks for cell in each.cells if "word" in str(cell.spans)} == {1}
    assert len({each.columns for each in blocks}) == 1


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "py",
            "\nif '🌉':",
            [
                [],
                [(0, 2, Syntax.KEYWORD), (3, 1, Syntax.STRING), (4, 2, Syntax.STRING), (6, 1, Syntax.STRING)],
            ],
        ),
        ("php", "echo $a;", [[(0, 4, Syntax.KEYWORD)]]),
        ("diff", "-a\n+b", [[(0, 2, Syntax.DELETED)], [(0, 2, Syntax.INSERTED)]]),
        ("no-such-language", "if", []),
    ],
)
def test_tokens(language, code, expected):
    assert tokens_by_line(language, code) == [[Token(*each) for each in line] for line in expected]


def test_a_note_whose_number_stands_alone_takes_the_paragraph_after_it():
    blocks = read_article(
        '<p>Claim<a id="r" href="#n">1</a></p><div><a id="n" href="#r">1</a><p>Proof</p></div><p>The end</p>'
    ).blocks
    assert [each.text for each in blocks[0].notes[0].blocks] == ["Proof"]


def test_text_before_a_summary_is_folded_too():
    blocks = read_article("<details>a<p>b</p><summary>Title</summary>c</details>d").blocks
    assert [(each.text, bool(each.details)) for each in blocks] == [
        ("Title", False),
        *((text, True) for text in "abc"),
        ("d", False),
    ]
