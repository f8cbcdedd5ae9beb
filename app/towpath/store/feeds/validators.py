"""Converts HTTP validators to and from stored JSON. The keys are part of the storage format."""

from typing import Any

from towpath.model.polling import Validators


def validators_to_json(validators: Validators) -> dict[str, Any]:
    return {
        "etag": validators.etag,
        "last_modified": validators.last_modified,
        "body_hash": validators.body_hash,
    }


def validators_from_json(stored: dict[str, Any]) -> Validators:
    return Validators(
        etag=stored["etag"], last_modified=stored["last_modified"], body_hash=stored["body_hash"]
    )
