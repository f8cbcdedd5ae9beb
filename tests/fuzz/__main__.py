"""Fuzz our parsers for a while: python -m tests.fuzz [--minutes 10] [TARGET ...]"""

import argparse
import time
import traceback

from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "fuzz",
    max_examples=300,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=HealthCheck,
)
settings.load_profile("fuzz")


def fuzz(target, minutes):
    """Prints each distinct fault with its input. Returns how many there were."""
    check, tried, faults = target.hypothesis.inner_test, 0, set()

    def counted(*arguments, **named):
        nonlocal tried
        tried += 1
        check(*arguments, **named)

    target.hypothesis.inner_test = counted
    used = time.process_time()
    while time.process_time() < used + 60 * minutes:
        try:
            target()
        except Exception as fault:
            where = (type(fault), *(frame.lineno for frame in traceback.extract_tb(fault.__traceback__)))
            if where not in faults:
                faults.add(where)
                traceback.print_exc()
    used = time.process_time() - used
    print(f"{target.__name__}: {tried:,} inputs in {used:.0f} s of CPU, {len(faults)} faults", flush=True)
    return len(faults)


if __name__ == "__main__":
    from tests.fuzz.targets import TARGETS  # they take their settings as they are defined

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU, for each target")
    options = parser.parse_args()
    raise SystemExit(any([fuzz(TARGETS[name], options.minutes) for name in options.targets or TARGETS]))  # noqa: C419
