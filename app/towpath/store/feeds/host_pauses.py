"""The hosts that limit requests: when each may be asked again, and what has been learnt of its quota."""

import json
from datetime import datetime, timedelta
from sqlite3 import Connection, Row

from towpath.model.quotas import HostQuota
from towpath.model.stories import from_millis, to_millis

KEPT_FOR = timedelta(weeks=1)


def quotas(db: Connection, now: datetime, host: str | None = None) -> dict[str, HostQuota]:
    """Return the quota of every host that has one, or only of `host`."""
    rows = db.execute(
        "SELECT * FROM host_pauses WHERE until > ? AND host = ifnull(?, host)",
        (to_millis(now - KEPT_FOR), host),
    )
    return {row["host"]: _quota(row) for row in rows}


def save(db: Connection, host: str, quota: HostQuota | None, now: datetime) -> None:
    """Store a host's quota, or with None forget it."""
    db.execute("DELETE FROM host_pauses WHERE until <= ? OR host = ?", (to_millis(now - KEPT_FOR), host))
    if quota is None:
        return
    # The keys are part of the storage format.
    learnt = {
        "resting": quota.resting,
        "sent": quota.sent,
        "bursts": quota.bursts,
        "enough": quota.enough,
        "too_short": quota.too_short,
        "accepted": quota.accepted,
        "since_refusal": quota.since_refusal,
    }
    db.execute(
        "INSERT INTO host_pauses (host, until, learnt) VALUES (?, ?, ?)",
        (host, to_millis(quota.until), json.dumps(learnt)),
    )


def _quota(row: Row) -> HostQuota:
    until = from_millis(row["until"])
    if row["learnt"] is None:
        return HostQuota(until)
    learnt = json.loads(row["learnt"])
    return HostQuota(
        until,
        resting=learnt["resting"],
        sent=learnt["sent"],
        bursts=tuple(learnt["bursts"]),
        enough=learnt["enough"],
        too_short=learnt["too_short"],
        accepted=learnt["accepted"],
        since_refusal=learnt["since_refusal"],
    )
