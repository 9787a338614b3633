"""pprof's own tool, on a profile of 100 MB such as a continuous profiler merges from many short ones."""

import gzip
import json
import random
import re
import sys
from pathlib import Path

from racing import Race

PROFILE = "merged.pb.gz"
UNPACKED_BYTES = 100_000_000
FUNCTIONS = 20_000
LOCATIONS = 100_000


def varint(value: int) -> bytes:
    low, high = value & 0x7F, value >> 7
    return bytes([low | 0x80]) + varint(high) if high else bytes([low])


def numbers(*values: int) -> bytes:
    """A message whose fields count from 1."""
    return b"".join(varint(field << 3) + varint(value) for field, value in enumerate(values, 1))


def nested(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def tables(chance: random.Random) -> bytes:
    strings = ["", "samples", "count", "cpu", "nanoseconds", "/srv/app"]
    parts = [nested(1, numbers(1, 2)), nested(1, numbers(3, 4)), nested(3, numbers(1, 0x400000, 0x4000000, 0, 5, 0, 1))]
    for function in range(1, FUNCTIONS + 1):
        parts.append(nested(5, numbers(function, len(strings), len(strings), len(strings) + 1)))
        strings += [f"shop/part{function % 200}.(*Type).Method{function}", f"/src/part{function % 200}/file.go"]
    for location in range(1, LOCATIONS + 1):
        calls = 2 if location % 5 == 0 else 1
        lines = (nested(4, numbers(chance.randint(1, FUNCTIONS), chance.randint(1, 900))) for _ in range(calls))
        parts.append(nested(4, numbers(location, 1, 0x400000 + 16 * location) + b"".join(lines)))
    return b"".join(parts) + b"".join(nested(6, text.encode()) for text in strings)


def make_inputs(build: Path) -> None:
    """Each stack is one of 50,000 chains of 10 to 40 callers, with a leaf of its own."""
    if Path(PROFILE).exists():
        return
    chance = random.Random(1)
    ids = [varint(location) for location in range(1, LOCATIONS + 1)]
    chains = [chance.choices(ids, k=10) for _ in range(20)]
    while len(chains) < 50_000:
        chains.append(chance.choices(ids, k=chance.randint(1, 6)) + chance.choice(chains)[-34:])
    callers = [b"".join(chain) for chain in chains]
    values = [nested(2, varint(count) + varint(count * 10_000_000)) for count in range(1, 5)]
    profile = bytearray()
    while len(profile) < UNPACKED_BYTES:
        profile += nested(2, nested(1, chance.choice(ids) + chance.choice(callers)) + chance.choice(values))
    Path(PROFILE).write_bytes(gzip.compress(bytes(profile) + tables(chance), 1))


def require_same_top() -> None:
    ours = {row["name"]: row["self"] for row in json.loads(Path("ours.json").read_text())["rows"] if row["self"]}
    rows = re.findall(r"^ *(\d+)ns(?: +\S+){4} +(\S+)", Path("theirs.txt").read_text(), re.MULTILINE)
    if ours != {name: int(weight) for weight, name in rows}:
        sys.exit(f"our self weights of {PROFILE} are not pprof's")


def races() -> list[Race]:
    theirs = f"go tool pprof -top -nodefraction=0 -unit=ns -symbolize=none {PROFILE} >theirs.txt"
    return [Race("pprof of 100 MB, top", f"top --json {PROFILE} >ours.json", theirs, require_same_top)]
