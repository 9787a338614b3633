"""Measures how much `record --recorder perf` and `perf record` slow a program, and prints it as a table.

The program does a fixed amount of work and times itself, so neither recorder's start nor its conversion counts. Each
round runs it alone and under both recorders, in a new order. A figure is the median over the rounds of a ratio within
one round.
"""

import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    title: str
    work: str
    ours: str
    perfs: str


SETTINGS = (
    Setting("`fp`, 999 Hz", "compute", "--frequency 999", "-e cpu-clock -F 999 -g"),
    Setting("`fp`, 10,000 Hz", "compute", "--frequency 10000", "-e cpu-clock -F 10000 -g"),
    Setting("`dwarf`, 999 Hz", "compute", "--call-graph dwarf", "-e cpu-clock -F 999 --call-graph dwarf"),
    Setting(
        "`wall`, 2,000 sleeps",
        "sleep",
        "--metric wall",
        "-g -e cpu-clock/freq=999/ -e context-switches/period=1/ --switch-events",
    ),
)


def times_of(command: list[str], folder: str) -> list[int]:
    """Elapsed and CPU time."""
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return [int(word) for word in ran.stdout.split()]


def change(rounds: list[dict[str, list[int]]], name: str, base: str, clock: int) -> str:
    low, median, high = statistics.quantiles(100 * (one[name][clock] / one[base][clock] - 1) for one in rounds)
    return f"{median:+.1f}% ({low:+.1f} to {high:+.1f})"


def measure(setting: Setting, program: str, workload: str, count: int, folder: str) -> str:
    recorders: dict[str, list[str]] = {
        "alone": [],
        "ours": [program, "record", "--recorder", "perf", *setting.ours.split(), "-o", "out.folded", "--"],
        "perf": ["perf", "record", "--no-buildid", "--no-bpf-event", *setting.perfs.split(), "-o", "data", "--"],
    }
    rounds = [
        {
            name: times_of([*recorders[name], workload, setting.work], folder)
            for name in random.sample(list(recorders), len(recorders))
        }
        for _ in range(count)
    ]
    elapsed, cpu = 0, 1
    columns = (("perf", "alone", cpu), ("ours", "alone", cpu), ("ours", "perf", cpu), ("ours", "perf", elapsed))
    return f"| {setting.title} | {' | '.join(change(rounds, *column) for column in columns)} |"


def main() -> None:
    program, workload, count = sys.argv[1:]
    print("| Recording | CPU time under perf | Under ours | Ours against perf | The same, in elapsed time |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for setting in SETTINGS:
            print(measure(setting, program, workload, int(count), folder), flush=True)


if __name__ == "__main__":
    main()
