import pytest

from towpath.model.pairing_link import Pairing, make_link, parse_link

TOKEN = "0123456789abcdef" * 3


@pytest.mark.parametrize("url", ["https://relay.test", "http://[::1]:8080", "https://site.test/pair/relay"])
@pytest.mark.parametrize("pasted", ["{}", " <{}>\r\n", "“{}”.", "`{}`"])
def test_a_link_is_read_as_pasted(url, pasted):
    link = make_link(Pairing(url, TOKEN))
    assert link.partition("#")[2] == TOKEN
    pairing = parse_link(pasted.format(f"{link[:40]}\n  {link[40:]}"))
    assert pairing == Pairing(url, TOKEN)
    assert TOKEN not in repr(pairing)


@pytest.mark.parametrize(
    "link",
    [
        "",
        "https://relay.test/pair",
        f"https://relay.test/pair#{TOKEN[:20]}",
        f"ftp://relay.test/pair#{TOKEN}",
        f"https://relay.test@other.test/pair#{TOKEN}",
        f"https://relay.test:port/pair#{TOKEN}",
    ],
)
def test_other_text_is_no_link(link):
    with pytest.raises(ValueError, match=r"malformed|Port") as raised:
        parse_link(link)
    assert TOKEN[:20] not in str(raised.value)
