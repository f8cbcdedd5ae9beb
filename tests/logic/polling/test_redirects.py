import random
from datetime import timedelta

import pytest

from tests.support.clock import START
from towpath.logic.polling.redirects import WAIT, after_check, has_stood


def stands_after(days):
    """Whether a redirect has stood once it has been seen with the clock at each of these days."""
    redirect = None
    for day in days:
        redirect = after_check(
            redirect, "http://new.test/", START + timedelta(days=day), may_reach_private_network=False
        )
    return has_stood(redirect)


@pytest.mark.parametrize(
    ("days", "stood"),
    [
        (range(8), True),
        (range(7), False),
        ([0] * 100, False),
        ([0, 30], False),
        ([0, 7, 14, 21, 28], True),
        ([0, 365, 1, 366, 2, 367, 3, 368, 4], False),
        ([0, -3650, 1], False),
        ([365, *range(8)], True),
        ([0, 365, *range(1, 9)], True),
    ],
)
def test_a_week_is_counted_from_checks_and_not_from_the_clock_alone(days, stood):
    assert stands_after(days) is stood


def test_a_redirect_stands_only_after_five_checks_in_a_row_that_span_a_week():
    chance, stood = random.Random(12), 0
    redirect, now, run = None, START, []
    for _ in range(5000):
        now += timedelta(hours=chance.choice([0, 1, 12, 24, 24, 100, 9000]))
        url = "http://other.test/" if chance.random() < 0.1 else "http://new.test/"
        run = [*run, now] if redirect and redirect.url == url else [now]
        redirect = after_check(redirect, url, now, may_reach_private_network=False)
        if has_stood(redirect):
            stood += 1
            assert len(run) >= 5 and run[-1] - run[0] >= WAIT
    assert stood > 100
