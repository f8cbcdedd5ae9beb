from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.formats.exports import share_links


def test_markdown_keeps_the_title_as_text_and_the_address_whole():
    made = share_links.as_markdown("A ](x) *b*\n<i> `c` \\", "https://a.test/w_(x) y?a=1&b=2")
    assert made == r"[A \](x) \*b\* \<i\> \`c\` \\](https://a.test/w_%28x%29%20y?a=1&b=2)"


@given(st.text(min_size=1), st.text(min_size=1))
def test_a_template_gets_exactly_the_title_and_the_address(title, url):
    address = share_links.from_template("https://save.test/?u={url}&t={title}&x={other}", title, url)
    assert parse_qs(urlsplit(address).query) == {"u": [url], "t": [title], "x": ["{other}"]}


def test_a_title_cannot_add_mail_headers():
    address = share_links.openable(
        share_links.as_mail("Fish & chips\r\n&bcc=x@y.test", "https://a.test/?a=1&b=%20")
    )
    fields = parse_qs(urlsplit(address).query)
    assert fields == {"subject": ["Fish & chips &bcc=x@y.test"], "body": ["https://a.test/?a=1&b=%20"]}


def test_a_mail_link_cannot_attach_a_file():
    link = "MAILTO:ann@a.test?attach=/home/ann/notes&subject=Hello%20there&%61ttachment=x"
    assert share_links.openable(link) == "mailto:ann@a.test?subject=Hello%20there"


@pytest.mark.parametrize(
    "address", ["file:///tmp/a", "javascript:a()", "smb://a.test/b", "qrc:/a", "a.html", ""]
)
def test_other_schemes_do_not_open(address):
    assert share_links.openable(address) is None
