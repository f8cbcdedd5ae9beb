import base64
import random
import string
import uuid
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import CORPUS, needs_corpus
from towpath.formats.exports.opml import read_opml
from towpath.logic.privacy.url_keys import keys_in

SECRET = [
    "https://ann:pw@example.org/feed",
    "https://example.org/feed?auth=abc",
    "https://example.org/feed?format=rss&token=abc",
    "https://example.org/feed?format=rss&amp;token=abc",
    "https://example.org/feed?api_key=12345",
    "https://example.org/feed?accessToken=abc",
    "https://example.org/feed?%74oken=abc",
    "https://example.org/feed#key=abc",
    "https://example.org/feed;jsessionid=A1",
    "https://example.org/feed?u=ann%40example.org",
    "https://example.org/feed?x=9f86d081884c7d65",
    "https://example.org/feed?9f86d081884c7d65",
    "https://example.org/private/123e4567-e89b-12d3-a456-426614174000.rss",
    "https://example.org/shows/123e4567-e89b-12d3-a456-426614174000",
    "https://example.org/private/ann/feed.xml",
    "https://example.org/the-long-name-of-a-show-about-canals-k7d2m9x4q1w8z5r3/feed",
    "https://example.org/f/402918374650192837465019283746/feed",
    "https://k7d2m9x4q1w8z5r3.feeds.example.org/rss",
    "https://proxy.example/full?url=https%3A%2F%2Fexample.org%2Ffeed%3Ftoken%3Dabc",
    "https://proxy.example/full?url=example.org%2Ffeed%3Ftoken%3Dabc",
    "https://www.reddit.com/saved.rss?feed=abc123&user=ann",
    "https://www.patreon.com/rss/canals?auth=abc",
    "https://api.substack.com/feed/podcast/1234/private/123e4567-e89b-12d3-a456-426614174000.rss",
    "https://canals.supercast.com/feeds/abcdefgh",
    "https://canals.memberful.com/rss/1234?auth=abc",
    "https://kill-the-newsletter.com/feeds/amelodaritusanop.xml",
    "https://feedbin.com/starred/amelodaritusanop.xml",
    "https://www.google.co.uk/alerts/feeds/01234567890123456789/1234567890123456789",
    "https://feeds.pinboard.in/rss/secret:abc123/u:ann/",
    "https://gitlab.example/ann.atom?feed_token=abc",
    "https://www.youtube.com/feeds/videos.xml?channel_id=UCVRJ6D343dX-x730MRP8tNw&key=abc",
    "https://notyoutube.com/feeds/videos.xml?channel_id=UCVRJ6D343dX-x730MRP8tNw",
    "https://youtube.com.example.org/feeds/videos.xml?channel_id=UCVRJ6D343dX-x730MRP8tNw",
    "https://example.org/f?token_id=8f3a",
    "https://example.org/f?tokenId=8f3a",
    "https://example.org/f?token[]=8f3a",
    "https://example.org/f?user%5Bkey%5D=8f3a",
    "https://example.org/f?secret_code=8f3a",
    "https://example.org/f?api-key-2=8f3a",
    "https://example.org/f/k7d2m9x4-q1w8z5r3-a8b2c7d1",
    "https://example.org/f/canals-k7d2m9x4_q1w8z5r3.rss",
    "https://example.org/f/9f86-d081-884c-7d65",
    "https://example.org/f/40291837465019283746.rss",
    "https://example.org/f/Ab3%2FtoRe%2BNu8%2FiLo",
]
PLAIN = [
    "https://mymonthlythoughts.wordpress.com/feed/",
    "https://crazyjazzcollector.blogspot.com/feeds/posts/default",
    "https://example.org/nachrichten/wirtschaftsrecht/feed",
    "https://github.com/supabase/auth/releases.atom",
    "https://gitlab.example/ann/auth/-/tags?format=atom",
    "https://example.org/tag/Ryzen-9-7950X3D/feed",
    "https://example.org/tag/rtx-4090-vs-rx-7900-xtx/feed",
    "https://example.org/best-jazz-club-2024/feed",
    "https://example.org/feed?secretary=ann",
    "https://example.org/?feed=rss2",
    "https://example.org/?feed=comments-rss2&cat=18&author=ann&keyword=locks",
    "https://example.org/feed?xn_auth=no",
    "https://example.org/2024/05/17/why-the-old-swing-bridge-turns-again-after-9-years/feed/",
    "https://example.org/archive/20240517123000/rss.xml",
    "https://example.org/tag/private/feed/",
    "https://example.org/category/auth/page/2/feed/",
    "https://example.org/AllAboutCanalsAndLocksRSSFeed.xml",
    "https://example.org/schifffahrtsgeschichte/feed",
    "https://example.org/tag/%E9%81%8B%E6%B2%B3%E3%81%A8%E6%B0%B4%E9%96%80/feed",
    "https://xn--80aswg7cxb3d2a.example.org/feed",
    "https://www.blogger.com/feeds/8271039465019283746/posts/default?alt=rss",
    "https://social.example/@ann@other.example.rss",
    "https://www.reddit.com/r/python+canals/top/.rss?t=week",
    "https://www.youtube.com/feeds/videos.xml?channel_id=UCVRJ6D343dX-x730MRP8tNw",
    "https://www.youtube.com/xml/feeds/videos.xml?channel_id=UCVRJ6D343dX-x730MRP8tNw",
    "https://www.youtube.com/feeds/videos.xml?playlist_id=UULFVRJ6D343dX-x730MRP8tNw",
    "https://bsky.app/profile/did:plc:z72i7hdynmk6r22z27h6tvur/rss",
    "https://anchor.fm/s/1f2e3d4c5b6a/podcast/rss",
    "https://canals.substack.com/feed",
    "https://pubsubhubbub.appspot.com/",
    "https://canals.wordpress.com/?pushpress=hub",
    "http://[2001:db8::1]:8080/feed",
]


@pytest.mark.parametrize("url", SECRET)
def test_a_key_is_found(url):
    assert keys_in(url)


@pytest.mark.parametrize("url", PLAIN)
def test_a_plain_url_has_none(url):
    assert not keys_in(url)


@pytest.mark.parametrize("shape", ["https://a.test/f/{}.rss", "https://a.test/?u={}", "https://{}.a.test/"])
def test_random_keys_of_the_usual_kinds_are_found(shape):
    chance, letters, digits = random.Random(1), string.ascii_letters, string.digits
    alphabets = ("abcdef" + digits, letters[:26] + digits, letters + digits, letters + digits + "-_", letters)
    keys = ["".join(chance.choices(each, k=chance.randint(20, 48))) for each in alphabets for _ in range(100)]
    keys += [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(100)]
    assert [key for key in keys if not keys_in(shape.format(key))] == []


@pytest.mark.parametrize("shape", ["https://a.test/f/{}.rss", "https://a.test/?u={}"])
def test_short_base64_keys_are_rarely_missed(shape):
    chance = random.Random(1)
    keys = [quote(base64.b64encode(chance.randbytes(12)), safe="") for _ in range(1000)]
    assert sum(not keys_in(shape.format(key)) for key in keys) <= 10


@pytest.mark.parametrize(("groups", "width"), [(8, 4), (4, 8), (5, 5)])
def test_keys_in_lower_case_groups_are_rarely_missed(groups, width):
    chance, alphabet = random.Random(1), string.ascii_lowercase + string.digits
    keys = ["-".join("".join(chance.choices(alphabet, k=width)) for _ in range(groups)) for _ in range(500)]
    assert sum(not keys_in(f"https://a.test/f/{key}") for key in keys) <= 5


@given(st.sampled_from(PLAIN + SECRET), st.text(max_size=30).filter(lambda text: "@" not in text))
def test_nothing_that_follows_a_url_hides_a_token(url, noise):
    assert "hunter2" in keys_in(f"{url}?{noise}&token=hunter2")


@needs_corpus
def test_real_subscription_lists_keep_their_push():
    urls = {feed.url for file in CORPUS.glob("opml/*") for feed in read_opml(file.read_bytes()).feeds}
    assert len(urls) > 1500
    assert len([url for url in urls if keys_in(url)]) <= len(urls) // 500
