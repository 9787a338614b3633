"""Source lines, from the real runtime's maps and the real compiler's PDB."""

import json
import shutil

from support import ROOT, WORKLOADS, InFolder, needs_dotnet

SOURCE = (ROOT / "tests/workloads/dotnet/Lines.cs").read_text().splitlines()


@needs_dotnet
class Lines(InFolder):
    def totals(self, *words):
        """By the comment at the end of each line of Lines.cs."""
        totals = {}
        for row in json.loads(self.tool("top", "--by", "line", "--json", *words).stdout)["rows"]:
            if row.get("file") == "Lines.cs" and row.get("line"):
                comment = SOURCE[row["line"] - 1].partition("// ")[2]
                totals[comment] = totals.get(comment, 0) + row["total"]
        return totals

    def record(self, seconds):
        options = ("--events", "alloc", "--view", "readable", "--keep-trace", "t.nettrace", "-o", "p.json")
        self.tool("record", *options, "--", "dotnet", "app/Workload.dll", "lines", seconds)

    def build(self, folder, *options):
        project = ROOT / "tests/workloads/dotnet"
        quietly = ("-v", "quiet", "--disable-build-servers", "--artifacts-path", self.folder / "artifacts")
        self.command("dotnet", "build", project, "-c", "Release", *quietly, "-o", self.folder / folder, *options)

    def test_a_recording_has_the_lines_of_calls_lambdas_awaits_and_allocations(self):
        shutil.copytree(WORKLOADS, self.folder / "app", ignore=shutil.ignore_patterns("artifacts"))
        self.record("6")
        totals = self.totals("t.nettrace")
        for line, seconds in (("three parts", 3), ("one part", 1), ("lambda", 1), ("after await", 1)):
            self.assertAlmostEqual(totals[line] / 1e9, seconds, delta=0.25, msg=line)
        self.assertAlmostEqual(totals["shares an entry of the map with the line above"] / 1e9, 4, delta=0.25)
        # The sampler stops a varying share of the samples only once Churn has returned, so those have no line of it.
        in_churn = self.weights("t.nettrace", "--view", "readable", column="total")["Churn"]
        self.assertAlmostEqual(totals["loop"] / in_churn, 1, delta=0.05)
        self.assertAlmostEqual(self.totals("t.nettrace", "--metric", "alloc")["allocation"], 40e6, delta=10e6)
        self.assertEqual(self.totals("p.json"), totals)

    def test_an_embedded_pdb_is_read_and_that_of_another_build_is_refused(self):
        self.build("app", "-p:DebugType=embedded")
        self.assertEqual(list(self.folder.rglob("*.pdb")), [])
        self.record("1.5")
        totals = self.totals("t.nettrace")
        self.assertGreater(totals["three parts"], totals["one part"])

        (self.folder / "app").rename(self.folder / "moved")
        self.assertEqual(self.totals("t.nettrace", "--symbols", "moved"), totals)
        self.assertEqual(self.totals("t.nettrace", "--symbols", WORKLOADS), {})
        self.assertIn("another build", self.tool("top", "--by", "line", "t.nettrace", "--symbols", WORKLOADS).stderr)
