"""Thirty days of polling on paper: the adaptive schedule beside fixed hourly checks.

Run `python -m tests.benchmarks.schedule`.
"""

import argparse
import random
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median, quantiles

from tests.support.clock import START
from towpath.logic.polling.schedule import RHYTHM_STORIES, ScheduleInputs, next_check

DAY, HOUR = 86400.0, 3600.0
# Name, share of the feeds, and stories a day.
KINDS = (
    ("news wire", 0.03, (20, 100)),
    ("magazine", 0.07, (3, 20)),
    ("daily", 0.15, (0.5, 3)),
    ("weekly", 0.30, (0.1, 0.5)),
    ("monthly", 0.25, (0.02, 0.1)),
    ("dormant", 0.20, (0.001, 0.02)),
)


@dataclass
class Tally:
    requests: int = 0
    delays: list = field(default_factory=list)


def publication_times(dice, rate, days):
    """Seconds from the start, with some history before it. Writers keep hours, and publish in bursts."""
    morning, times = dice.uniform(0, DAY), []
    moment = -RHYTHM_STORIES / rate * DAY
    while moment < days * DAY:
        moment += dice.expovariate(rate / 1.2 / 0.55) * DAY
        if (moment - morning) % DAY < DAY / 2 or dice.random() < 0.1:
            times += [moment, moment + dice.uniform(0, HOUR / 2)][: 1 + (dice.random() < 0.2)]
    return sorted(each for each in times if each < days * DAY)


def adaptive(dice, known, now):
    situation = ScheduleInputs(
        now=START + timedelta(seconds=now),
        known_since=START if now else None,
        story_times=[START + timedelta(seconds=each) for each in reversed(known)],
        jitter=dice.random(),
    )
    return (next_check(situation).at - START).total_seconds()


def hourly(dice, known, now):
    return now + HOUR


def follow(policy, dice, times, days, tally):
    """Polls past the last day are not counted, but they settle the delay of the last stories."""
    now, have = 0.0, bisect_right(times, 0)
    while now < days * DAY or have < len(times):
        tally.requests += now < days * DAY
        now = policy(dice, times[max(0, have - RHYTHM_STORIES) : have], now)
        found = bisect_right(times, now)
        tally.delays += [(now - published) / 60 for published in times[have:found]]
        have = found


def simulate(feeds, days, seed=1):
    """Tallies by policy, and then by kind of feed."""
    dice, jitter = random.Random(seed), random.Random(seed)
    tallies = {policy.__name__: {name: Tally() for name, *_ in KINDS} for policy in (hourly, adaptive)}
    for name, share, rates in KINDS:
        for _ in range(round(feeds * share)):
            times = publication_times(dice, dice.uniform(*rates), days)
            for policy in (hourly, adaptive):
                follow(policy, jitter, times, days, tallies[policy.__name__][name])
    for kinds in tallies.values():
        each = list(kinds.values())
        kinds["all"] = Tally(
            sum(one.requests for one in each), [delay for one in each for delay in one.delays]
        )
    return tallies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--days", type=int, default=30)
    options = parser.parse_args()
    print("policy    feeds       stories  requests  median delay  90th percentile")
    for policy, kinds in simulate(options.feeds, options.days).items():
        for name, tally in kinds.items():
            if len(tally.delays) > 1:
                delays = f"{median(tally.delays):9.0f} min {quantiles(tally.delays, n=10)[-1]:12.0f} min"
                print(f"{policy:9} {name:10} {len(tally.delays):8} {tally.requests:9} {delays}")


if __name__ == "__main__":
    main()
