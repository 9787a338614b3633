"""`record --children` against the real SDK. The test framework and BenchmarkDotNet come from NuGet."""

import json
import shutil
import time

from support import DOTNET_WORKLOAD, ROOT, InFolder, needs_dotnet

# `record` would keep this machine's own choice about the compiler's server, so it is cleared.
PLAIN_SDK = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "UseSharedCompilation": ""}


@needs_dotnet
class Children(InFolder):
    def record(self, *command):
        return self.tool("record", "--children", "--keep-trace", "t.zip", "-o", "p.json", "--", *command, env=PLAIN_SDK)

    def copy_project(self, name):
        shutil.copytree(ROOT / "tests/workloads" / name, self.folder, dirs_exist_ok=True)

    def totals(self, *words):
        rows = json.loads(self.tool("top", "--json", "t.zip", *words).stdout)["rows"]
        return {row["name"]: row["total"] for row in rows}

    def assert_named(self, *words):
        """A stub of the runtime has no name even in a whole trace, and an idle thread may wait in one."""
        totals = self.totals("--no-waits", *words)
        self.assertLess(sum(total for name, total in totals.items() if "?" in name), 0.05 * max(totals.values()))

    def test_dotnet_build_gives_the_compiler_and_dotnet_test_the_test(self):
        self.copy_project("unit_tests")
        self.record("dotnet", "build")
        self.assertIn("Microsoft.CodeAnalysis.CommonCompiler.Run", self.totals("--process", "csc"))
        self.assert_named("--process", "csc")

        self.assertIn("Passed!", self.record("dotnet", "test", "--no-build").stdout)
        self.assertGreater(self.totals("--process", "testhost")["UnitTests.SlowTests.SortsForASecond"], 0.9e9)
        self.assert_named("--process", "testhost")

    def test_a_benchmark_in_a_process_of_its_own(self):
        self.copy_project("benchmarks")
        self.command("dotnet", "build", "-c", "Release", "--disable-build-servers", "-o", "out", env=PLAIN_SDK)
        self.record("dotnet", "out/Benchmarks.dll", "--job", "Dry", "--buildTimeout", "280")
        self.assertNotIn("Sorting.ShuffleAndSort", self.totals("--process", "Benchmarks"))
        self.assertIn("Sorting.ShuffleAndSort", self.totals())
        self.assert_named("--include", "ShuffleAndSort")

    def test_a_killed_child_has_names_for_precompiled_code_too(self):
        ran = self.record(*DOTNET_WORKLOAD, "killer", "3")
        self.assertIn("the trace is cut off", ran.stderr)
        totals = self.totals("--thread", "Cruncher")
        self.assertGreater(totals["Workload.Split.Run"], 1e9)
        self.assertEqual(totals["System.Threading.Thread.StartCallback"], max(totals.values()))
        self.assert_named("--thread", "Cruncher")

    def test_a_server_neither_holds_us_up_nor_has_its_later_children_wait(self):
        workload = " ".join(f"'{word}'" for word in DOTNET_WORKLOAD)
        server = f"{workload} split 0.1; until [ -e go ] || [ ! -e server ]; do sleep 0.1; done; {workload} split 0.1"
        (self.folder / "server").write_text(f"{server} && touch done")
        ran = self.record("sh", "-c", f"sh server >log 2>&1 & {workload} split 1")
        self.assertIn("sh left processes running", ran.stderr)
        (self.folder / "go").touch()
        for _ in range(600):
            if (self.folder / "done").exists():
                return
            time.sleep(0.1)
        self.fail("the server's child never ran")
