import pytest

from towpath.formats.article.build import read_article
from towpath.formats.formulas import typeset as typesetting
from towpath.formats.formulas.typeset import typeset, typeset_all


def formulas(html):
    return [span.formula for block in read_article(html).blocks for span in block.all_spans if span.formula]


@pytest.mark.parametrize(
    "html",
    [
        r"\(\text{this \&amp; that}\)",
        r"\(a &lt; b \label{less}\)",
        r"\[\begin{equation}E=mc^2 \tag{1}\end{equation}\]",
        r"$$<br>\begin{aligned}a&amp;=b\\<br>c&amp;=d\end{aligned}<br>$$",
        r"\[f(x)=\begin{cases}1 &amp; \text{if } x \ge 0\\0 &amp; \text{else}\end{cases}\]",
        r"\(\color{white}\operatorname{tr}\hat{A}\,\mathbb{R}^n\)",
        "<math><semantics><mrow><mi>sin</mi><mo>&#x2061;</mo><mi>x</mi></mrow><annotation>x</annotation></math>",
        '<math><mo minsize="999999999em">(</mo><mspace width="1e9em"></mspace><mi>x</mi></math>',
    ],
)
def test_it_is_set_in_one_colour(html, caplog):
    (formula,) = formulas(html)
    drawing = typeset(formula)
    assert 0.5 < drawing.width < 15
    assert 0.3 < drawing.ascent < 3
    assert "currentColor" in drawing.svg
    assert "white" not in drawing.svg
    assert not caplog.records


@pytest.mark.parametrize(
    "tex",
    [r"\nosuch x", r"\left( x^", r"\text{中文}", r"\def\a{\a\a}\a", "x+" * 2000 + "x", r"\sqrt{" * 600 + "x"],
    ids=lambda tex: tex[:12],
)
def test_it_cannot_be_set(tex):
    (formula,) = formulas(rf"\({tex}\)")
    assert typeset(formula) is None


def test_a_story_has_a_limit_and_a_repeated_formula_counts_once(monkeypatch):
    monkeypatch.setattr(typesetting, "MOST_FORMULAS", 2)
    assert [each.markup for each in typeset_all(formulas(r"\(a\) \(a\) \(b\) \(c\)"))] == ["a", "b"]


def test_a_display_formula_has_its_own_block_and_no_word_is_lost():
    blocks = read_article(r"<p><b>So \(a\)</b> and \(b\), <i>then</i> $$c^<em>2</em>$$ holds.</p>").blocks
    assert [block.text for block in blocks] == ["So a and b, then", "c²", "holds."]


def test_code_holds_no_formula():
    assert not formulas(r"<pre>\(a\)</pre><p><code>$$a+b$$</code> \(<kbd>a</kbd>\)</p>")


@pytest.mark.parametrize("font", ["mathbb", "mathcal", "mathbf"])
def test_a_font_command_needs_no_braces(font):
    bare, braced, plain = map(typeset, formulas(rf"\(\{font} R^n\) \(\{font}{{R}}^n\) \(R^n\)"))
    assert bare == braced != plain


@pytest.mark.parametrize(
    "html", [r"\[" + "a_{12}x^2+" * 30 + r"1\]", f"<math>{'<mn>1234</mn><mo>=</mo>' * 30}<mn>1</mn></math>"]
)
def test_a_very_long_formula_is_broken_into_lines(html):
    (drawing,) = map(typeset, formulas(html))
    assert 20 < drawing.width < 36
    assert drawing.ascent + drawing.descent > 3
