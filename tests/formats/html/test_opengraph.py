import json

import pytest

from tests.support.shared import CORPUS, needs_corpus
from towpath.formats.html.opengraph import read_preview

PAGE = "https://example.org/blog/post"


@pytest.mark.parametrize(
    ("markup", "preview"),
    [
        (
            """<meta name="description" content="Site">
            <meta property="og:description" content="A &amp;amp; B">
            <meta property="og:image" content="a.jpg"><meta property="og:image" content="b.jpg">""",
            ("A & B", "https://example.org/blog/a.jpg"),
        ),
        (
            """<meta property="og:description" content=" "><meta name="Description" content="Vec<u8>">
            <meta property="og:image" content="file:///a">
            <meta name="twitter:image" content="//example.org/t">""",
            ("Vec<u8>", "https://example.org/t"),
        ),
        ("", ("", None)),
    ],
)
def test_previews(markup, preview):
    assert read_preview(markup.encode(), PAGE, "text/html") == preview


@needs_corpus
@pytest.mark.parametrize("name", ["ars-1", "gitlab-blog", "iab-1", "medicalnewstoday", "quanta-1"])
def test_real_pages(name):
    expected = json.loads((CORPUS / "pages" / f"{name}.expected-metadata.json").read_bytes())
    summary, image = read_preview((CORPUS / "pages" / f"{name}.html").read_bytes(), PAGE, None)
    assert summary[:60] == expected["excerpt"][:60]
    assert image.startswith("http")
