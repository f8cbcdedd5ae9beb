"""Deciding when a permanent redirect has stood for long enough to be stored."""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.logic.polling.push_topics import is_same_feed
from towpath.model.moves import Redirect

WAIT = timedelta(weeks=1)
# Feeds are normally checked at least daily. A longer gap is a computer that was off or a clock that jumped,
# and says nothing of what the server did meanwhile.
LONGEST_GAP_COUNTED = timedelta(days=2)


def after_check(
    before: Redirect | None, url: str, now: datetime, *, may_reach_private_network: bool
) -> Redirect:
    """Return the redirect after a check was redirected to `url`. A new target starts the wait again."""
    if before is None or before.url != url:
        return Redirect(url, may_reach_private_network, first_seen=now, last_seen=now)
    gap = min(max(now - before.last_seen, timedelta()), LONGEST_GAP_COUNTED)
    first_seen = min(before.first_seen, now)
    # When a fast clock is put right, this takes back the time that its jump added.
    observed = min(before.observed + gap, now - first_seen)
    return replace(
        before,
        may_reach_private_network=may_reach_private_network,
        first_seen=first_seen,
        last_seen=now,
        observed=observed,
    )


def is_harmless(url: str, target: str) -> bool:
    """Whether the target is only another spelling of the URL, so that the redirect may be stored at once."""
    drops_tls = url.startswith("https:") and not target.startswith("https:")
    return is_same_feed(target, [url]) and not drops_tls


def has_stood(redirect: Redirect) -> bool:
    return redirect.observed >= WAIT
