"""Which newly stored stories are worth a notification."""

from datetime import datetime
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.model.feeds import Notify
from towpath.model.rules import News, RuleKind
from towpath.store.feeds import feeds
from towpath.store.search import rules
from towpath.store.search.compiler import Compiler
from towpath.store.search.mutes import muted
from towpath.store.views import river_pages


def since(db: Connection, story_id: int, now: datetime) -> tuple[list[News], int]:
    """Return the news stored after that story, newest first, and the id to pass next time."""
    compiler = Compiler(db)
    fresh = (
        f"SELECT s.id FROM stories AS s NOT INDEXED WHERE s.id > {compiler.bind(story_id)} AND NOT s.history"
    )

    def matching(sql: str) -> set[int]:
        return {row[0] for row in db.execute(f"{fresh} AND ({sql.format(s='s')})", compiler.parameters)}

    stories = river_pages.by_ids(db, matching(f"s.seen = 0 AND NOT ({muted(db, compiler, now).sql})"))
    alerts: dict[int, str] = {}  # by story id, the name of the oldest alert that it matches
    for rule in rules.current(db, now, RuleKind.ALERT) if stories else ():
        for matched in matching(compiler.among(query.parse(rule.query), story_id).sql):
            alerts.setdefault(matched, rule.name)
    sources = {feed.id: feed for feed in feeds.by_ids(db, {story.feed_id for story in stories})}
    news = []
    for story in stories:
        if feed := sources.get(story.feed_id):
            alert = alerts.get(story.id)
            is_duplicate = any(other.story_id < story.id for other in story.duplicates)
            always = story.favourite or feed.effective.notify is Notify.ALWAYS
            if always or (alert and not is_duplicate):
                news.append(News(story, urgent=True, alert=alert))
            elif feed.effective.notify is Notify.NORMAL and not (is_duplicate or feed.effective.apart):
                news.append(News(story, urgent=False))
    return news, max(story_id, river_pages.last_stored(db))
