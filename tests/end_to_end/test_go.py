"""Fresh profiles of a Go program, beside Go's own pprof."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT, InFolder

ROW = re.compile(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", re.MULTILINE)
UNITS = {"nanoseconds": "ns", "bytes": "B", "count": "minimum"}


@unittest.skipUnless(shutil.which("go"), "there is no Go")
class GoProfiles(InFolder):
    profiles: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.profiles = Path(folder.name)
        subprocess.run(["go", "run", ROOT / "tests/workloads/go/profiles.go"], cwd=cls.profiles, check=True)

    def path(self, name: str) -> str:
        return str(self.profiles / f"{name}.pprof")

    def test_every_metric_has_the_weights_that_pprof_shows(self) -> None:
        types = {
            "cpu": ["", "samples"],
            "heap": ["", "inuse_objects", "alloc_space"],
            "allocs": ["", "alloc_objects"],
            "block": ["", "contentions"],
            "mutex": [""],
            "goroutine": [""],
        }
        for name, metric in ((name, metric) for name, metrics in types.items() for metric in metrics):
            with self.subTest(name=name, metric=metric):
                choice = ["--metric", metric] if metric else []
                ours = json.loads(self.tool("top", "--json", self.path(name), *choice).stdout)
                options = ["-top", "-nodefraction=0", f"-unit={UNITS[ours['unit']]}", f"-sample_index={metric}"]
                theirs = self.command("go", "tool", "pprof", *options, self.path(name)).stdout
                self.assertIn(f"Type: {ours['metric']}\n", theirs)
                self.assertRegex(theirs, rf"of {ours['total']}\D* total")
                self.assertEqual(
                    {row["name"]: (row["self"], row["total"]) for row in ours["rows"]},
                    {function: (int(flat), int(total)) for flat, total, function in ROW.findall(theirs)},
                )

    def test_a_label_selects_samples(self) -> None:
        ours = json.loads(self.tool("top", "--json", "--thread", "route=/cart", self.path("cpu")).stdout)
        options = ["-top", "-unit=ns", "-nodefraction=0", "-tagfocus=route=/cart"]
        self.assertIn(f"for {ours['total']}ns,", self.command("go", "tool", "pprof", *options, self.path("cpu")).stdout)

    def test_the_report_tells_waits_from_work(self) -> None:
        expected = {
            "block": [("lock", "main.wantLock"), ("blocked", "main.awaitReply")],
            "mutex": [("lock", "main.holdLock")],
            "heap": [("hot-code", "main.keepMemory")],
        }
        for name, causes in expected.items():
            findings = json.loads(self.tool("report", "--json", self.path(name)).stdout)["findings"]
            found = [(finding["kind"], frame) for finding in findings for frame in finding["frames"]]
            for cause in causes:
                self.assertIn(cause, found)
            self.assertEqual(name == "heap", "hot-code" in dict(found))
