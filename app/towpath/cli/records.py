"""Stories and feeds as the command line prints them: as JSON records, and as lines for people."""

from dataclasses import asdict
from shlex import quote

from towpath.cli.feed_settings import settings_record
from towpath.cli.output import timestamp
from towpath.library.moves import move_in_words
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Folder, PushState
from towpath.model.health import Health, Remedy
from towpath.model.stories import FullText, Story
from towpath.model.translation import _


def story_record(story: Story, content_html: str, full_text: FullText | None) -> dict[str, object]:
    return {
        "id": story.id,
        "feed_url": story.feed_url,
        "feed_title": story.feed_title,
        "title": story.title,
        "link": story.link,
        "author": story.author,
        "published": story.published,
        "updated": story.updated,
        "arrived": story.arrived,
        "summary": story.summary,
        "content_html": content_html,
        "full_text_html": full_text.html if full_text else None,
        "categories": story.categories,
        "enclosures": [asdict(enclosure) for enclosure in story.enclosures],
        "comments_link": story.comments_link,
        "comment_count": story.comment_count,
        "external_link": story.external_link,
        "picture": story.image,
        "pictures": [image._asdict() for image in story.images],
        "content_warning": story.content_warning,
        "place_name": story.place_name,
        "seen": story.seen,
        "starred": story.starred,
        "starred_at": story.starred_at,
        "labels": story.labels,
        "note": story.note or None,
        "also_in": [duplicate.story_id for duplicate in story.duplicates],
        "muted_by": story.muted_by,
    }


def story_lines(story: Story) -> list[str]:
    when = timestamp(story.published) if story.published else _("undated")
    muted_by = story.muted_by and _("Muted by: {rule}").format(rule=story.muted_by)
    labels = story.labels and _("Labels: {names}").format(names=", ".join(story.labels))
    note = story.note and _("Note: {text}").format(text=" ".join(story.note.split()))
    opening = story.summary_line
    headline = story.title or (opening if len(opening) <= 160 else f"{opening[:159]}…")
    return [
        f"{when}  {story.feed_title}",
        *(f"  {line}" for line in (headline, story.link, muted_by, labels, note) if line),
        "",
    ]


def feed_record(health: Health, folder: Folder | None) -> dict[str, object]:
    feed = health.feed
    return {
        "url": feed.url,
        "kind": feed.kind,
        "title": feed.title,
        "folder": "/".join(folder.path) if folder else None,
        "folder_path": folder.path if folder else (),
        "site_url": feed.site_url,
        **settings_record(feed),
        "last_check": feed.checked_at,
        "last_event": health.last_event,
        "next_check": feed.next_check,
        "next_check_reason": feed.reason,
        "error": feed.error,
        "trouble": feed.error_kind,
        "remedies": health.remedies,
        "stories_a_week": round(health.stories_a_week, 1),
        "last_story": health.last_story,
        "silent": health.silent,
        "push": feed.push,
        "secret_because": why_secret(feed, to_private_network=True),
        "gap": asdict(health.gap) if health.gap else None,
        "moving_to": feed.moving_to,
        "merge_proposed": health.merge_proposed,
    }


def feed_lines(health: Health, folder: Folder | None) -> list[str]:
    feed = health.feed
    schedule = _("Next check {when}: {why}.") if feed.next_check else _("Not checked any more: {why}.")
    lines = [
        feed.url,
        health.last_event,
        schedule.format(when=feed.next_check and timestamp(feed.next_check), why=health.why_next),
    ]
    if feed.kind.has_filter:
        lines[-1] = _("Filter: {query} ({why}).").format(query=feed.filter or _("none"), why=health.why_next)
    if health.move:
        lines.append(move_in_words(health.move))
    if feed.error_kind is ErrorKind.FIREHOSE:
        lines.append(_("Try: {command}").format(command=f"towpath set {quote(feed.url)} --filter QUERY"))
    if health.last_story:
        activity = (
            _("Silent since {when}.") if health.silent else _("Stories a week: {rate:g}, the last at {when}.")
        )
        lines.append(activity.format(rate=round(health.stories_a_week, 1), when=timestamp(health.last_story)))
    if feed.push is not PushState.NONE:
        lines.append(_("Push: {state}.").format(state=feed.push))
    if health.remedies:
        command = {
            Remedy.RETRY: f"towpath refresh {quote(feed.url)}",
            Remedy.FIND_AGAIN: f"towpath add {quote(feed.site_url or 'SITE')}",
            Remedy.SIGN_IN: f"towpath add {quote(feed.url)}",
            Remedy.KEEP: f"towpath add {quote(feed.url)}",
            Remedy.MOVE: f"towpath move {quote(feed.url)}",
            Remedy.MERGE: f"towpath move {quote(feed.url)}",
            Remedy.UNSUBSCRIBE: f"towpath remove {quote(feed.url)}",
        }[health.remedies[0]]
        lines.append(_("Try: {command}").format(command=command))
    heading = f"{feed.title}  [{'/'.join(folder.path)}]" if folder else feed.title
    return [heading, *(f"  {line}" for line in lines), ""]
