"""What an entry gets for its card and its article, beyond the body's own markup."""

import re
from dataclasses import replace

import pytest

from tests.formats.samples import atom, entry, item, json_feed, read, refusal, rss
from tests.support.libraries import check, stories, subscribe
from towpath.formats.feeds.parse import parse_feed
from towpath.model.stories import StoryImage

A, B = "https://example.org/first-image.jpg", "https://example.org/second-image.jpg"
POST = "<link>https://example.org/@ann/1</link>"
WARNED = "<p><strong>Inhaltswarnung:</strong> the <b>end</b></p><hr /><p>He did it.<br>Truly.</p>"


def text(html):
    return f"<description><![CDATA[{html}]]></description>"


def media(url, inner="", size=""):
    return f'<media:content url="{url}" medium="image" {size}>{inner}</media:content>'


def test_attached_images_reach_the_card_and_the_body():
    described = media(A, "<media:description>A &amp; B</media:description>", 'width="600" height="400"')
    post = item(text("<p>Hi</p>") + described + media(B))
    assert post.images == (StoryImage(A, "A & B", 600, 400), StoryImage(B))
    assert post.content_html == (
        f'<p>Hi</p><figure><img src="{A}" alt="A &amp; B" width="600" height="400"></figure>'
        f'<figure><img src="{B}" alt=""></figure>'
    )
    attachments = [{"url": url, "mime_type": "image/jpeg", "title": "T"} for url in (A, B)]
    (story,) = read(json_feed({"title": "S", "content_text": "Hi", "attachments": attachments})).entries
    assert story.images == (StoryImage(A, "T"), StoryImage(B, "T"))
    assert story.content_html.count("<figcaption>T<") == 2


@pytest.mark.parametrize(
    "inner",
    [
        media(f"{A}?w=140", size='width="140"') + media(A, size='width="900"'),
        "<media:group>" + media(B, size='width="140"') + media(A, size='width="900"') + "</media:group>",
        media(A) + f'<enclosure url="{B}" type="image/jpeg"/>',
        media(A.replace(".jpg", "-300x200.jpg")) + media("https://gravatar.com/a") + text(f'<img src="{A}">'),
    ],
)
def test_one_image_is_not_shown_twice(inner):
    story = item(f"<title>T</title>{inner}")
    assert [image.url for image in story.images] == [A]
    assert "<figure" not in story.content_html


@pytest.mark.parametrize(
    "inner", [f">{A}", f"><url>{A}</url>", f' href="{A}">', f'><img src="{A}"/>', f'>&lt;img src="{A}"&gt;']
)
def test_an_items_image(inner):
    assert item(f"<title>T</title><image{inner}</image>").image == A


def test_a_content_warning_stands_in_for_the_text_and_the_image():
    post = item(POST + text(WARNED) + media(A))
    assert (post.content_warning, post.summary, post.image) == ("the end", "Inhaltswarnung: the end", None)
    assert (post.hidden_summary, post.images) == ("He did it.\nTruly.", (StoryImage(A),))
    assert A in post.content_html
    assert item(text(WARNED.replace("Inhaltswarnung", "Update"))).content_warning is None
    assert item(text(WARNED.replace("Inhaltswarnung", "CW"))).content_warning == "the end"


def test_a_sensitive_image_is_only_in_the_article():
    post = item(POST + text("Hi") + media(A, "<media:rating>adult</media:rating>"))
    assert (post.summary, post.image, post.images) == ("Hi", None, ())
    assert A in post.content_html


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<p>Why?</p> &#32; submitted by &#32; <a href="/u/a"> /u/a </a> <br/> <span>'
            '<a href="https://a.test/?a&amp;b">[link]</a></span> <span><a href="https://c.test/">[comments]</a>',
            ("Why?", "https://a.test/?a&b", "https://c.test/", None),
        ),
        (
            '<p>Article URL: <a href="https://a.test/">a</a></p><p>Comments URL: <a href="https://c.test/">c</a>'
            "</p>\n<p>Points: 9</p>\n<p># Comments: 0</p>",
            ("", "https://a.test/", "https://c.test/", 0),
        ),
        ('<p><a href="https://c.test/">Comments</a></p>', ("", None, "https://c.test/", None)),
        ('Read the <a href="https://c.test/">Comments</a>', ("Read the Comments", None, None, None)),
    ],
)
def test_an_aggregators_links_are_not_its_text(html, expected):
    story = item("<title>T</title>" + text(html))
    assert (story.summary, story.external_link, story.comments_link, story.comment_count) == expected
    assert re.sub("<[^>]*>", "", story.content_html).strip() == story.summary
    assert story.content_html.count("<span>") == story.content_html.count("</span>")


def test_links():
    related = '<link rel="related" href="https://a.test/"/>'
    assert entry(f'<link href="/1"/>{related}').external_link == "https://a.test/"
    assert entry(f'<link href="/1"/>{related}{related.replace("a.", "b.")}').external_link is None
    assert read(json_feed({"external_url": A})).entries[0].external_link is None
    assert item("<link>example.org/1</link>").link == "https://example.org/1"
    original = '<origLink xmlns="http://rssnamespace.org/feedburner/ext/1.0">https://a.test/</origLink>'
    assert item(POST + original).link == "https://a.test/"


@pytest.mark.parametrize(
    "inner",
    ["<slash:comments>7</slash:comments>", "<thr:total>7</thr:total>", '<link rel="replies" thr:count="7"/>'],
)
def test_a_comment_count(inner):
    assert entry(f"<title>T</title>{inner}").comment_count == 7


@pytest.mark.parametrize("name", ["dc:content", "turbo:content", "yandex:full-text"])
def test_a_whole_text_in_another_element(name):
    story = item(f"{text('Short')}<{name}><![CDATA[<p>Whole</p>]]></{name}>")
    assert (story.summary, story.content_html) == ("Short", "<p>Whole</p>")


def test_a_date_is_read_in_the_feeds_language():
    feed = rss("<language>hr</language><item><title>T</title><pubDate>15 lip 2024</pubDate></item>")
    assert read(feed).entries[0].published.month == 6


@pytest.mark.parametrize(
    "document",
    [
        rss("<item><headline>A</headline></item><item/>"),
        rss('<x:item xmlns:x="urn:x"><x:title>A</x:title></x:item>'),
        atom("<entry><author><name>Ann</name></author></entry>"),
        json_feed({"headline": "A"}),
        json_feed("A"),
    ],
)
def test_a_feed_whose_entries_cannot_be_read_is_an_error(document):
    assert "none of them can be read" in str(refusal(read, document))


def test_an_unreadable_entry_beside_known_ones_is_no_error():
    good = "<item><title>A</title></item>"
    known = parse_feed(rss(good).encode(), A, None).sources
    assert parse_feed(rss(f"<item/>{good}").encode(), A, None, known=known).entries == ()


async def test_it_all_reaches_the_story_and_follows_edits(library, publisher):
    def serve(count):
        related = f'<atom:link rel="related" href="{B}"/><slash:comments>{count}</slash:comments>'
        inner = "<guid>1</guid>" + POST + text(WARNED) + media(A, size='width="90"') + related
        return publisher.serve("/feed", rss(f"<item>{inner}</item>").encode())

    feed = await check(library, await subscribe(library, serve(1)))
    serve(2)
    await check(library, feed)
    (story,) = await stories(library)
    assert (story.images, story.external_link, story.comment_count) == ((StoryImage(A, "", 90),), B, 2)
    assert replace(story, summary=story.hidden_summary).summary_line == "He did it. Truly."
    assert (story.content_warning, story.hidden_summary) == ("the end", "He did it.\nTruly.")
