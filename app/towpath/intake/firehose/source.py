"""Recognising a firehose, and describing its health."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.formats.feeds.firehose_splitter import is_firehose
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.health import Health
from towpath.model.translation import _, ngettext
from towpath.store.db.database import Connection
from towpath.store.feeds import firehoses

GAP_SHOWN_FOR = timedelta(days=1)


class FirehoseSource:
    def recognises(self, opening: bytes | bytearray) -> bool:
        return is_firehose(opening)

    def not_set_up(self) -> TowpathError:
        words = _("This is a firehose, an endless stream of entries. It needs a filter to say which to keep.")
        return TowpathError(ErrorKind.FIREHOSE, words)

    def describe_health(self, db: Connection, health: Health, now: datetime) -> Health:
        feed, gap = health.feed, firehoses.last_gap(db, health.feed.id)
        gap = gap if gap and now - gap.at < GAP_SHOWN_FOR else None
        if feed.error_kind:
            return replace(health, gap=gap)
        sentences = [
            _("The stream went well when last heard.") if feed.fetched_at else _("Not connected yet.")
        ]
        if gap:
            when = f"{gap.at:%Y-%m-%d %H:%M} UTC"
            dropped = ngettext(
                "At {when}, {count} entry was missed: the server dropped it, or it could not be read.",
                "At {when}, {count} entries were missed: the server dropped them, or they could not be read.",
                gap.entries,
            )
            minutes = -(-gap.seconds // 60)
            unheard = ngettext(
                "Before {when} there is a gap of up to {count} minute, which the server could not replay.",
                "Before {when} there is a gap of up to {count} minutes, which the server could not replay.",
                minutes,
            )
            sentences = [
                words.format(when=when, count=n)
                for words, n in ((dropped, gap.entries), (unheard, minutes))
                if n
            ]
        # A narrow filter may match nothing for months, so silence is normal.
        return replace(health, last_event=" ".join(sentences), gap=gap, silent=False, remedies=())
