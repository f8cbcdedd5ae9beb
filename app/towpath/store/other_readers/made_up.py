"""Removing what QuiteRSS and RSS Guard make up for an entry, so that the feed's entry can recognise it."""

from dataclasses import replace
from urllib.parse import urlsplit

from towpath.formats.text import strip_markup
from towpath.model.imports import ImportedStory


def without_made_up_parts(story: ImportedStory, *, date_is_arrival: bool) -> ImportedStory:
    """They fill in the time of the fetch for a date, the bare host for a link, and the text for a title."""
    if date_is_arrival:
        story = replace(story, published=None, arrived=story.published)
    if story.html.strip() in (story.link, "<description/>"):
        story = replace(story, html="")
    addresses = (urlsplit(url) for url in (story.feed_url, story.site_url) if url)
    if story.link not in [f"{each.scheme}://{each.hostname}" for each in addresses]:
        return story
    # Publishers repeat a title as the text too, so it is removed only where nothing else names the story.
    text = strip_markup(story.html) or ""
    is_untitled = not story.guid and story.title in (text, f"{text[:50]}...")
    return replace(story, link=None, title=None if is_untitled else story.title)
