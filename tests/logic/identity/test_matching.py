from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.clock import START
from towpath.logic.identity import matching
from towpath.logic.identity.evidence import StoredStory
from towpath.logic.identity.fingerprints import Fingerprint, fingerprint
from towpath.logic.identity.matching import distinct, match
from towpath.model.documents import Entry
from towpath.model.enclosures import Enclosure
from towpath.model.stories import MILLISECOND

# Few values, so that parts collide often.
parts = st.none() | st.integers(1, 3)
documents = st.lists(st.tuples(*[parts] * 5).map(lambda five: Fingerprint(*five)), max_size=8).map(
    lambda prints: [prints[index] for index in distinct(prints)]
)
LATER = START + timedelta(days=30)


def post(n, **changed):
    whole = Entry(
        f"id{n}",
        f"Title {n}",
        f"http://a.test/{n}",
        published=START + timedelta(hours=n),
        content_html=f"Body {n}",
    )
    return replace(whole, **changed)


def matches(before, after, stored=None, pruned=False, age=timedelta(weeks=1)):
    def read_story(index):
        return StoredStory(before[index].title, before[index].content_html, age // MILLISECOND)

    return match(
        [fingerprint(entry) for entry in after],
        {index: (stored or fingerprint)(entry) for index, entry in enumerate(before)},
        after.__getitem__,
        lambda index: None if pruned else read_story(index),
    )


@given(documents, st.randoms())
def test_the_same_document_in_any_order_brings_nothing_new(prints, random):
    known = dict(enumerate(prints))
    order = random.sample(sorted(known), len(known))
    assert match([known[story_id] for story_id in order], known) == order


@given(documents, documents)
def test_no_story_is_claimed_twice(before, after):
    claimed = [story_id for story_id in match(after, dict(enumerate(before))) if story_id is not None]
    assert len(claimed) == len(set(claimed))


@given(st.lists(documents, max_size=5))
def test_whatever_came_before_a_repeated_fetch_adds_nothing(history):
    known = {}
    for prints in history:
        for mark, story_id in zip(prints, match(prints, known), strict=True):
            known[len(known) if story_id is None else story_id] = mark
        assert None not in match(prints, known)


@given(documents)
def test_dropping_repeats_twice_drops_no_more(prints):
    assert distinct(prints) == list(range(len(prints)))


STYLES = {
    "ordinary": {},
    "no ids": {"raw_id": None},
    "one id": {"raw_id": "same"},
    "no ids, one link": {"raw_id": None, "link": "http://a.test/"},
    "one id, one link": {"raw_id": "same", "link": "http://a.test/"},
    "one link and title": {"link": "http://a.test/", "title": "Weather"},
    "no ids, one link and title": {"raw_id": None, "link": "http://a.test/", "title": "Weather"},
    "text alone": {"raw_id": None, "link": None, "title": None, "published": None},
    "one text": {"content_html": "See the site."},
    "one title and text": {"title": "All clear", "content_html": "All clear."},
}


@pytest.mark.parametrize("style", STYLES)
@given(window=st.integers(2, 5), step=st.integers(1, 5))
def test_a_sliding_feed_gives_each_post_once(style, window, step):
    known, expected = {}, set()
    for start in range(0, 4 * step, step):
        numbers = range(start, start + window)
        prints = [fingerprint(post(n, **STYLES[style])) for n in numbers]
        assert match(prints, known) == [n if n in expected else None for n in numbers]
        known |= dict(zip(numbers, prints, strict=True))
        expected |= set(numbers)


@pytest.mark.parametrize(
    "edit",
    [
        {"title": "Better", "content_html": "Body 1, longer", "published": LATER},
        {"title": "Better", "link": "http://a.test/better", "content_html": "Longer"},
        {"raw_id": "rewritten"},
        {"raw_id": None},
        {"raw_id": "rewritten", "content_html": "Longer"},
        {"raw_id": "rewritten", "link": "http://b.test/moved"},
        {"raw_id": "rewritten", "title": "Better"},
    ],
)
def test_an_edited_or_renamed_post_is_known(edit):
    assert matches([post(1), post(2)], [post(1, **edit), post(2)]) == [0, 1]


@pytest.mark.parametrize(
    "edit", [{"title": "Better"}, {"content_html": "Longer", "published": START + timedelta(days=1)}]
)
def test_an_edit_is_known_without_ids(edit):
    before = [post(1, raw_id=None), post(2, raw_id=None)]
    assert matches(before, [replace(before[0], **edit), before[1]]) == [0, 1]


def test_ids_and_dates_made_afresh_for_each_request():
    again = [post(n, raw_id=f"fresh{n}", published=LATER) for n in (1, 2)]
    assert matches([post(1), post(2)], again) == [0, 1]


def test_an_id_reused_for_something_else_is_a_new_story():
    assert matches([post(1)], [post(2, raw_id="id1")]) == [None]


def test_a_repost_under_a_new_id_is_new_while_the_first_is_still_listed():
    assert matches([post(1)], [post(1, raw_id="again"), post(1)]) == [None, 0]


@pytest.mark.parametrize(
    "style", [{"raw_id": None, "title": "Notice", "link": "http://a.test/"}, {"raw_id": "x", "link": None}]
)
def test_a_feed_of_one_entry_brings_a_new_story_days_later(style):
    assert matches([post(1, **style)], [post(2, published=LATER, **style)]) == [None]


TEXT = "The swing bridge at the basin will stay shut while engineers replace both of its worn bearings."
REVISED = TEXT.replace("worn", "cracked")
OTHER = "Volunteers cleared reeds from the upper pound on Sunday and found a bicycle among them."
THIRD = "Mooring fees rise in spring, and the harbour office has promised new showers in return."
HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(days=7)
WEEKLY, LIVE = "http://a.test/weekly", "http://a.test/live/storm-hits-the-coast"
SERIES, FIRST = "http://a.test/word-of-the-day", "http://a.test/?p=1"
BRIDGE = Entry("id", "Bridge shut", "http://a.test/bridge", published=START, content_html=TEXT)
REEDS = Entry("id2", "Reeds cleared", "http://a.test/reeds", published=START - DAY, content_html=OTHER)
FEES = Entry("id3", "Fees rise", "http://a.test/fees", published=START + DAY, content_html=THIRD)


def bridge(later=None, *, text=TEXT, at=None, **changed):
    """`at` is both its id and its link."""
    named = {"raw_id": at, "link": at} if at else {}
    dated = {"published": START + later} if later else {}
    return replace(BRIDGE, content_html=text, **named | dated | changed)


def episode(url):
    return (Enclosure(url, "audio/mpeg"),)


def rows(*entries, **changed):
    return [replace(entry, raw_id=str(row), **changed) for row, entry in enumerate(entries)]


def moved(entry, **changed):
    return replace(entry, raw_id=f"new-{entry.raw_id}", link=f"http://b.test/{entry.raw_id}", **changed)


def from_format_1(entry):
    return Fingerprint(*fingerprint(entry).parts)


SAME = {
    "a better parser reads the same markup": (
        Entry(link="http://proxy.test/1", content_html="Old", source=77),
        Entry(link="http://a.test/1", content_html="New", source=77),
    ),
    "nothing but a date": (Entry(published=START), Entry(published=START)),
    "a live blog grows": (bridge(at=WEEKLY), bridge(WEEK, at=WEEKLY, title="Latest", text=OTHER + TEXT)),
    "a live blog shows its latest post": (bridge(at=LIVE), bridge(2 * DAY, at=LIVE, text=OTHER)),
    "a live blog changes all": (bridge(at=LIVE), bridge(3 * HOUR, at=LIVE, title="Latest", text=OTHER)),
    "a re-dated revision": (bridge(at=WEEKLY), bridge(9 * WEEK, at=WEEKLY, text=REVISED)),
    "a re-dated revision at a new link": (BRIDGE, bridge(WEEK, link="http://a.test/2", text=REVISED)),
    "a page says that it was updated": (
        bridge(link=LIVE, published=None, updated=START),
        bridge(link=LIVE, published=None, updated=LATER, text=OTHER),
    ),
    "an update without ids": (bridge(raw_id=None), bridge(DAY, raw_id=None, text=OTHER)),
    "a live blog with its own id changes all by the next day": (
        bridge(link=LIVE),
        bridge(DAY, link=LIVE, title="Latest", text=OTHER),
    ),
    "a fresh id and date": (BRIDGE, bridge(HOUR, raw_id="fresh")),
    "a new headline, slug and date": (
        bridge(at=LIVE),
        bridge(HOUR, at=f"{LIVE}-2", title="Bridge shut again"),
    ),
    "a new headline and slug without text": (
        bridge(at=LIVE, text=""),
        bridge(at=f"{LIVE}-again", title="Bridge shut again", text=""),
    ),
    "an untitled post in a new CMS and time zone": (bridge(title=None), moved(bridge(HOUR, title=None))),
    "a short session id": tuple(bridge(at=f"{LIVE}?sid=a8f3k{n}zz91x", published=None) for n in (1, 2)),
    "an undated episode with a token in its path": tuple(
        Entry(title="Ep 1", content_html=TEXT, enclosures=episode(f"http://a.test/t{n}/1.mp3"))
        for n in (1, 2)
    ),
    "a retraction": (BRIDGE, bridge(WEEK, title="[removed]", text="[removed]")),
    "an emptied entry": (BRIDGE, bridge(WEEK, title=None, text="")),
    "a new headline and slug": (
        bridge(at=LIVE),
        bridge(at=f"{LIVE}-again", title="Shut", text=f"{TEXT} More."),
    ),
    "a new headline without ids": (bridge(raw_id=None), bridge(raw_id=None, title="Shut", text=OTHER)),
    "a podcast changes its host": (
        bridge(enclosures=episode("http://a.test/1.mp3")),
        moved(bridge(enclosures=episode("http://b.test/play.mp3"), text=f"{TEXT} Hosted by B.")),
    ),
    **{
        f"an undated headline whose link has {part}": tuple(
            Entry(url, "Title", url) for url in (f"http://a.test/1{part}{n * 20}" for n in "ab")
        )
        for part in ("?utm_term=", "?p=1&PHPSESSID=", ";jsessionid=", "?sid=", "?token=", "#xtor=")
    },
    "a file with nothing but a signature": tuple(
        Entry(enclosures=episode(f"http://a.test/1.mp3?Expires=17000000{n}&Signature=x{n}")) for n in (1, 2)
    ),
}
NEW = {
    "one link as the id of a weekly post": (bridge(at=WEEKLY), bridge(WEEK, at=WEEKLY, text=OTHER)),
    "the same with a new title": (bridge(at=LIVE), bridge(WEEK, at=LIVE, title="Reeds", text=OTHER)),
    "the same every day": (bridge(at=WEEKLY), bridge(DAY, at=WEEKLY, text=OTHER)),
    "the same without dates": (
        bridge(at=WEEKLY, published=None),
        bridge(at=WEEKLY, published=None, title="Reeds", text=OTHER),
    ),
    "the same from a template": (
        bridge(at=WEEKLY, text="Here is the news for week 1"),
        bridge(WEEK, at=WEEKLY, text="Here is the news for week 2"),
    ),
    "the same with only another episode": (
        bridge(at=WEEKLY, enclosures=episode("http://a.test/1.mp3")),
        bridge(WEEK, at=WEEKLY, enclosures=episode("http://a.test/2.mp3")),
    ),
    "the same with only another picture": (
        bridge(at=WEEKLY, text='<img src="http://a.test/1.png">Today'),
        bridge(DAY, at=WEEKLY, text='<img src="http://a.test/2.png">Today'),
    ),
    "one id and title with a new link, date and text": (BRIDGE, bridge(HOUR, link=LIVE, text=OTHER)),
    "a row number on the same day": (
        bridge(12 * HOUR),
        replace(REEDS, raw_id="id", published=START + 12 * HOUR),
    ),
    "a reinstalled blog": (
        bridge(at="http://a.test/?p=1"),
        bridge(50 * WEEK, at="http://a.test/?p=1", title="Hello", text=OTHER),
    ),
    **{
        f"a reinstalled blog's {name}": (
            bridge(at=FIRST),
            bridge(50 * WEEK, at=FIRST, title=title, text=text),
        )
        for name, title, text in [
            ("short post", "Hello", "We are back."),
            ("photo", "Heron", '<img src="http://a.test/heron.jpg">'),
        ]
    },
    **{
        f"only an update time at {at}": (
            bridge(at=at, published=None, updated=START),
            bridge(at=at, published=None, updated=LATER, text=OTHER),
        )
        for at in (SERIES, FIRST)
    },
    "a daily post at a slug": (bridge(at=SERIES), bridge(DAY, at=SERIES, text=OTHER)),
    "a short weekly post": (bridge(at=SERIES), bridge(WEEK, at=SERIES, title="Week 2", text="Closed today.")),
    "an undated weekly post": tuple(bridge(at=SERIES, published=None, text=text) for text in (TEXT, OTHER)),
    "an undated row at one link": tuple(
        rows(each, link=WEEKLY, published=None)[0] for each in (BRIDGE, REEDS)
    ),
    "a row at one link, hours later": (
        bridge(link=WEEKLY),
        bridge(HOUR, link=WEEKLY, title="New", text=OTHER),
    ),
    "a weekly post with a long footer": (
        bridge(at=WEEKLY, text=f"Topic: bridges. {TEXT} {THIRD}"),
        bridge(WEEK, at=WEEKLY, text=f"Topic: reeds. {TEXT} {THIRD}"),
    ),
    "one id and title with a new link and no text": (bridge(text=""), bridge(HOUR, link=LIVE, text="")),
    "one id, title and day with a new link and text": (
        bridge(12 * HOUR),
        bridge(12 * HOUR, link=LIVE, text=OTHER),
    ),
    "two warnings of one moment": (BRIDGE, moved(bridge(text=OTHER))),
    "two headlines of one moment": (bridge(text=""), moved(bridge(title="Bridge open", text=""))),
    "the next bulletin with a standing blurb": (bridge(title="News 1"), moved(bridge(HOUR, title="News 2"))),
    **{
        f"ids that differ only in {name}, {later} apart": (
            bridge(at=f"{LIVE}?{name}={one}"),
            bridge(later, at=f"{LIVE}?{name}={other}", text=OTHER),
        )
        for name, one, other in [
            ("campaign", 1041, 1042),
            ("session", "keynote", "end"),
            ("token", "BTC", "ETH"),
        ]
        for later in (None, HOUR)
    },
    "a second post about one link": (BRIDGE, bridge(HOUR, raw_id="other", text=OTHER)),
    "another post of the same moment": (BRIDGE, replace(REEDS, published=START)),
    "the next all-clear": (BRIDGE, moved(bridge(DAY))),
    "a story number called sid": tuple(Entry(None, "Notice", f"http://a.test/?sid={n}") for n in (1, 2)),
}
# The entries before and after, what each of the latter is, and how the former were stored.
CASES = (
    {name: ([old], [new], [0]) for name, (old, new) in SAME.items()}
    | {name: ([old], [new], [None]) for name, (old, new) in NEW.items()}
    | {
        "row numbers": (rows(BRIDGE, REEDS), rows(FEES, BRIDGE), [None, 0]),
        "row numbers with one title and link, and no dates": (
            rows(BRIDGE, REEDS, title="Notice", link=WEEKLY, published=None),
            rows(FEES, BRIDGE, title="Notice", link=WEEKLY, published=None),
            [None, 0],
        ),
        "a new CMS in another time zone": (
            [BRIDGE, REEDS],
            [FEES, *(moved(each, published=each.published + HOUR) for each in (BRIDGE, REEDS))],
            [None, 0, 1],
        ),
        "a new CMS in another time zone, with new excerpts": (
            [BRIDGE, REEDS],
            [moved(each, published=each.published + HOUR, content_html=THIRD) for each in (BRIDGE, REEDS)],
            [0, 1],
        ),
        "row numbers with nothing but titles": (
            rows(BRIDGE, REEDS, link=None, published=None, content_html=""),
            rows(FEES, BRIDGE, link=None, published=None, content_html=""),
            [None, 0],
        ),
        "two series with standing blurbs": (
            [BRIDGE, REEDS],
            [moved(each, published=each.published + 2 * DAY) for each in (BRIDGE, REEDS)],
            [None, None],
        ),
        "two series without text": (
            [bridge(text=""), bridge(-HOUR, at=SERIES, title="Menu", text="")],
            [moved(bridge(6 * HOUR, text="")), moved(bridge(5 * HOUR, at=SERIES, title="Menu", text=""))],
            [None, None],
        ),
        "two undated comics": (
            *(
                [
                    Entry(
                        f"{name}{n}",
                        name,
                        f"http://a.test/{name}/{n}",
                        content_html=f'<img src="/{name}{n}">',
                    )
                    for name in ("Heron", "Otter")
                ]
                for n in (1, 2)
            ),
            [None, None],
        ),
        "a new issue with the same headings": (
            [BRIDGE, REEDS],
            [
                moved(bridge(WEEK, text=THIRD)),
                moved(REEDS, published=LATER, content_html="Nothing to report."),
            ],
            [None, None],
        ),
        "an older parser read all but the date differently": (
            [Entry(link="http://proxy.test/1", published=START, content_html="Old")],
            [Entry(link="http://a.test/1", published=START, content_html="New")],
            [0],
            from_format_1,
        ),
        "format 1 hashed the tracking parameter": (
            [bridge(at=f"{LIVE}?utm_source=rss")],
            [bridge(HOUR, at=f"{LIVE}?utm_source=rss", title="Latest", text=OTHER)],
            [0],
            from_format_1,
        ),
    }
)


def is_right(before, after, expected, stored=None):
    return matches(before, after, stored) == expected


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    assert is_right(*CASES[name])


@pytest.mark.parametrize(("age", "expected"), [(HOUR, 0), (WEEK, None)])
@pytest.mark.parametrize(
    "edit", [{"at": SERIES, "text": OTHER}, {"at": f"{SERIES}-again", "title": "Bridge shut again"}]
)
def test_an_undated_story_is_judged_by_when_it_arrived(edit, age, expected):
    before, after = bridge(at=SERIES, published=None), bridge(published=None, **edit)
    assert matches([before], [after], age=age) == [expected]


@pytest.mark.parametrize(("count", "age", "is_known"), [(2, HOUR, True), (3, WEEK, True), (2, WEEK, False)])
def test_undated_headlines_whose_links_have_an_unknown_token(count, age, is_known):
    before, after = (
        [Entry(None, f"Title {n}", f"http://a.test/{n}?x={token}") for n in range(count)] for token in "ab"
    )
    assert matches(before, after, age=age) == [n if is_known else None for n in range(count)]


@pytest.mark.parametrize("rule", matching.RULES, ids=lambda rule: rule.name)
def test_some_case_fails_without_the_rule(rule, monkeypatch):
    monkeypatch.setattr(matching, "RULES", [each for each in matching.RULES if each is not rule])
    assert not all(is_right(*case) for case in CASES.values())


@pytest.mark.parametrize(
    ("at", "text", "expected"), [(WEEKLY, TEXT, 0), (LIVE, REVISED, 0), (WEEKLY, OTHER, None)]
)
def test_a_pruned_story_is_judged_without_its_text(at, text, expected):
    assert matches([bridge(at=at)], [bridge(9 * WEEK, at=at, text=text)], pruned=True) == [expected]
