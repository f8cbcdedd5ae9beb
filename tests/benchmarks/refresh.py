"""Refreshing a workload with Towpath and its peers: python -m tests.benchmarks.refresh [--workload real]

Each time is that of a whole command, from its start to its exit. A peer that is not installed is left out.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from tests.benchmarks import isolation, measuring, real_workload, workload
from tests.benchmarks.programs import PROGRAMS

ROUNDS = {"first": 0, "unchanged": 0, "one new": 1}  # the edition of the feeds that each one finds


@dataclass
class Round:
    run: measuring.Run
    stories: int  # in the program's library afterwards
    disk_bytes: int


def measure(server, program, options):
    """Yield each round's title and result."""
    program.subscribe(server.urls)
    stored = published = 0
    for title, edition in ROUNDS.items():
        server.publish(edition)
        # Status 1 only says that some feed is dead. The count of stories shows whether the round worked.
        how = {"weigh": options.memory, "environment": server.environment, "statuses": (0, 1)}
        run = measuring.run(program.refresh_command(), **how)
        added, expected = program.stories() - stored, server.stories(edition) - published
        stored, published = stored + added, published + expected
        yield title, Round(run, stored, program.disk_bytes())
        # A repeat of what is stored is allowed for in the same way as an entry that is left out.
        assert abs(added - expected) <= server.tolerance * max(expected, len(server.urls)), (added, expected)


def line(name, title, rounds, options):
    seconds = median(each.run.seconds for each in rounds)
    stories = median(each.stories for each in rounds)
    disk = median(each.disk_bytes for each in rounds) / max(stories, 1) / 1000
    memory = f" {median(each.run.megabytes for each in rounds):6.0f} MB" if options.memory else ""
    return f"{name:8} {title:10} {seconds:7.2f} s {stories:7.0f} stories {disk:6.2f} KB each{memory}"


def parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", choices=("standard", "real"), default="standard")
    parser.add_argument("--feeds", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    parser.add_argument("--reader-python", default=sys.executable, help="a Python that has reader installed")
    parser.add_argument("--memory", action="store_true", help="sample memory too, which blurs the times")
    parser.add_argument("--cache", help="a folder in which to keep the standard workload's feeds")
    return parser.parse_args(arguments)


def main(arguments=None):
    options, results = parse(arguments), defaultdict(list)
    measuring.compile_as_installed()
    names = [name for name in options.programs if PROGRAMS[name](options).is_installed()]
    if options.workload == "real":
        served = real_workload.served(options.feeds)
    else:
        served = workload.served(options.feeds, options.cache)
    with served as server:
        print(f"{options.feeds} feeds with {server.stories(0)} entries, and then {server.stories(1)}")
        for name in names * options.repeats:
            with PROGRAMS[name](options) as program:
                for title, result in measure(server, program, options):
                    results[name, title].append(result)
                    print(line(name, title, [result], options), flush=True)
    if options.repeats > 1:
        print(f"Medians of {options.repeats}")
        for (name, title), rounds in results.items():
            print(line(name, title, rounds, options))


if __name__ == "__main__":
    isolation.restart_isolated()
    main()
