"""Fresh recordings of Node.js and clang, against speedscope's importer."""

import json
import shutil
import subprocess
import unittest
from collections import Counter

from support import ROOT, InFolder

IMPORTER = ROOT / "tests/browser/speedscope_import.js"
WORKLOAD = str(ROOT / "tests/workloads/node/work.js")


def has_speedscope() -> bool:
    if shutil.which("node") is None:
        return False
    words = ("node", "-e", "require.resolve('speedscope/package.json')")
    return subprocess.run(words, cwd=IMPORTER.parent, capture_output=True, check=False).returncode == 0


@unittest.skipUnless(has_speedscope(), "Node.js or speedscope is missing")
class AgainstSpeedscope(InFolder):
    def ours(self, *words: str) -> Counter[str]:
        weights: Counter[str] = Counter()
        for row in json.loads(self.tool("top", "--json", "-n", "100000", *words).stdout)["rows"]:
            weights[row["name"]] += row["self"]
        return +weights

    def theirs(self, file: str, scale: int) -> Counter[str]:
        weights: Counter[str] = Counter()
        for row in json.loads(self.command("node", str(IMPORTER), file).stdout):
            # speedscope adds a slice's arguments to its name, and an anonymous function's position.
            name = "(anonymous)" if row["name"].startswith("(anonymous") else row["name"].partition(' {"')[0]
            weights["[GC]" if name == "(garbage collector)" else name] += scale * row["self"]
        return +weights

    def test_node_profiles(self) -> None:
        cpu = ("--cpu-prof", "--cpu-prof-name=p.cpuprofile", "--cpu-prof-interval=200")
        heap = ("--heap-prof", "--heap-prof-name=p.heapprofile", "--heap-prof-interval=4096")
        self.command("node", *cpu, *heap, WORKLOAD)
        times = self.ours("p.cpuprofile", "--no-waits")
        self.assertEqual(times, self.theirs("p.cpuprofile", 1000))
        self.assertIn("sixty", times)
        self.assertEqual(self.ours("p.heapprofile"), self.theirs("p.heapprofile", 1))
        self.assertIn("keep", self.ours("p.heapprofile", "--preset", "my-code"))

    @unittest.skipUnless(shutil.which("clang++"), "clang is missing")
    def test_clang_time_trace(self) -> None:
        (self.folder / "a.cpp").write_text("#include <vector>\nstd::vector<int> numbers(3);\n")
        self.command("clang++", "-ftime-trace", "-c", "a.cpp")
        events = json.loads((self.folder / "a.json").read_text())["traceEvents"]
        whole = next(event["dur"] for event in events if event["name"] == "ExecuteCompiler")
        # clang rounds down to microseconds, so an inner slice may end one after the whole.
        self.assertAlmostEqual(self.ours("a.json").total(), 1000 * whole, delta=1000)
