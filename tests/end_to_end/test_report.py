"""`report` on fresh recordings of programs with one planted cause each, on an idle and on a loaded machine."""

import json
import os
import shutil
import unittest

import test_perf
from support import DOTNET_WORKLOAD, NATIVE_WORKLOAD, InFolder, needs_dotnet

SECONDS = "4"


class Reporting(InFolder):
    def load_machine(self):
        for _ in range(2 * len(os.sched_getaffinity(0))):
            self.start(*NATIVE_WORKLOAD, "split", "600")

    def report(self, name):
        report = json.loads(self.tool("report", "--json", name).stdout)
        self.findings = {finding["kind"]: finding for finding in report["findings"]}
        return report

    def assert_first(self, kind, function):
        self.assertEqual(next(iter(self.findings)), kind, self.findings)
        self.assertEqual(self.findings[kind]["frames"][0], function, self.findings)


@needs_dotnet
class Dotnet(Reporting):
    def record(self, cause, *options):
        words = ("-o", "p.json", "--keep-trace", "t.nettrace", *options, "--", *DOTNET_WORKLOAD)
        self.printed = self.tool("record", *words, f"cause-{cause}", SECONDS).stdout.split()
        return self.report("t.nettrace")

    def test_a_healthy_program_has_only_hot_code(self):
        self.record("none", "--events", "all")
        self.assertEqual(list(self.findings), ["hot-code"])
        self.assert_first("hot-code", "Workload.Causes.Compute")

    def test_collections_agree_with_the_runtimes_counters(self):
        collections = self.record("gc", "--events", "gc,alloc")["gc"]
        self.assert_first("gc", "Workload.Causes.Buffer")
        count, pause = map(int, self.printed[-2:])
        # A background collection may start with a young one, and the runtime counts those two as one.
        self.assertGreaterEqual(collections["count"], count)
        self.assertAlmostEqual(collections["pause_ns"] / pause, 1, delta=0.2)

    def test_compilations(self):
        self.record("jit", "--events", "jit")
        self.assert_first("jit", "Workload.Causes.Compile")

    def test_a_lock_and_its_holder(self):
        self.record("lock", "--events", "locks")
        self.assert_first("lock", "Workload.Causes.Flush")

    def test_exceptions(self):
        (thrown,) = self.record("exceptions", "--events", "exceptions")["exceptions"]
        self.assert_first("exceptions", "Workload.Causes.Parse")
        self.assertEqual((thrown["type"], thrown["throws"]), ("System.FormatException", thrown["rethrows"]))

    def test_starvation_with_and_without_the_pools_events(self):
        for events, words in (("pool", "was starved"), ("all", "was starved"), ("none", "seems starved")):
            self.record("starvation", "--events", events)
            self.assert_first("starvation", "Workload.Causes.Legacy")
            self.assertIn(words, self.findings["starvation"]["text"])

    def test_blocking(self):
        self.record("blocked")
        self.assert_first("blocked", "Workload.Causes.Fetch")
        self.assertEqual(len(self.findings["blocked"]["frames"]), 1)

    def test_spinning(self):
        self.record("spinning")
        self.assert_first("spinning", "Workload.Causes.Poll")

    def test_a_thread_that_sleeps_in_native_code_is_not_said_to_run(self):
        report = self.record("native")
        self.assertEqual(list(self.findings), ["hot-code"])
        self.assertEqual(self.findings["hot-code"]["frames"], ["Workload.Causes.Compute"])
        self.assertNotIn("Nap", json.dumps(report["functions"]))
        self.assertNotIn("Nap", self.tool("top", "t.nettrace", "--by", "thread", "--no-waits").stderr)


class DotnetUnderLoad(Dotnet):
    def setUp(self):
        super().setUp()
        self.load_machine()


@unittest.skipUnless(test_perf.MAY_RECORD_KERNEL, "perf may not sample the kernel here, where threads are switched")
class Switches(Reporting):
    def record(self, mode):
        shutil.copy(NATIVE_WORKLOAD[0], self.folder / "program")
        record, view = test_perf.recipe_for_waits()
        self.command(*record, mode, "2", env={"HOME": str(self.folder)})
        return self.report(view[2])

    def test_naps_are_blocking(self):
        self.record("waits")
        self.assertIn("sleeps", self.findings["blocked"]["text"])

    def test_a_loaded_machine_preempts(self):
        self.load_machine()
        self.record("split")
        self.assertEqual(list(self.findings), ["hot-code", "preempted"])
        self.assert_first("hot-code", "workload::sixty")
