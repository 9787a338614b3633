"""Measures the CPU time that each kind of event costs the process that is recorded, and prints it as two tables.

One process serves all measurements, so that it is warm. In each round `record` is attached to it once for each setting,
in a new order, while it does a fixed amount of work. A cost is the median over the rounds of the difference from that
round's `--events none`.
"""

import contextlib
import http.client
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = ("gc", "pool", "locks", "exceptions", "alloc", "async")
UNTRACED = "not recorded"
BASE = "none"
DEFAULT = "jit"  # It is always on, so it adds nothing to the default kinds.
REQUESTS = 1600


@dataclass(frozen=True)
class Loop:
    kind: str
    name: str
    count: int
    unit: str


LOOPS = (
    Loop("gc", "allocate", 300_000, "allocating 1 kB"),
    Loop("alloc", "allocate", 300_000, "allocating 1 kB"),
    Loop("pool", "queue", 200_000, "an empty work item"),
    Loop("pool", "wait", 20_000, "a wait on a handle"),
    Loop("locks", "contend", 200, "a wait for a lock"),
    Loop("exceptions", "throw", 20_000, "a throw and its catch"),
    Loop("async", "await", 50_000, "`await Task.Yield()`"),
)


class Service:
    def __init__(self, address: str) -> None:
        self.connections = [http.client.HTTPConnection(address.removeprefix("http://")) for _ in range(16)]

    def get(self, *paths: str) -> list[bytes]:
        """The requests are in flight together."""
        used = self.connections[: len(paths)]
        for connection, path in zip(used, paths, strict=True):
            connection.request("GET", path)
        responses = [connection.getresponse() for connection in used]
        if any(response.status != 200 for response in responses):
            raise RuntimeError(f"{paths[0]} failed")
        return [response.read() for response in responses]

    def microseconds_for(self, batches: list[list[str]]) -> int:
        before = int(self.get("/cpu")[0])
        for paths in batches:
            self.get(*paths)
        time.sleep(0.12)  # The runtime writes out its events every tenth of a second, and that is part of the cost.
        return int(self.get("/cpu")[0]) - before

    def each_request(self) -> float:
        width = len(self.connections)
        batches = [[f"/orders/{first + n}" for n in range(width)] for first in range(0, REQUESTS, width)]
        return self.microseconds_for(batches) / REQUESTS

    def each_turn(self, loop: Loop) -> float:
        return self.microseconds_for([[f"/loop/{loop.name}/{loop.count}"]]) / loop.count


def wait_for_bytes(folder: str, pattern: str, recorder: subprocess.Popen[bytes]) -> None:
    while True:
        with contextlib.suppress(FileNotFoundError):  # A temporary file was renamed.
            if any(path.stat().st_size for path in Path(folder).glob(pattern)):
                return
        if recorder.poll() is not None:
            raise RuntimeError("record failed")
        time.sleep(0.02)


@contextlib.contextmanager
def recording(program: str, pid: int, setting: str) -> Iterator[None]:
    if setting == UNTRACED:
        yield
        return
    events = setting if setting == DEFAULT else f"none,{setting}"
    words = [program, "record", "-q", "-p", str(pid), "--events", events, "--keep-trace", "kept", "-o", "p.json"]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(words, cwd=folder) as recorder:
        try:
            wait_for_bytes(folder, ".t2s-*", recorder)
            yield
            # The session must be over, rundown and all, or it would add to the next measurement.
            recorder.send_signal(signal.SIGINT)
            wait_for_bytes(folder, "kept", recorder)
        finally:
            recorder.kill()  # The profile is of no interest.


def difference(costs: list[float], bases: list[float]) -> str:
    """The median and the quartiles, in percent."""
    changes = [100 * (cost / base - 1) for cost, base in zip(costs, bases, strict=True)]
    low, median, high = statistics.quantiles(changes, n=4)
    return f"{median:+.0f}% ({low:+.0f} to {high:+.0f})"


def measure(program: str, pid: int, service: Service, rounds: int) -> None:
    requests: dict[str, list[float]] = defaultdict(list)
    turns: dict[tuple[Loop, str], list[float]] = defaultdict(list)
    settings = [UNTRACED, BASE, *KINDS, DEFAULT]
    for _ in range(10):
        service.each_request()
        for loop in LOOPS:
            service.each_turn(loop)
    for _ in range(rounds):
        for setting in random.sample(settings, len(settings)):
            with recording(program, pid, setting):
                requests[setting].append(service.each_request())
                for loop in LOOPS:
                    if setting in (BASE, loop.kind):
                        turns[loop, setting].append(service.each_turn(loop))

    print("| Events | A request | Against `none` |\n| --- | --- | --- |")
    for setting in settings:
        name = "the default" if setting == DEFAULT else setting
        costs = requests[setting]
        print(f"| {name} | {statistics.median(costs):.0f} µs | {difference(costs, requests[BASE])} |")
    print("\n| Events | A loop of | Without | With | Against `none` |\n| --- | --- | --- | --- | --- |")
    for loop in LOOPS:
        bases, costs = turns[loop, BASE], turns[loop, loop.kind]
        medians = f"{statistics.median(bases):.3g} µs | {statistics.median(costs):.3g} µs"
        print(f"| {loop.kind} | {loop.unit} | {medians} | {difference(costs, bases)} |")


def main() -> None:
    program, assembly, rounds = sys.argv[1:]
    # An idle pool spins, and that would count as the cost of whatever the client is slow to ask for.
    environment = {**os.environ, "DOTNET_ThreadPool_UnfairSemaphoreSpinLimit": "0"}
    with subprocess.Popen(["dotnet", assembly], stdout=subprocess.PIPE, text=True, env=environment) as target:
        try:
            assert target.stdout is not None
            measure(program, target.pid, Service(target.stdout.readline().strip()), int(rounds))
        finally:
            target.terminate()


if __name__ == "__main__":
    main()
