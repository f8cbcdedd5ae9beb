from datetime import UTC, datetime, timedelta

import feedparser
import pytest

from tests.formats.samples import atom, entry, item, read, rss, titles
from towpath.model.documents import Document, Entry, PollingHints, Tombstone
from towpath.model.enclosures import Enclosure
from towpath.model.stories import StoryImage

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)


def test_every_field_of_an_item():
    assert item("""
        <guid isPermaLink="false"> 17 </guid><title>Lock 9</title><link>https://example.org/9</link>
        <author>ann@example.org (Ann Reed)</author><pubDate>Fri, 01 Mar 2024 13:00:00 CET</pubDate>
        <atom:updated>2024-03-02T12:00:00Z</atom:updated><description>Short.</description>
        <content:encoded><![CDATA[<p>Long <img src="gate.jpg"></p>]]></content:encoded>
        <category>Locks</category><category>Locks</category><dc:subject>Repairs</dc:subject>
        <comments>/9#talk</comments><enclosure url="/9.mp3" type="audio/mpeg" length="1200"/>
        <itunes:duration>1:02:03</itunes:duration><georss:featureName>Foxton</georss:featureName>
    """) == Entry(
        raw_id="17",
        title="Lock 9",
        link="https://example.org/9",
        author="Ann Reed",
        published=NOON,
        updated=NOON + timedelta(days=1),
        summary="Short.",
        content_html='<p>Long <img src="https://example.org/gate.jpg"></p>',
        categories=("Locks", "Repairs"),
        enclosures=(Enclosure("https://example.org/9.mp3", "audio/mpeg", 1200, 3723),),
        comments_link="https://example.org/9#talk",
        image="https://example.org/gate.jpg",
        images=(StoryImage("https://example.org/gate.jpg"),),
        place_name="Foxton",
    )


def test_every_field_of_an_atom_entry():
    assert entry("""
        <id>posts/9</id>
        <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">A <b>&lt;b></b></div></title>
        <link rel="alternate" type="application/pdf" href="/9.pdf"/><link href="/9"/>
        <link rel="replies" type="application/atom+xml" href="/9.atom"/>
        <link rel="replies" type="text/html" href="/9/talk"/><link rel="enclosure" href="/9.ogg" length="5"/>
        <author><name>Ann</name><email>a@example.org</email></author><author><name>Bo</name></author>
        <updated>2024-03-01T12:00:00Z</updated><category term="l" label="Locks"/>
        <source><id>other</id><title>Elsewhere</title><link href="https://other.example/"/></source>
        <content type="xhtml"><x:div xmlns:x="http://www.w3.org/1999/xhtml"
        >a<x:br/>b &lt;/i></x:div></content>
    """) == Entry(
        raw_id="posts/9",
        title="A <b>",
        link="https://example.org/9",
        author="Ann, Bo",
        updated=NOON,
        summary="a b </i>",
        content_html="<div>a<br>b &lt;/i&gt;</div>",
        categories=("Locks",),
        enclosures=(Enclosure("https://example.org/9.ogg", None, 5),),
        comments_link="https://example.org/9/talk",
    )


def test_rss_1_and_atom_0_3():
    (first,) = read("""
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
          xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>T</title></channel>
        <item r:about="https://example.org/1"><title>One</title><d:date>2024-03-01T12:00Z</d:date>
        <d:creator>Ann</d:creator></item></r:RDF>""").entries
    assert (first.raw_id, first.link) == ("https://example.org/1",) * 2
    assert (first.published, first.author) == (NOON, "Ann")
    (second,) = read("""
        <feed version="0.3" xmlns="http://purl.org/atom/ns#"><author><name>Bo</name></author><entry>
        <issued>2024-03-01T12:00:00Z</issued><content type="text/html" mode="base64">PGI+SGk8L2I+</content>
        </entry></feed>""").entries
    assert (second.published, second.author, second.content_html) == (NOON, "Bo", "<b>Hi</b>")


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Vec&lt;u8&gt;", "Vec<u8>"),
        ("the &lt;details&gt; element", "the <details> element"),
        ("Is &lt;b&gt; dead? &lt;em&gt;No&lt;/em&gt;", "Is <b> dead? No"),
        ("a &lt; b &gt; c", "a < b > c"),
        ("One&lt;br/&gt;two", "One two"),
        ("<![CDATA[Hi <script>alert(1)</script>there]]>", "Hi there"),
        ("Salt &amp;amp; pepper&amp;hellip;", "Salt & pepper…"),
        ("?a=1&amp;copy=2", "?a=1&copy=2"),
        ("&lt;![CDATA[Wrapped]]&gt;", "Wrapped"),
        ("Raw <em>markup</em>", "Raw markup"),
        ("Raw Vec<u8> & co", "Raw Vec<u8> & co"),
        ("bell\x07 &amp;#27;and\n  tab", "bell and tab"),
        ("  ", None),
    ],
)
def test_titles_are_plain_text(written, title):
    assert item(f"<guid>1</guid><title>{written}</title>").title == title


def test_an_atom_text_title_is_taken_literally():
    assert entry("<title>Write &amp;amp; in &lt;b>x&lt;/b></title>").title == "Write &amp; in <b>x</b>"


def test_extensions_do_not_overwrite_the_entry():
    found = item("""
        <media:title>File</media:title><itunes:summary>Sales talk</itunes:summary>
        <itunes:author>Co</itunes:author>
        <title>Post</title><description>Notes</description><dc:creator>Ann</dc:creator>
        <item><title>Stray</title></item>""")
    assert (found.title, found.content_html, found.author) == ("Post", "<p>Notes</p>", "Ann")


@pytest.mark.parametrize(
    ("inner", "link"),
    [
        ("<guid>https://example.org/1</guid>", "https://example.org/1"),
        ('<guid isPermaLink="false">https://example.org/1</guid>', None),
        ('<guid isPermaLink="true">/1</guid>', "https://example.org/1"),
        ("<guid>1234</guid>", None),
        ("<guid>1</guid><link>javascript:alert(1)</link>", None),
        ("<guid>1</guid><link>file:///etc/passwd</link>", None),
        ("<guid>1</guid><link>http://[broken</link>", None),
        ("<link>\n https://example.org/?a=1&amp;b=2\n</link>", "https://example.org/?a=1&b=2"),
    ],
)
def test_links(inner, link):
    assert item(inner).link == link


def test_ids_are_never_resolved():
    document = read(atom('<entry xml:base="https://other.example/a/"><id>../1</id><link href="1"/></entry>'))
    assert (document.entries[0].raw_id, document.entries[0].link) == ("../1", "https://other.example/a/1")


@pytest.mark.parametrize(
    ("link", "image"),
    [
        ("https://site.example/2024/post/", "https://site.example/2024/post/a.jpg"),
        ("/2024/post/", "https://site.example/2024/post/a.jpg"),
        ("https://linked.example/story/", "https://site.example/a.jpg"),
    ],
)
def test_a_hosted_feed_means_its_sites_addresses(link, image):
    inner = f'<item><link>{link}</link><description>&lt;img src="a.jpg"></description></item>'
    assert read(rss(f"<link>https://site.example/</link>{inner}")).entries[0].image == image


@pytest.mark.parametrize(
    ("inner", "image"),
    [
        ('<media:thumbnail url="/s" width="120"/><media:content url="/l" medium="image" width="900"/>', "/l"),
        (
            '<media:group><media:content><media:thumbnail url="/t"/></media:content></media:group>',
            "/t",
        ),
        ('<media:content url="https://0.gravatar.com/avatar/1" medium="image"/>', "/body.jpg"),
        ('<itunes:image href="/art"/>', "/art"),
        ('<enclosure url="/e" type="image/png"/>', "/e"),
        ('<media:thumbnail url="data:image/png;base64,AA"/>', "/body.jpg"),
    ],
)
def test_lead_picture(inner, image):
    body = '<description>&lt;img src="/i.png" width="16">&lt;img src="/body.jpg"></description>'
    assert item(inner + body).image == f"https://example.org{image}"


def test_encodings_of_a_recording_are_one_enclosure():
    assert item("""
        <enclosure url="/b.mp4" length="99999999999999999999"/><enclosure url="ftp://example.org/c.mp4"/>
        <media:group><media:content url="/a.mp4" type="video/mp4"/>
        <media:content url="/b.mp4" type="video/mp4" fileSize="7" duration="61.5"/></media:group>
        <media:content url="/player" type="application/x-shockwave-flash"/>
    """).enclosures == (Enclosure("https://example.org/b.mp4", "video/mp4", 7, 61),)


def test_empty_content_falls_back_to_the_next_text():
    found = item("<content:encoded>&lt;p> &lt;/p></content:encoded><description>Words</description>")
    assert found.content_html == "<p>Words</p>"
    assert entry('<content type="image/png">AAAA</content><summary>Words</summary>').summary == "Words"


def test_the_channel():
    assert read(
        rss("""
        <atom:link rel="self" href="https://example.org/self"/>
        <atom:link rel="hub" href="https://hub.example/"/>
        <atom:link rel="HUB" href="/hub"/><atom:link rel="next" href="?page=2"/>
        <atom:link rel="prev-archive" href="2023"/><title>Cut &amp;amp; thrust</title>
        <image><title>Logo</title><link>https://ad.example/</link><url>/l.png</url><width>32</width><height>32</height></image>
        <link>https://example.org/</link><ttl>90</ttl>
        <sy:updatePeriod> hourly </sy:updatePeriod><sy:updateFrequency>2</sy:updateFrequency>
        <skipHours><hour>24</hour><hour>03</hour><hour>99</hour></skipHours>
        <skipDays><day>Saturday</day><day>sunday</day></skipDays>
        <cloud domain="rpc.example" port="5337" path="/?rsscloud=notify" protocol="http-post"/>""")
    ) == Document(
        title="Cut & thrust",
        site_url="https://example.org/",
        icon_url="https://example.org/l.png",
        hints=PollingHints(
            timedelta(minutes=90), timedelta(minutes=30), frozenset({0, 3}), frozenset({5, 6})
        ),
        next_url="https://example.org/blog/feed?page=2",
        older_url="https://example.org/blog/2023",
        self_url="https://example.org/self",
        hubs=("https://hub.example/", "https://example.org/hub"),
        cloud_url="http://rpc.example:5337/?rsscloud=notify",
    )


@pytest.mark.parametrize(
    ("inner", "hints"),
    [
        ("<ttl>-5</ttl><sy:updatePeriod>never</sy:updatePeriod>", PollingHints()),
        (f"<ttl>{'9' * 18}</ttl>", PollingHints(ttl=timedelta(days=365))),
        (f"<ttl>{'9' * 5000}</ttl><sy:updateFrequency>{'9' * 18}</sy:updateFrequency>", PollingHints()),
        (
            "<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>0</sy:updateFrequency>",
            PollingHints(None, timedelta(1)),
        ),
        (
            f"<skipHours>{''.join(f'<hour>{hour}</hour>' for hour in range(1, 25))}</skipHours>",
            PollingHints(),
        ),
        ("<skipDays><day>Mon Tue Wed Thu Fri Sat Sun</day></skipDays>", PollingHints()),
    ],
    ids=["nonsense", "huge", "endless", "zero", "every hour", "every day"],
)
def test_absurd_hints(inner, hints):
    assert read(rss(inner)).hints == hints


@pytest.mark.parametrize(
    ("inner", "url"),
    [
        ('<cloud domain="c.example" port="80" path="/RPC2" protocol="xml-rpc"/>', None),
        ('<cloud domain="c.example" port="443" path="n" protocol="http-post"/>', "https://c.example/n"),
        (
            '<cloud domain="c.example" protocol="http-post"/><source:cloud>https://s.example/</source:cloud>',
            "https://s.example/",
        ),
    ],
)
def test_cloud(inner, url):
    assert read(rss(inner)).cloud_url == url


def test_a_banner_is_no_icon():
    assert (
        read(rss("<image><url>/icon.png</url><width>144</width><height>40</height></image>")).icon_url is None
    )
    assert read(rss("<image><url>/logo.png</url></image>")).icon_url is None
    assert read(atom("<logo>/wide.png</logo><icon>/i.png</icon>")).icon_url == "https://example.org/i.png"


def test_tombstones_alone():
    assert read(
        atom("""
        <at:deleted-entry ref="a" when="2024-03-01T13:00:00+01:00"><link href="https://example.org/a"/>
        </at:deleted-entry><at:deleted-entry ref="b"/><at:deleted-entry/>""")
    ) == Document(tombstones=(Tombstone("a", NOON), Tombstone("b", None)))


def test_order_and_repeats_are_kept():
    names = [str(number % 150) for number in range(450)]
    assert titles(rss("".join(f"<item><title>{name}</title></item>" for name in names) + "<item/>")) == names


def test_an_entry_that_feedparser_fails_on_costs_no_other(monkeypatch):
    parse = feedparser.parse

    def fragile(stream, **options):
        if b"poison" in stream.getvalue():
            raise KeyError
        return parse(stream, **options)

    monkeypatch.setattr(feedparser, "parse", fragile)
    items = (
        f"<item><guid>{n}</guid><title>{title}</title></item>" for n, title in enumerate(("a", "poison", "c"))
    )
    assert titles(rss("".join(items))) == ["a", None, "c"]


def test_an_attribute_on_a_comments_link_does_no_harm():
    parsed = item('<comments type="html">http://a.test/?by=a@b</comments>')
    assert parsed.comments_link == "http://a.test/?by=a@b"
