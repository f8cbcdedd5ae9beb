"""Saved rivers, mutes and alerts."""

from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.model.rules import Rule, RuleKind
from towpath.model.stories import to_millis
from towpath.store.db.columns import millis, moment
from towpath.store.search import term_hits


def current(db: Connection, now: datetime, kind: RuleKind | None = None) -> list[Rule]:
    rows = db.execute(
        "SELECT * FROM rules WHERE (until IS NULL OR until > ?) AND kind = ifnull(?, kind) ORDER BY id",
        (to_millis(now), kind),
    )
    return [
        Rule(row["id"], RuleKind(row["kind"]), row["name"], row["query"], moment(row["until"]))
        for row in rows
    ]


def save(db: Connection, rule: Rule) -> int:
    """Store a rule and return its id. A rule whose id is 0 is new."""
    rule_id = db.execute(
        "REPLACE INTO rules VALUES (?, ?, ?, ?, ?)",
        (rule.id or None, rule.kind, rule.name, rule.query, millis(rule.until)),
    ).lastrowid
    assert rule_id is not None
    watch_muted_terms(db)
    return rule_id


def delete(db: Connection, rule_id: int) -> None:
    db.execute("DELETE FROM rules WHERE id = ?", (rule_id,))
    watch_muted_terms(db)


def delete_expired(db: Connection, now: datetime) -> None:
    if db.execute("DELETE FROM rules WHERE until <= ?", (to_millis(now),)).rowcount:
        watch_muted_terms(db)


def watch_muted_terms(db: Connection) -> None:
    rows = db.execute("SELECT query FROM rules WHERE kind = ?", (RuleKind.MUTE,))
    terms = {term for row in rows for clause in query.parse(row[0]) for term in clause}
    term_hits.watch(db, {replace(term, negated=False) for term in terms if term.field in query.INDEXED})
