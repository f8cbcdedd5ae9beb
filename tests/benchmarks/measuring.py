"""Timing a program, and weighing it with its children. Linux only."""

import compileall
import os
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import towpath


@dataclass
class Run:
    seconds: float
    megabytes: float  # at the peak


def compile_as_installed():
    """pip compiles what it installs, the peers included. A checkout may have no bytecode, or stale."""
    compileall.compile_dir(towpath.__path__[0], quiet=1)


def family(pid):
    pids = [pid]
    for each in pids:
        with suppress(OSError):
            for task in Path(f"/proc/{each}/task").iterdir():
                pids += map(int, (task / "children").read_text().split())
    return pids


def megabytes(pid):
    """The proportional set size of a process and its descendants, so that shared pages count once."""
    kilobytes = 0
    for each in family(pid):
        with suppress(OSError, IndexError):
            kilobytes += int(Path(f"/proc/{each}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return kilobytes / 1024


def run(command, *, weigh=False, environment=None, statuses=(0,)):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=os.environ | (environment or {}), **quiet) as process:
        while weigh and process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.5)
    seconds = time.perf_counter() - started
    assert process.returncode in statuses, command
    return Run(seconds, peak)


def disk_bytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
