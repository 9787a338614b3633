"""`record` against the real runtime."""

import json
import os
import pty
import select
import shutil
import signal
import subprocess
import time
import unittest

from support import DOTNET_WORKLOAD, PROGRAM, RECORDED_APART, ROOT, WORKLOADS, InFolder, needs_dotnet

# On a busy virtual machine the runtime takes as few as 250 samples a second, and shares need some thousands.
LONG_ENOUGH = "10"


@needs_dotnet
class Record(InFolder):
    def running_workload(self, seconds="60", **options):
        process = self.start(*DOTNET_WORKLOAD, "split", seconds, stdout=subprocess.PIPE, **options)
        process.stdout.readline()
        return process

    def recorder_of(self, process, seconds="2"):
        recorder = self.start(PROGRAM, "record", "-p", str(process.pid), "-o", "p.json", stderr=subprocess.PIPE)
        while sum(path.stat().st_size for path in self.folder.glob(".t2s-*")) == 0:
            self.assertIsNone(recorder.poll())
            time.sleep(0.05)
        time.sleep(float(seconds))
        return recorder

    def test_launch_gives_the_known_split(self):
        ran = self.tool("record", "--strict", "-o", "p.json", "--", *DOTNET_WORKLOAD, "split", LONG_ENOUGH)
        self.assertEqual(ran.stdout, "started\n")
        self.assert_split("p.json")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["p.json"])

    def test_attach_for_a_while_leaves_the_process_running(self):
        process = self.running_workload(env={**os.environ, "TMPDIR": str(self.folder)})
        self.assertIn(f"{process.pid}  Workload", self.tool("record", "--list").stdout)
        self.tool("record", "-p", str(process.pid), "--duration", f"00:00:{LONG_ENOUGH}", "--strict", "-o", "p.json")
        self.assert_split("p.json")
        self.assertIsNone(process.poll())

    def test_ctrl_c_gives_a_whole_profile(self):
        process = self.running_workload()
        recorder = self.recorder_of(process, LONG_ENOUGH)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(60), 0)
        self.assert_split("p.json")
        self.assertIsNone(process.poll())

    def test_the_process_exits(self):
        self.assertEqual(self.recorder_of(self.running_workload(LONG_ENOUGH)).wait(60), 0)
        self.assert_split("p.json")

    def test_the_process_is_killed(self):
        process = self.running_workload()
        recorder = self.recorder_of(process)
        process.kill()
        self.assertEqual(recorder.wait(60), 0)
        self.assertIn(b"method names are missing", recorder.stderr.read())
        self.assertGreater(sum(self.weights("p.json").values()), 1e9)

    def test_the_process_survives_our_death(self):
        process = self.running_workload("4")
        self.recorder_of(process).kill()
        self.assertEqual(process.wait(60), 0)

    def test_diagnostics_turned_off(self):
        process = self.running_workload(env={**os.environ, "DOTNET_EnableDiagnostics": "0"})
        self.assertIn("DOTNET_EnableDiagnostics=0", self.tool("record", "-p", str(process.pid), status=1).stderr)

    def test_a_failed_command_still_gives_its_profile(self):
        ran = self.tool("record", "-o", "p.json", "--", *DOTNET_WORKLOAD, "fail", "0.3", "7", status=4)
        self.assertIn("status 7", ran.stderr)
        self.assertIn("Sixty", self.weights("p.json"))

    def test_children_of_the_command_do_not_hang(self):
        ran = self.tool("record", "-o", "p.json", "--", *DOTNET_WORKLOAD, "parent", "0.3")
        self.assertEqual(ran.stdout, "started\nstarted\n")
        self.assertIn("add --children", ran.stderr)

    def test_a_kept_trace_knows_the_names_of_threads_and_of_the_application(self):
        self.tool("record", "--keep-trace", "t.nettrace", "-o", "p.json", "--", *DOTNET_WORKLOAD, "named", "1")
        rows = self.tool("top", "t.nettrace", "--by", "thread", "--view", "readable", "--process", "Workload").stdout
        self.assertRegex(rows, r"Workload \(\d+\) · Cruncher")

    def test_the_command_reads_the_terminal_and_ctrl_c_keeps_the_names(self):
        pid, terminal = pty.fork()
        if pid == 0:
            os.chdir(self.folder)
            os.execv(PROGRAM, [PROGRAM, "record", "--strict", "-o", "p.json", "--", *DOTNET_WORKLOAD, "echo", "60"])
        self.addCleanup(os.close, terminal)
        seen = b""
        for typed, answer in ((b"", b"started"), (b"hello\n", b"read hello"), (b"", b"Recording"), (b"\x03", b"Wrote")):
            os.write(terminal, typed)
            while answer not in seen:
                self.assertTrue(select.select([terminal], [], [], 60)[0], seen)
                seen += os.read(terminal, 4096)
        self.assertEqual(os.waitpid(pid, 0)[1], 0)
        self.assertIn("Main", self.weights("p.json"))

    def test_allocations_exceptions_and_contention(self):
        for metric in ("alloc", "exceptions", "contention"):
            self.tool("record", "--metric", metric, "-o", f"{metric}.json", "--", *DOTNET_WORKLOAD, "alloc")
        allocated = self.weights("alloc.json", column="total")
        self.assertAlmostEqual(allocated["MakeArrays"], 600e6, delta=60e6)
        self.assertAlmostEqual(allocated["MakeNodes"], 300e6, delta=30e6)
        thrown = self.weights("exceptions.json")
        self.assertEqual((thrown["FormatException"], thrown["TimeoutException"]), (80, 20))
        self.assertGreater(self.weights("contention.json", column="total")["Contend"], 100e6)

    def test_no_waits_leaves_the_one_busy_thread(self):
        self.tool("record", "-o", "p.json", "--", *DOTNET_WORKLOAD, "waits", LONG_ENOUGH)
        self.assertGreater(sum(self.weights("p.json").values()), 15 * float(LONG_ENOUGH) * 1e9)
        self.assert_split("p.json", "--no-waits")

    def test_the_ci_recipe_fails_only_on_a_regression(self):
        def recipe(extra, status):
            words = (str(ROOT / "examples/profile-in-ci.sh"), "out", "baseline.json.gz")
            gate = ("dotnet", str(WORKLOADS / "gate/Gate.dll"), "hot", "600", extra)
            return self.command(*words, *gate, status=status, env={"TRACE2SPEEDSCOPE": PROGRAM, **RECORDED_APART})

        self.assertIn("`Gate.Stages.Checksum`", recipe("0", 0).stdout)
        self.assertIn("<svg", (self.folder / "out/flames.svg").read_text())
        shutil.copy(self.folder / "out/profile.speedscope.json.gz", self.folder / "baseline.json.gz")
        recipe("0", 0)
        self.assertIn("The culprit is Gate.Stages.IndexNames", recipe("1000", 3).stdout)
        self.assertIn("<svg", (self.folder / "out/changes.svg").read_text())

    @unittest.skipUnless(shutil.which("dotnet-trace"), "dotnet-trace is not on the PATH")
    def test_dotnet_trace_finds_the_same_stacks_in_a_kept_trace(self):
        self.tool("record", "--keep-trace", "t.nettrace", "-o", "p.json", "--", *DOTNET_WORKLOAD, "waits", "2")
        self.command("dotnet-trace", "convert", "t.nettrace", "--format", "Speedscope")
        rows = json.loads(self.tool("diff", "--json", "t.speedscope.json", "p.json").stdout)["rows"]
        apart = sum(abs(row["old_total"] - row["new_total"]) for row in rows)
        self.assertLess(apart, 0.01 * sum(row["old_total"] for row in rows))
