"""Merging two feeds, when one moves to the other's URL."""

from datetime import datetime
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.model.feeds import FeedSettings
from towpath.model.moves import Merge
from towpath.model.rules import RuleKind
from towpath.store.feeds import feed_settings, feeds, reading_lists
from towpath.store.feeds.inheritance import is_apart
from towpath.store.search import rules
from towpath.store.search.compiler import Compiler


def absorb(db: Connection, survivor_id: int, other_id: int) -> None:
    """Delete a feed whose stories have moved to `survivor_id`, which inherits its settings and URLs."""
    reading_lists.before_merging(db, survivor_id, other_id)
    own, other = feed_settings.load(db, survivor_id), feed_settings.load(db, other_id)
    assert own is not None and other is not None
    if feeds.by_id(db, other_id) is None:
        other = FeedSettings(privacy=other.privacy, keep_days=own.keep_days)  # it was unsubscribed
    feed_settings.save(db, survivor_id, feed_settings.merge(db, own, other))
    ids = {"survivor": survivor_id, "other": other_id}
    db.execute(
        """UPDATE feeds SET publisher_title = ifnull(other.publisher_title, feeds.publisher_title),
               login = ifnull(other.login, feeds.login)
           FROM feeds AS other
           WHERE feeds.id = :survivor AND other.id = :other AND other.removed_at IS NULL""",
        ids,
    )
    db.execute(
        "UPDATE feeds SET key_in_links = 1 WHERE id = :survivor"
        " AND (SELECT key_in_links FROM feeds WHERE id = :other)",
        ids,
    )
    db.execute("UPDATE former_urls SET feed_id = :survivor WHERE feed_id = :other", ids)
    db.execute("UPDATE OR IGNORE tombstones SET feed_id = :survivor WHERE feed_id = :other", ids)
    db.execute("DELETE FROM feeds WHERE id = :other", ids)


def merge_at(db: Connection, feed_id: int, url: str, now: datetime) -> Merge | None:
    """Return the merge that the user must agree to before the feed moves to `url`, if there is one.

    An unsubscribed feed is absorbed without asking, unless a mute on it would then hide the moving feed.
    """
    other = db.execute(
        f"""SELECT other.id, coalesce(other.custom_title, other.publisher_title, other.url) AS title,
               other.removed_at IS NULL AS subscribed,
               {is_apart("other")} != {is_apart("own")} AS apart_differs
           FROM feeds AS other JOIN feeds AS own ON own.id = ? WHERE other.url = ? AND other.id != own.id""",
        (feed_id, url),
    ).fetchone()
    if other is None:
        return None
    on_own, on_other = _mutes_naming(db, feed_id, now), _mutes_naming(db, other["id"], now)
    subscribed = bool(other["subscribed"])
    mutes = tuple(sorted(on_own ^ on_other if subscribed else on_other - on_own))
    if not (subscribed or mutes):
        return None
    return Merge(
        other["id"], other["title"], url, subscribed, mutes, subscribed and bool(other["apart_differs"])
    )


def _mutes_naming(db: Connection, feed_id: int, now: datetime) -> set[str]:
    """Return the names of the mutes with a term for this feed, or for a folder that holds it."""
    compiler = Compiler(db)

    def names_it(term: query.Term) -> bool:
        if term.field is query.Field.FOLDER:
            return any(feed_id in feeds.in_folder(db, folder_id) for folder_id in compiler.named(term))
        return term.field is query.Field.FEED and feed_id in compiler.named(term)

    return {
        rule.name
        for rule in rules.current(db, now, RuleKind.MUTE)
        if any(names_it(term) for clause in query.parse(rule.query) for term in clause)
    }
