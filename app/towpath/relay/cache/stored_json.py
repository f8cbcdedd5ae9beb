"""Converts a snapshot to and from JSON. The keys are part of the relay's released storage format."""

from typing import Any

from towpath.model.polling import Validators
from towpath.relay.cache.cached_feed import FeedContents, Snapshot


def to_json(snapshot: Snapshot) -> dict[str, Any]:
    validators, contents = snapshot.validators, snapshot.contents
    return {
        "url": snapshot.url,
        "private": snapshot.private,
        "headers": snapshot.headers,
        "lifetime": snapshot.lifetime,
        "validators": {
            "etag": validators.etag,
            "last_modified": validators.last_modified,
            "body_hash": validators.body_hash,
        },
        "contents": {
            "entries": contents.entries,
            "story_times": contents.story_times,
            "sup_url": contents.sup_url,
            "ttl": contents.ttl,
            "update_period": contents.update_period,
            "skip_hours": contents.skip_hours,
            "skip_days": contents.skip_days,
        },
    }


def from_json(stored: dict[str, Any]) -> Snapshot:
    validators, contents = stored["validators"], stored["contents"]
    return Snapshot(
        url=stored["url"],
        private=stored["private"],
        headers=stored["headers"],
        lifetime=stored["lifetime"],
        validators=Validators(
            etag=validators["etag"],
            last_modified=validators["last_modified"],
            body_hash=validators["body_hash"],
        ),
        contents=FeedContents(
            entries=contents["entries"],
            story_times=contents["story_times"],
            sup_url=contents["sup_url"],
            ttl=contents["ttl"],
            update_period=contents["update_period"],
            skip_hours=contents["skip_hours"],
            skip_days=contents["skip_days"],
        ),
    )
