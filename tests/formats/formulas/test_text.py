import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from towpath.formats.formulas.readable import mathml_as_text, tex_as_text, with_readable_tex
from towpath.formats.formulas.tex import LONGEST_TEX, find_tex


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"Let \(x\) and \( y_1 \) be odd.", [("x", False), ("y_1", False)]),
        (r"So \[ \frac{a}{b} \] holds.", [(r"\frac{a}{b}", True)]),
        ("$$\nE = mc^2\n$$", [("E = mc^2", True)]),
        ("the $$n$$th of $$f(x)$$", [("n", True), ("f(x)", True)]),
        (r"the triangle \(ABC\)", [("ABC", False)]),
        (r"\[a \\[2pt] b=1\]", [(r"a \\[2pt] b=1", True)]),
        (r"$$\text{the cost of it} = \$5$$", [(r"\text{the cost of it} = \$5", True)]),
        ("It costs $$ but we know that $$a+b$$", [("a+b", True)]),
        ("其中$$x$$是", [("x", True)]),
    ],
)
def test_formulas_are_found(text, formulas):
    assert [(each.tex, each.display) for each in find_tex(text)] == formulas


@pytest.mark.parametrize(
    "text",
    [
        "From $5 to $10, or $x$.",
        "Prices: $$ or $$$. Lunch is $$, dinner is $$.",
        "Rated $$ to $$",
        "$$5-$$10 and $$20 + $$30",
        "Make $$$ fast, big $$$",
        "echo $$ prints the id, and kill $$ ends it",
        "sort /tmp/a.$$ > /tmp/b.$$",
        "In make, $$i = $$j and $$HOME/$$USER",
        r"As shown \[1\] and \[2, 3\], it was \[deleted\] \(see above\).",
        r"s/\(.*\)/x/",
        r"never closed \(x + 1",
        r"\(" + "x+" * LONGEST_TEX + r"1\)",
    ],
    ids=lambda text: text[:30],
)
def test_other_text_is_left_alone(text):
    assert with_readable_tex(text) == text


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        ("2^{10}", "2¹⁰"),
        (r"\frac{3}{4}", "3/4"),
        (r"2\frac{1}{2}x", "2 1/2 x"),
        (r"x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}", "x = (−b ± √(b² − 4ac))/2a"),
        (r"e^{i\pi}+1=0", "e^iπ + 1 = 0"),
        (r"\sum_{i=1}^n x_i", "∑ᵢ₌₁ⁿ xᵢ"),
        (r"O(n \log n)", "O(n log n)"),
        (r"\sin(x)<\mathbf{v}", "sin(x) < v"),
        (r"\text{speed of light}", "speed of light"),
        (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", "(a b; c d)"),
        (r"x^", "x^"),
        (r"\def\a{\a\a}\a", r"\def\a{\a\a}\a"),
    ],
)
def test_tex_reads_as_text(tex, text):
    assert tex_as_text(tex) == text


def test_mathml_reads_once_without_its_annotation():
    page = etree.HTML(
        "<math><semantics><mrow><msup><mn>2</mn> <mn>10</mn></msup><mo>=</mo><mi>n</mi></mrow>"
        "<annotation>2^{10}=n</annotation></semantics></math> lambs"
    )
    assert mathml_as_text(page.find(".//math")) == "2¹⁰ = n"


_PIECES = [
    r"\(",
    r"\)",
    r"\[",
    r"\]",
    r"$$",
    r"$",
    r"\\",
    r"{",
    r"}",
    r"^",
    r"_",
    r"&",
    r"<",
    r"x",
    r"1",
    r"\frac",
    r"\sqrt",
    r"\left(",
    r"\text",
    r"\begin{matrix}",
    r"\end{matrix}",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*_PIECES, " "]), max_size=14).map("".join))
def test_broken_tex_never_vanishes(tex):
    assert tex_as_text(tex) or not tex.strip()
    assert with_readable_tex(f"a {tex} z").endswith(" z")
