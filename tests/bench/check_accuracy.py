"""Measures how often `check` is right, and prints it as a table.

Hundreds of fresh checks would take hours, so a pool of runs is recorded once. In each round of the pool every variant
of the workload runs once, for about a second, and the unchanged one twice. A check takes five rounds at random, and
from each an unchanged run for OLD and the variant's for NEW. The checks share their runs, so they are not independent:
a rate is that of this pool, and another pool gives another.
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNS = 5
GROWTH = 0.15
ALIKE = "everything"
UNCHANGED = ("same", "again")

# Takes a core and the caches in bursts, as other jobs on a shared runner do.
NEIGHBOUR = """
import random, time
block = bytearray(32 << 20)
while True:
    end = time.monotonic() + random.uniform(0.5, 4)
    while time.monotonic() < end:
        bytes(block)
    time.sleep(random.uniform(0, 1.5))
"""


@dataclass(frozen=True)
class Variant:
    name: str
    label: str
    culprit: str | None = None  # in lower case and without underscores, to fit both languages


VARIANTS = (
    Variant("same", "none"),
    Variant("moved", "a function renamed and moved"),
    Variant("faster", "a function twice as fast"),
    Variant("hot", "one function slower", "indexnames"),
    Variant("spread", "a new caller of eight leaves", "validate"),
    Variant("even", "everything slower", ALIKE),
)
REGRESSIONS = [variant.name for variant in VARIANTS if variant.culprit]


@dataclass(frozen=True)
class Workload:
    program: str
    language: str
    recorder: str
    command: tuple[str, ...]
    folder: Path

    def path(self, variant: str, number: int) -> Path:
        return self.folder / f"{self.recorder}-{variant}-{number}.speedscope.json"

    def record(self, variant: str, turns: int, extra: int, path: Path) -> None:
        """`extra` is in hundredths: of one stage, or for `even` of all the work."""
        if variant == "even":
            turns += turns * extra // 100
        words = [self.program, "record", "-q", "--recorder", self.recorder, "--runs", "1", "--view", "readable"]
        subprocess.run([*words, "-o", path, "--", *self.command, variant, str(turns), str(extra)], check=True)

    def check(self, old: list[Path], new: list[Path]) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            for side, paths in (("old", old), ("new", new)):
                Path(folder, side).mkdir()
                for path in paths:
                    Path(folder, side, path.name).symlink_to(path)
            words = [self.program, "check", "--json", "old", "new"]
            ran = subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, check=False)
        if ran.returncode not in (0, 3):
            sys.exit("check failed")
        return json.loads(ran.stdout)

    def seconds_for(self, variant: str, turns: int, extra: int) -> float:
        path = self.folder / "trial.speedscope.json"
        self.record(variant, turns, extra, path)
        return float(self.check([path], [path])["old_total"]) / 1e9


def calibrate(workload: Workload) -> tuple[int, dict[str, int]]:
    """The turns that take a second, and for each regression the extra work that adds 15% to them."""
    turns = 500
    for _ in range(2):
        turns = round(turns / workload.seconds_for("same", turns, 0))
    trial_extras = {"same": 0, "hot": 600, "spread": 500, "even": 100}
    seconds: dict[str, float] = dict.fromkeys(trial_extras, 0)
    for _ in range(5):
        for name, extra in trial_extras.items():
            seconds[name] += workload.seconds_for(name, turns, extra)
    growths = {name: seconds[name] / seconds["same"] - 1 for name in REGRESSIONS}
    return turns, {name: round(trial_extras[name] * GROWTH / growth) for name, growth in growths.items()}


def record_pool(workload: Workload, size: int) -> None:
    names = [*UNCHANGED, *(variant.name for variant in VARIANTS[1:])]
    if all(workload.path(name, size - 1).exists() for name in names):
        return
    turns, extras = calibrate(workload)
    for number in range(size):
        for name in random.sample(names, len(names)):
            workload.record(name, turns, extras.get(name, 0), workload.path(name, number))


def draw(workload: Workload, variant: Variant, size: int, chance: random.Random) -> tuple[list[Path], list[Path]]:
    old, new = [], []
    for number in chance.sample(range(size), RUNS):
        first, second = chance.sample(UNCHANGED, 2)
        old.append(workload.path(first, number))
        new.append(workload.path(second if variant.name == "same" else variant.name, number))
    return old, new


def is_right(result: Any, culprit: str | None) -> bool:
    if result["verdict"] != "regression" or result["grew_alike"]:
        return bool(result["grew_alike"]) and culprit == ALIKE
    name: str = result["rows"][0]["name"]
    return name.lower().replace("_", "").replace("::", ".").rpartition(".")[2] == culprit


def table_row(workload: Workload, variant: Variant, size: int, checks: int) -> str:
    chance = random.Random(variant.name)
    draws = [draw(workload, variant, size, chance) for _ in range(checks)]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        results: list[Any] = list(threads.map(workload.check, *zip(*draws, strict=True)))
    verdicts = Counter(result["verdict"] for result in results)
    growth = sum(result["new_total"] for result in results) / sum(result["old_total"] for result in results) - 1
    cells = [workload.language, variant.label, f"{growth:+.1%}"]
    cells += [f"{verdicts[verdict] / checks:.1%}" for verdict in ("pass", "unsure", "regression")]
    cells.append(
        f"{sum(is_right(result, variant.culprit) for result in results) / checks:.1%}" if variant.culprit else ""
    )
    return f"| {' | '.join(cells)} |"


def describe_noise(workload: Workload, size: int) -> str:
    paths = [workload.path(name, number) for name in UNCHANGED for number in range(size)]
    totals = [workload.check([path], [path])["old_total"] / 1e9 for path in paths]
    mean = statistics.mean(totals)
    return f"{workload.language} {mean:.2f} s ± {statistics.stdev(totals) / mean:.1%}"


@contextlib.contextmanager
def neighbours(count: int) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", NEIGHBOUR])).kill)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(prog="check-accuracy", description=__doc__)
    parser.add_argument("--program", required=True, help="the trace2speedscope to measure")
    parser.add_argument("--native", help="the native workload")
    parser.add_argument("--dotnet", help="the .NET workload's assembly")
    parser.add_argument("--pool", type=int, default=14, help="rounds to record, of seven runs each")
    parser.add_argument("--checks", type=int, default=300, help="checks to draw for each row")
    parser.add_argument("--loaded", action="store_true", help="record beside two busy processes for each core")
    parser.add_argument("--keep", help="a folder for the pool; one that is there already is used again")
    options = parser.parse_args()
    if options.pool < RUNS or options.checks < 1:
        parser.error(f"the pool needs at least {RUNS} rounds, and a row at least one check")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        program = str(Path(options.program).resolve())
        workloads = []
        if options.native:
            workloads.append(Workload(program, "native", "perf", (options.native,), folder))
        if options.dotnet:
            workloads.append(Workload(program, ".NET", "dotnet", ("dotnet", options.dotnet), folder))
        with neighbours(2 * (os.cpu_count() or 1) if options.loaded else 0):
            for workload in workloads:
                record_pool(workload, options.pool)
            load = os.getloadavg()[0]

        print("| Program | Change | Total | Pass | Unsure | Regression | With the right culprit |")
        print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
        for workload in workloads:
            for variant in VARIANTS:
                print(table_row(workload, variant, options.pool, options.checks), flush=True)
        noise = ", ".join(describe_noise(workload, options.pool) for workload in workloads)
        machine = f"{os.cpu_count()} cores at a load of {load:.1f}"
        print(f"\n{options.checks} checks a row from {options.pool} rounds, on {machine}.")
        print(f"Mean and standard deviation of the unchanged runs: {noise}.")


if __name__ == "__main__":
    main()
