"""The main figures in docs/performance.md, in about an hour: python -m tests.benchmarks FOLDER"""

import argparse
import sys
from pathlib import Path

from tests.benchmarks import isolation, mutes, refresh, views, window

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="where the workloads are kept between runs; needs 12 GB")
parser.add_argument("--reader-python", default=sys.executable, help="a Python that has reader installed")
options = parser.parse_args()
isolation.restart_isolated()
feeds, library = ["--cache", str(options.folder / "feeds")], str(options.folder / "library")

refresh.main([*feeds, "--reader-python", options.reader_python])
refresh.main(["--workload", "real", "--reader-python", options.reader_python])
for count in ("1000", "10000"):
    refresh.main([*feeds, "--feeds", count, "--programs", "towpath", "--repeats", "1", "--memory"])
views.main([library])
mutes.main([])
window.main([library, *feeds])
