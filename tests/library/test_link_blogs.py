"""Stories that share a link are one story only if neither has more to say."""

from itertools import permutations

import pytest

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import check, follow, stories, titles
from tests.support.stores import look
from towpath.model.stories import View

LINK = "https://paper.invalid/2026/bridge-turns-again"
TITLE = "The swing bridge turns again"
LEAD = "The swing bridge turned on Monday for the first time in nine years, to cheers from both banks."
REST = "Engineers replaced the main bearing and forty tonnes of rusted steel during the winter."
OPINION = (
    "I have crossed it daily since school, and what nobody mentions is that the council "
    "twice voted to scrap it. Thank the volunteers, who kept greasing a machine that never moved."
)
ARTICLE = f"<p>{LEAD}</p><p>{REST}</p>"
ESSAYS = {
    "its own words": f"<p>{OPINION}</p>",
    "a quotation first": f"<blockquote><p>{LEAD}</p><p>{REST}</p></blockquote><p>{OPINION}</p>",
    "quotation marks": f"<p>Ann writes: “{LEAD} {REST}” {OPINION}</p>",
}
COMMENTS = {
    "an unmarked quotation first": f"<p><i>{LEAD}</i></p><p>{OPINION}</p>",
    "single quotation marks": f"<p>‘{LEAD}’</p><p>{OPINION}</p>",
    "guillemets": f"<p>«{LEAD}»</p><p>{OPINION}</p>",
    "one word": f"<blockquote>{LEAD}</blockquote><p>Nonsense.</p>",
    "one line": "I voted against this and was wrong.",
    "like a teaser's end": "Read more carefully than I did: the council paid nothing.",
}
DUPLICATES = {
    "no text": "",
    "an aggregator": '<a href="https://links.invalid/1">Comments</a>',
    "an aggregator's figures": f"Article URL: {LINK} Points: 187 # Comments: 42",
    "a teaser": f"{LEAD[:60]} […] The post {TITLE} appeared first on Paper.",
    "a corrected word": ARTICLE.replace("nine", "ten"),
    "only a quotation": f"<blockquote>{LEAD}</blockquote>",
}


def feed(name, text, title=TITLE, site=None):
    head = f"<link>https://{site}.invalid/</link>" if site else ""
    return rss(item(title, START, text=text, link=LINK), title=name, head=head)


async def cards(library, **view):
    return {
        frozenset([story.feed_title, *(copy.feed_title for copy in story.duplicates)])
        for story in await stories(library, View(**view))
    }


@pytest.mark.parametrize("article", [ARTICLE, LEAD], ids=["whole", "teaser"])
@pytest.mark.parametrize("essay", ESSAYS.values(), ids=ESSAYS)
async def test_an_essay_stays_apart_from_the_article(library, publisher, article, essay):
    await follow(library, publisher.serve("/paper", feed("Paper", article)))
    await library.stories.mark_all_seen(View())
    await follow(library, publisher.serve("/blog", feed("Blog", essay)))
    assert await cards(library, only_unseen=True) == {frozenset(["Blog"])}


@pytest.mark.parametrize(("article", "site"), [(LEAD, "blog"), (ARTICLE, None), ("", None)])
@pytest.mark.parametrize("comment", COMMENTS.values(), ids=COMMENTS)
async def test_any_words_of_another_site_stay_apart(library, publisher, comment, article, site):
    await follow(library, publisher.serve("/paper", feed("Paper", article, site="paper")))
    await follow(library, publisher.serve("/blog", feed("Blog", comment, site=site)))
    assert await cards(library) == {frozenset(["Paper"]), frozenset(["Blog"])}


async def test_an_essay_that_an_edit_adds_gets_its_own_card(library, publisher):
    await follow(library, publisher.serve("/paper", feed("Paper", ARTICLE, site="paper")))
    blog = await follow(library, publisher.serve("/blog", feed("Blog", "", site="blog")))
    assert await cards(library) == {frozenset(["Paper", "Blog"])}
    publisher.serve("/blog", feed("Blog", OPINION, site="blog"))
    await check(library, blog)
    assert await cards(library) == {frozenset(["Paper"]), frozenset(["Blog"])}


@pytest.mark.parametrize("text", DUPLICATES.values(), ids=DUPLICATES)
async def test_a_story_with_nothing_of_its_own_is_a_duplicate(library, publisher, text):
    await follow(library, publisher.serve("/paper", feed("Paper", ARTICLE, site="paper")))
    await follow(library, publisher.serve("/links", feed("Links", text, site="links")))
    assert await cards(library) == {frozenset(["Paper", "Links"])}


@pytest.mark.parametrize("article", [ARTICLE, ""], ids=["whole", "title only"])
@pytest.mark.parametrize("order", list(permutations(["Paper", "Links", "Blog"])), ids=" ".join)
async def test_a_bare_link_does_not_hide_an_essay(library, publisher, order, article):
    texts = {"Paper": article, "Links": "Comments", "Blog": OPINION}
    for name in order:
        await follow(library, publisher.serve(f"/{name}", feed(name, texts[name], site=name.lower())))
    assert await cards(library) == {frozenset(["Paper", "Links"]), frozenset(["Blog"])}


async def test_a_favourites_duplicate_reaches_favourites_though_the_first_was_seen(library, publisher):
    await follow(library, publisher.serve("/paper", feed("Paper", ARTICLE)))
    favourite = await follow(library, publisher.serve("/planet", rss(title="Planet")))
    await library.subscriptions.configure([favourite.id], favourite=True)
    await library.stories.mark_all_seen(View())
    publisher.serve("/planet", feed("Planet", ARTICLE))
    await check(library, favourite)
    assert await cards(library, favourites=True) == {frozenset(["Paper", "Planet"])}
    assert await titles(library, View()) == [TITLE]


async def test_what_an_earlier_version_merged_is_separated_without_news(library, publisher):
    texts = {"Blog": OPINION, "Links": "Comments", "Paper": ARTICLE, "Planet": ARTICLE}
    for name, text in texts.items():
        await follow(library, publisher.serve(f"/{name}", feed(name, text, site=name.lower())))
    look(library.profile.database, "UPDATE stories SET twin_of = 1, seen = 1")
    look(library.profile.database, "UPDATE derived SET version = 1 WHERE name = 'twin_groups'")
    last = await library.stories.last_stored()
    await library.tidy()
    assert await cards(library) == {frozenset(["Blog"]), frozenset(["Links", "Paper", "Planet"])}
    assert await library.stories.news_since(last) == ([], last)
    assert await library.stories.unseen_counts() == {}
