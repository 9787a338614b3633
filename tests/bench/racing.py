"""Runs a command of ours and one of a peer in alternation, and prints a row of the benchmark's table."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LONGEST_RUN = 600  # seconds


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output_megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB, {self.output_megabytes:.1f} MB out"


@dataclass
class Race:
    title: str
    ours: str
    theirs: str
    # Whether the peer's output is a profile that has to agree with ours.
    check: Callable[[], None] | None = None


def shell(line: str) -> str:
    return subprocess.run(["sh", "-c", line], check=True, capture_output=True, text=True).stdout


def record_until(name: str, megabytes: int, seconds: float, recipe: str) -> None:
    """How much a second of recording gives depends on the machine, so a short file is recorded again for longer."""
    while not Path(name).exists():
        shell(recipe.format(seconds=seconds))
        size = Path("part").stat().st_size / 1e6
        if size >= megabytes:
            Path("part").rename(name)
        seconds *= 1.1 * megabytes / size


def measure(line: str, output: str) -> Cost:
    """Writes to a fresh file, and with nothing left to flush from the run before."""
    for old in Path().glob(f"{output}.*"):
        old.unlink()
    os.sync()
    start = time.perf_counter()
    # dotnet-trace does not finish the million requests, so its time there is only a lower bound.
    limit = f"timeout --foreground -s KILL {LONGEST_RUN}"
    shell(f"env time -q -o cost -f '%U %S %M' {limit} {line} || test $? = 137")
    wall = time.perf_counter() - start
    user, system, kilobytes = map(float, Path("cost").read_text().split())
    return Cost(
        wall, user + system, kilobytes / 1e3, sum(new.stat().st_size for new in Path().glob(f"{output}.*")) / 1e6
    )


def median(costs: list[Cost]) -> Cost:
    middle = statistics.median_low(cost.wall for cost in costs)
    return next(cost for cost in costs if cost.wall == middle)


def require_same_self_weights(ours: str, theirs: str) -> None:
    rows = json.loads(shell(f"trace2speedscope diff --json {theirs} {ours}"))["rows"]
    apart = sum(abs(row["old_self"] - row["new_self"]) for row in rows) / sum(row["old_self"] for row in rows)
    if apart > 0.02:
        sys.exit(f"{ours} and {theirs} differ in {apart:.1%} of their weight")


def require_same_total(ours: str, theirs: str) -> None:
    totals = {json.loads(shell(f"trace2speedscope top --json -n 1 {name}"))["total"] for name in (ours, theirs)}
    if len(totals) > 1:
        sys.exit(f"{ours} and {theirs} have different totals: {totals}")


def run(race: Race, rounds: int) -> None:
    peer = race.theirs.split()[0]
    if shutil.which(peer) is None:
        print(f"| {race.title} | | `{peer}` is not on the PATH | | |")
        return
    ours: list[Cost] = []
    theirs: list[Cost] = []
    # A peer that takes very long is run only once.
    for _ in range(rounds):
        ours.append(measure(f"trace2speedscope {race.ours}", "ours"))
        if not theirs or theirs[0].wall < 20:
            theirs.append(measure(race.theirs, "theirs"))
    if race.check:
        race.check()
    mine, other = median(ours), median(theirs)
    ratios = f"{mine.wall / other.wall:.3f} | {mine.megabytes / other.megabytes:.3f}"
    print(f"| {race.title} | {mine} | `{' '.join(race.theirs.split()[:2])}`: {other} | {ratios} |", flush=True)
