"""Makes an entry of a story that another program kept, cleaned like those of any feed."""

from datetime import UTC, datetime

from towpath.formats.dates import plausible
from towpath.formats.errors import too_large
from towpath.formats.feeds.bodies import with_body
from towpath.formats.feeds.entries import MOST_OF_A_KIND, base_for_body, base_for_links, distinct, raw_id
from towpath.formats.html.sanitise import Prose
from towpath.formats.text import one_line, whole_number
from towpath.formats.urls import absolute, link_url
from towpath.model import limits
from towpath.model.documents import Entry
from towpath.model.enclosures import Enclosure
from towpath.model.imports import ImportedStory


def read_imported_story(story: ImportedStory) -> Entry:
    """Raises TowpathError if its text is past the limits."""
    if len(story.html) > limits.DOCUMENT_BYTES:
        raise too_large()
    base = base_for_links(story.feed_url or "", absolute("", story.site_url))
    link = link_url(base, story.link)
    base = base or link or ""
    entry = Entry(
        raw_id=raw_id(story.guid),
        title=one_line(story.title),
        link=link,
        author=one_line(story.author),
        published=_in_utc(story.published),
        updated=_in_utc(story.updated),
        categories=distinct(map(one_line, story.categories)),
        enclosures=tuple(
            Enclosure(
                url,
                one_line((each.media_type or "").lower()),
                whole_number(str(each.size)),
                whole_number(str(each.seconds)),
            )
            for each in story.enclosures[:MOST_OF_A_KIND]
            if (url := link_url(base, each.url))
        ),
        comments_link=link_url(base, story.comments_link),
        image=absolute(base, story.image),
    )
    summary = Prose(story.summary, False, base) if story.summary else None
    return with_body(entry, [Prose(story.html, True, base_for_body(link, base))], summary)


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC) if moment and plausible(moment) else None
