"""Fresh recordings of a JVM, against what the JDK's own `jfr print` finds in them."""

import json
import shutil
import unittest
from collections import Counter

from support import ROOT, InFolder

WORKLOAD = str(ROOT / "tests/workloads/java/Workload.java")


@unittest.skipUnless(shutil.which("javac") and shutil.which("jfr"), "there is no JDK")
class Java(InFolder):
    def record(self, scenario: str) -> None:
        self.command("javac", "-d", ".", WORKLOAD)
        recording = "-XX:StartFlightRecording=filename=t.jfr,settings=profile"
        self.command("java", "-cp", ".", recording, "Workload", scenario, "1000")

    def test_each_method_weighs_its_samples_and_its_allocations(self) -> None:
        self.record("varied")
        events = "jdk.ExecutionSample,jdk.ObjectAllocationSample"
        printed = self.command("jfr", "print", "--json", "--stack-depth", "1", "--events", events, "t.jfr").stdout
        samples: Counter[str] = Counter()
        allocated = 0
        for event in json.loads(printed)["recording"]["events"]:
            if event["type"] == "jdk.ExecutionSample":
                samples[event["values"]["stackTrace"]["frames"][0]["method"]["name"]] += 10_000_000
            else:
                allocated += event["values"]["weight"]
        self.assertGreater(samples["descend"] + samples["turn"], 0)
        self.assertEqual({name: weight for name, weight in self.weights("-n", "0", "t.jfr").items() if weight}, samples)
        self.assertEqual(sum(self.weights("-n", "0", "--metric", "alloc", "t.jfr").values()), allocated)

    def test_report_names_both_kinds_of_lock(self) -> None:
        self.record("locks")
        findings = json.loads(self.tool("report", "--json", "t.jfr").stdout)["findings"]
        frames = next(finding["frames"] for finding in findings if finding["kind"] == "lock")
        self.assertLessEqual({"Workload.holdMonitor", "Workload.holdLock"}, set(frames))
