"""`record --recorder perf` on the real kernel, against known splits, a stopwatch and perf itself."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import DOTNET_WORKLOAD, NATIVE_WORKLOAD, PROGRAM, ROOT, InFolder, needs_dotnet
from test_perf import MAY_RECORD, MAY_RECORD_KERNEL

RECORD = ("record", "--recorder", "perf", "--strict", "-o", "out.json")
PARANOIA = Path("/proc/sys/kernel/perf_event_paranoid")


def perf_maps():
    return set(Path("/tmp").glob("perf*-*.map"))


@unittest.skipUnless(MAY_RECORD, "perf events are not allowed here")
class PerfRecorder(InFolder):
    def test_children_are_recorded_and_perf_reads_the_kept_trace(self):
        script = f"{shlex.join(NATIVE_WORKLOAD)} split 1.5; exit 3"
        self.tool(*RECORD, "--keep-trace", "data", "--", "sh", "-c", script, status=4, env={"PRIVATE": "a secret"})
        self.assert_split("out.json")
        options = ("--stdio", "--no-children", "-g", "none", "-F", "period,sym")
        report = self.command("perf", "report", "-i", "data", *options).stdout
        periods = re.findall(r"^\s*(\d+)\s.*::sixty\b", report, re.MULTILINE)
        self.assertEqual(self.weights("out.json")["sixty"], sum(map(int, periods)))
        own_id = self.command("perf", "buildid-list", "-i", NATIVE_WORKLOAD[0]).stdout.strip()
        self.assertIn(f"{own_id} {NATIVE_WORKLOAD[0]}", self.command("perf", "buildid-list", "-i", "data").stdout)
        self.assertNotIn(b"a secret", (self.folder / "data").read_bytes())

    def test_the_running_child_of_a_process_is_unwound(self):
        shell = self.start("sh", "-c", f"{shlex.join(NATIVE_WORKLOAD)} split 2; true")
        time.sleep(0.3)
        self.tool(*RECORD, "--call-graph", "dwarf", "--frequency", "499", "-p", str(shell.pid))
        self.assert_split("out.json")
        totals = self.weights("out.json", column="total")
        self.assertGreater(totals["run"], 0.95 * sum(self.weights("out.json").values()))

    @unittest.skipUnless(MAY_RECORD_KERNEL, "the kernel may not be sampled here, where threads are switched")
    def test_wall_time_agrees_with_a_stopwatch(self):
        stopwatch = self.tool(*RECORD, "--metric", "wall", "--", *NATIVE_WORKLOAD, "waits", "1")
        elapsed, napping = map(int, stopwatch.stdout.split())
        folded = self.tool("out.json", "--format", "folded", "-o", "-").stdout
        stacks = [(stack, int(weight)) for stack, _, weight in (line.rpartition(" ") for line in folded.splitlines())]
        self.assertAlmostEqual(sum(weight for _, weight in stacks) / elapsed, 1, delta=0.15)
        self.assertAlmostEqual(sum(weight for stack, weight in stacks if "nanosleep" in stack) / napping, 1, delta=0.15)

    def test_ctrl_c_ends_the_command_and_writes_the_profile(self):
        script = "echo started; while :; do :; done"
        recorder = self.start(PROGRAM, *RECORD, "-q", "--", "sh", "-c", script, stdout=subprocess.PIPE)
        recorder.stdout.readline()
        time.sleep(0.3)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(timeout=60), 0)
        self.assertTrue(json.loads((self.folder / "out.json").read_text())["profiles"])

    def test_a_command_without_samples_leaves_no_file(self):
        self.assertIn("too little CPU time", self.tool(*RECORD, "--frequency", "1", "--", "true", status=1).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_loss_at_the_very_end_is_reported(self):
        script = f"kill -STOP $PPID; {shlex.join(NATIVE_WORKLOAD)} split 1; kill -CONT $PPID"
        options = ("--call-graph", "dwarf", "--frequency", "10000")
        self.assertIn("lost", self.tool(*RECORD, *options, "--", "sh", "-c", script, status=1).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_another_user_gets_what_the_setting_allows(self):
        self.folder.chmod(0o777)
        for program in (PROGRAM, *NATIVE_WORKLOAD):
            shutil.copy(program, self.folder)
        record = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "./trace2speedscope", *RECORD)
        launch = (*record, "--", "./native_workload", "split", "1.5")
        paranoia = int(PARANOIA.read_text())
        ran = subprocess.run(launch, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False)
        # Only a patched kernel gives values above 2 a meaning.
        if paranoia > 2 and ran.returncode != 0:
            self.assertIn(f"kernel.perf_event_paranoid is {paranoia}", ran.stderr)
            return
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertEqual("only user space was sampled" in ran.stderr, paranoia >= 2)
        self.assert_split("out.json")
        of_root = self.start("sleep", "60")
        self.assertIn("user that it belongs to", self.command(*record, "-p", str(of_root.pid), status=1).stderr)

    @needs_dotnet
    def test_a_dotnet_command_has_names_and_leaves_no_map(self):
        before = perf_maps()
        self.tool(*RECORD, "--", *DOTNET_WORKLOAD, "split", "3")
        self.assert_split("out.json")
        self.assertEqual(perf_maps() - before, set())

    @needs_dotnet
    def test_a_running_dotnet_process_is_asked_for_its_names(self):
        process = self.start(*DOTNET_WORKLOAD, "split", "60", stdout=subprocess.PIPE)
        process.stdout.readline()
        time.sleep(0.5)
        self.tool(*RECORD, "-p", str(process.pid), "--duration", "1.5s")
        self.assert_split("out.json")
        self.assertFalse(Path(f"/tmp/perf-{process.pid}.map").exists())

    @needs_dotnet
    def test_every_run_of_a_dotnet_command_has_names(self):
        self.tool(*RECORD, "--runs", "3", "--", *DOTNET_WORKLOAD, "split", "0.5")
        rows = json.loads(self.tool("check", "out.json", "out.json", "--json").stdout)["rows"]
        sixty = next(row for row in rows if row["name"].endswith(".Sixty"))
        stored = json.loads(self.tool("top", "out.json", "--json", "-n", "0").stdout)
        unnamed = sum(row["self"] for row in stored["rows"] if row["name"] == "jit!?")
        # All the runs together have less unnamed code than one run has of this method.
        self.assertLess(unnamed, sixty["old"])

    def test_processes_too_short_for_a_sample_still_count_in_a_check(self):
        def command(count):
            return f"sh -c '{NATIVE_WORKLOAD[0]} split 0.1; for i in $(seq {count}); do /bin/true; done'"

        words = ("--recorder", "perf", "--frequency", "100", "--runs", "1", "--json")
        ran = self.tool("check", *words, "--commands", command(2000), command(1))
        result = json.loads(ran.stdout)
        self.assertGreater(result["old_total"], 2 * result["new_total"])

    def test_repeated_runs_get_no_standard_input(self):
        (self.folder / "input").write_text("only for the first")
        run = f"cat >>seen; {NATIVE_WORKLOAD[0]} split 0.1"
        ran = self.command("sh", "-c", '"$@" <input', "sh", PROGRAM, *RECORD, "--runs", "2", "--", "sh", "-c", run)
        self.assertIn("repeated runs get no standard input", ran.stderr)
        self.assertEqual((self.folder / "seen").read_text(), "")

    def test_a_new_command_that_hangs_is_no_pass(self):
        work = f"{NATIVE_WORKLOAD[0]} split 0.1"
        words = ("--recorder", "perf", "--runs", "1", "--duration", "3s")
        ran = self.tool("check", *words, "--commands", work, f"sh -c '{work}; exec sleep 60'", status=4)
        self.assertIn("did not end within --duration", ran.stderr)

    def test_split_dwarf_is_named_as_unread(self):
        source = ROOT / "tests/workloads/native/gate.cpp"
        self.command("g++", "-O1", "-g", "-gsplit-dwarf", source, "-o", "app")
        ran = self.tool(*RECORD, "--view", "readable", "--", "./app", "same", "100", "0")
        self.assertIn("-gsplit-dwarf has moved them to .dwo files", ran.stderr)
