"""V8's profiles and trace events against speedscope's importer."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from racing import Race

IMPORTER = Path(__file__).resolve().parents[1] / "browser/speedscope_import.js"
SIZE = 100_000_000


def call_nodes(chance: random.Random, count: int) -> Iterator[dict[str, object]]:
    """A tree of calls of 5,000 functions, about 25 frames deep, in which each node names its parent."""
    yield {"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1, "columnNumber": -1}}
    for node in range(2, count + 1):
        function = chance.randrange(5000)
        url = f"file:///app/src/module{function // 20}.js"
        frame = {"functionName": f"function{function}", "url": url, "lineNumber": function % 20, "columnNumber": 4}
        yield {"id": node, "callFrame": frame, "parent": chance.randint(max(1, node // 3), node - 1)}


def write_cpu_profile(path: Path) -> None:
    """Nodes are a third of the file. A sample repeats the one before half of the time."""
    chance = random.Random(1)
    nodes = list(call_nodes(chance, 200_000))
    samples = [2]
    for _ in range(6_700_000):
        samples.append(samples[-1] if chance.random() < 0.5 else chance.randint(2, len(nodes)))
    deltas = [chance.randint(900, 1200) for _ in samples]
    profile = {"nodes": nodes, "startTime": 0, "endTime": sum(deltas), "samples": samples, "timeDeltas": deltas}
    path.write_text(json.dumps(profile, separators=(",", ":")))


def write_slices(path: Path) -> None:
    """Complete events that are written when they end, as a compiler writes them.

    speedscope's time grows with the square of a thread's events, so they are spread over many threads.
    """
    chance = random.Random(2)
    now = 0
    with path.open("w") as file:

        def write_slice(tid: int, depth: int) -> None:
            nonlocal now
            start = now
            now += chance.randint(1, 50)
            for _ in range(chance.randint(0, 3) if depth < 12 else 0):
                write_slice(tid, depth + 1)
            now += chance.randint(1, 50)
            name = f"step{depth}_{chance.randrange(8)}"
            times = f'"ts":{start},"dur":{now - start}'
            file.write(f',\n{{"pid":1,"tid":{tid},"ph":"X","cat":"work",{times},"name":"{name}"}}')

        file.write('{"traceEvents":[{"pid":1,"tid":0,"ph":"M","name":"process_name","args":{"name":"compiler"}}')
        while file.tell() < SIZE:
            write_slice(chance.randint(1, 256), 0)
        file.write("]}")


def make_inputs(build: Path) -> None:
    for name, write in (("large.cpuprofile", write_cpu_profile), ("slices.json", write_slices)):
        if not Path(name).exists():
            write(Path("part.json"))
            Path("part.json").rename(name)


def races() -> list[Race]:
    return [
        Race("`top` on a .cpuprofile", "top large.cpuprofile", f"node {IMPORTER} large.cpuprofile"),
        Race("`top` on trace events", "top slices.json", f"node {IMPORTER} slices.json"),
    ]
