"""Fresh recordings against `perf report` and a program's own stopwatch."""

import json
import re
import shlex
import shutil
import subprocess
import unittest

from support import DOTNET_WORKLOAD, NATIVE_WORKLOAD, PROGRAM, RECORDED_APART, ROOT, InFolder, needs_dotnet

RECORD = ("perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "-F", "999", "-g", "-o")
MAY_RECORD = subprocess.run([*RECORD, "-", "true"], capture_output=True, check=False).returncode == 0

KERNEL_ONLY = ("perf", "record", "--no-buildid-cache", "-e", "context-switches:k", "-o", "-", "true")
MAY_RECORD_KERNEL = subprocess.run(KERNEL_ONLY, capture_output=True, check=False).returncode == 0


def recipe_for_waits():
    """The manual's two commands, each as a list of words."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/recording.md").read_text(), re.DOTALL)
    (block,) = (block for block in blocks if "perf record" in block and "--metric wall" in block)
    return [shlex.split(line) for line in block.splitlines()]


@unittest.skipUnless(MAY_RECORD, "perf may not record here")
class Perf(InFolder):
    def compare_with_report(self, names):
        (self.folder / "text").write_text(self.command("perf", "script", "-i", "data").stdout)
        options = ("--stdio", "--no-children", "-g", "none", "-F", "period,sym")
        report = self.command("perf", "report", "-i", "data", *options).stdout
        for source in ("data", "text"):
            self.assert_split(source)
            for name in names:
                periods = re.findall(rf"^\s*(\d+)\s.*::{name}\b", report, re.MULTILINE)
                self.assertEqual(self.weights(source)[name], sum(map(int, periods)))

    def test_a_native_program(self):
        self.command(*RECORD, "data", *NATIVE_WORKLOAD, "split", "2")
        self.compare_with_report(("sixty", "thirty", "ten"))

    @unittest.skipUnless(MAY_RECORD_KERNEL, "perf may not sample the kernel here, where threads are switched")
    def test_the_manuals_recipe_for_waits_agrees_with_a_stopwatch(self):
        record, view = recipe_for_waits()
        shutil.copy(NATIVE_WORKLOAD[0], self.folder / "program")
        # perf keeps copies of what it records under the home folder.
        stopwatch = self.command(*record, "waits", "2", env={"HOME": str(self.folder)})
        elapsed, napping = map(int, stopwatch.stdout.split())
        self.assertIn("[waiting]", self.tool(*view[1:], "--strict").stdout)

        folded = self.tool(*view[2:], "--format", "folded", "-o", "-").stdout
        self.assertNotIn("[no stack]", folded)
        stacks = [(stack, int(weight)) for stack, _, weight in (line.rpartition(" ") for line in folded.splitlines())]
        # A busy machine adds to the stopwatch and to the waits alike. What differs is the program's start and end,
        # and the CPU time, which is sampled.
        self.assertAlmostEqual(sum(weight for _, weight in stacks) / elapsed, 1, delta=0.15)
        self.assertAlmostEqual(sum(weight for stack, weight in stacks if "nanosleep" in stack) / napping, 1, delta=0.15)

    @needs_dotnet
    def test_a_dotnet_program(self):
        settings = {"DOTNET_PerfMapEnabled": "3", "DOTNET_EnableWriteXorExecute": "0"}
        self.command(*RECORD, "data", *DOTNET_WORKLOAD, "split", "3", env=settings)
        self.compare_with_report(("Sixty", "Thirty", "Ten"))
        self.assertIn("Workload!Workload.Split.Sixty(int32)", self.tool("top", "data", "--names", "full").stdout)

    def test_diff_names_the_function_that_got_slower(self):
        for name, extra in (("old", "0"), ("same", "0"), ("slow", "2")):
            self.command(*RECORD, name, *NATIVE_WORKLOAD, "split", "3", extra)
        self.tool("diff", "old", "same", "--fail-over", "5")
        changes = json.loads(self.tool("diff", "old", "slow", "--fail-over", "5", "--json", status=3).stdout)
        self.assertEqual(changes["rows"][0]["name"], "workload::ten")

    def test_the_ci_recipe_takes_a_renamed_build_for_the_same_program(self):
        def recipe(program, extra, status):
            words = (str(ROOT / "examples/profile-in-ci.sh"), "out", "baseline.json.gz", program, "hot", "400", extra)
            settings = {"TRACE2SPEEDSCOPE": PROGRAM, "RECORDER": "perf", **RECORDED_APART}
            return self.command(*words, status=status, env=settings)

        flags = ("-O1", "-g", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
        self.command("g++", *flags, ROOT / "tests/workloads/native/gate.cpp", "-o", "before")
        shutil.copy(self.folder / "before", self.folder / "after")
        recipe("./before", "0", 0)
        shutil.copy(self.folder / "out/profile.speedscope.json.gz", self.folder / "baseline.json.gz")
        recipe("./after", "0", 0)
        self.assertIn(r"The culprit is gate::index\_names", recipe("./after", "2000", 3).stdout)
