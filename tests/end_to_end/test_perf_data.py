"""Our reader of perf.data against perf's own, on fresh recordings."""

import json
import re
import shutil
import unittest
from collections import Counter

from support import DOTNET_WORKLOAD, NATIVE_WORKLOAD, InFolder, needs_dotnet
from test_perf import MAY_RECORD, MAY_RECORD_KERNEL

FIELDS = "comm,pid,tid,time,period,event,ip,sym,dso,trace"
SCRIPT = ("perf", "script", "--max-stack", "4096", "--no-inline", "--ns", "--show-switch-events", "-F", FIELDS)
VARIED = (*NATIVE_WORKLOAD, "varied", "0.5")


@unittest.skipUnless(MAY_RECORD, "perf may not record here")
class PerfData(InFolder):
    def record(self, *words, env=None):
        # perf keeps copies of what it records under the home folder.
        self.home = {"HOME": str(self.folder)}
        self.command("perf", "record", "-o", "data", *words, env={**self.home, **(env or {})})

    def stacks(self, source, *words):
        folded = self.tool(source, "--names", "full", "--format", "folded", "-o", "-", *words, env=self.home).stdout
        return Counter({stack: int(weight) for stack, _, weight in (x.rpartition(" ") for x in folded.splitlines())})

    def assert_stacks_of_perf_script(self, *words):
        (self.folder / "text").write_text(self.command(*SCRIPT, "-i", "data", env=self.home).stdout)
        ours, theirs = self.stacks("data", *words), self.stacks("text", *words)
        self.assertEqual(ours.total(), theirs.total())
        self.assertGreater((ours & theirs).total(), 0.99 * ours.total(), (ours - theirs).most_common(3))

    def test_every_container_gives_the_stacks_of_perf_script(self):
        for options in ((), ("-z",), ("--threads",), ("--threads", "-z"), ("--buildid-mmap",)):
            with self.subTest(options):
                shutil.rmtree(self.folder / "data", ignore_errors=True)
                self.record("-e", "cpu-clock", "-F", "999", "-g", *options, *VARIED)
                self.assert_stacks_of_perf_script()

    def test_children_keep_their_own_mappings(self):
        loop = "for i in $(seq 100); do ls -R /usr/include/linux | sort | gzip >/dev/null; done"
        self.record("-e", "cpu-clock", "-F", "2999", "-g", "sh", "-c", loop)
        self.assert_stacks_of_perf_script()

    def test_each_counter_of_a_group_has_the_periods_of_perf_report(self):
        self.record(
            "-e",
            "{cpu-clock,page-faults}:S",
            "--per-thread",
            "sh",
            "-c",
            "seq 3000000 >/dev/null; exec ls -R /usr/include",
        )
        report = self.command("perf", "report", "-i", "data", "--stdio", "--no-group").stdout
        totals = [int(count) for count in re.findall(r"Event count \(approx.\): (\d+)", report)]
        metrics = json.loads(self.tool("info", "data", "--json").stdout)["metrics"]
        self.assertEqual([metric["total"] for metric in metrics], totals)

    def test_stacks_are_unwound_to_the_start_of_their_thread(self):
        self.record("-e", "cpu-clock", "-F", "499", "--call-graph", "dwarf", *VARIED)
        stacks = self.stacks("data")
        rooted = re.compile(r"[^;]*!_*(clone3?|start|dl_start_user);")
        self.assertGreater(
            sum(weight for stack, weight in stacks.items() if rooted.match(stack)), 0.97 * stacks.total()
        )

        self.record("-e", "cpu-clock", "-F", "499", "--call-graph", "dwarf,128", *VARIED)
        stacks = self.stacks("data")
        cut = sum(weight for stack, weight in stacks.items() if stack.startswith("[truncated];"))
        self.assertGreater(cut, 0.9 * stacks.total())
        self.assertIn("deeper than the copy of the stack", self.tool("top", "data").stderr)

    def test_a_recorder_that_was_killed_leaves_named_samples(self):
        script = '"$0" split 1; kill -9 $PPID'
        record = ("perf", "record", "-o", "data", "-m", "2", "-e", "cpu-clock", "-F", "999", "-g")
        self.command(*record, "sh", "-c", script, *NATIVE_WORKLOAD, status=-9)
        self.assertIn("the recorder was killed", self.tool("top", "data").stderr)
        self.assertGreater(self.weights("data")["sixty"], 0)

    def test_perfs_settings_do_not_change_the_stacks(self):
        self.record("-e", "cpu-clock", "-F", "999", "-g", *VARIED)
        before = self.stacks("data")
        (self.folder / ".perfconfig").write_text("[call-graph]\n\torder = caller\n")
        self.assertEqual(self.stacks("data"), before)

    @unittest.skipUnless(MAY_RECORD_KERNEL, "perf may not sample the kernel here, where threads are switched")
    def test_waits_are_those_of_perf_script(self):
        events = ("-e", "cpu-clock/freq=999/", "-e", "context-switches/period=1/", "--switch-events")
        self.record("-g", *events, *NATIVE_WORKLOAD, "waits", "0.5")
        self.assert_stacks_of_perf_script("--metric", "wall")

    @needs_dotnet
    def test_dotnet_is_named_by_its_map(self):
        settings = {"DOTNET_PerfMapEnabled": "3", "DOTNET_EnableWriteXorExecute": "0"}
        self.record("-e", "cpu-clock", "-F", "999", "-g", *DOTNET_WORKLOAD, "split", "2", env=settings)
        self.assert_stacks_of_perf_script()
