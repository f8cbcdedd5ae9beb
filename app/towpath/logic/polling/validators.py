"""When to ask for a feed without its validators, in case the server answers 304 whatever has changed."""

from datetime import timedelta

from towpath.model.polling import Validators

WEEK = timedelta(weeks=1)


def validators_to_send(validators: Validators, age_at_last_check: timedelta, age: timedelta) -> Validators:
    """Keep only the body's hash at the first check in each week of a subscription's age."""
    is_new_week = age // WEEK > max(0, age_at_last_check // WEEK)
    return Validators(body_hash=validators.body_hash) if is_new_week else validators
