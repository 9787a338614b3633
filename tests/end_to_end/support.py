"""What the end-to-end tests share. scripts/end-to-end sets T2S_PROGRAM and T2S_WORKLOADS."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["T2S_PROGRAM"]
WORKLOADS = Path(os.environ["T2S_WORKLOADS"])
DOTNET_WORKLOAD = ["dotnet", str(WORKLOADS / "Workload.dll")]
NATIVE_WORKLOAD = [str(Path(PROGRAM).parent / "native_workload")]
# A baseline is recorded before the runs that it is compared with, and a machine's speed can change in between. So the
# tests of the CI recipe let this much growth pass, and plant one of several times as much.
RECORDED_APART = {"FAIL_OVER": "50"}
needs_dotnet = unittest.skipUnless((WORKLOADS / "Workload.dll").exists(), "there is no .NET SDK")


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, *words, status=0, env=None):
        environment = {**os.environ, **(env or {})}
        ran = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=300, check=False
        )
        self.assertEqual(ran.returncode, status, ran.stderr)
        return ran

    def tool(self, *words, status=0, env=None):
        return self.command(PROGRAM, *words, status=status, env=env)

    def start(self, *words, **options):
        process = subprocess.Popen(words, cwd=self.folder, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def weights(self, *words, column="self"):
        """By the last part of each function's name."""
        weights = {}
        for row in json.loads(self.tool("top", "--json", *words).stdout)["rows"]:
            name = row["name"].replace("::", ".").rpartition(".")[2]
            weights[name] = weights.get(name, 0) + row[column]
        return weights

    def assert_split(self, *words):
        weights = {name.lower(): weight for name, weight in self.weights(*words).items()}
        total = weights["sixty"] + weights["thirty"] + weights["ten"]
        self.assertGreater(total, 0.8 * sum(weights.values()))
        for name, share in (("sixty", 60), ("thirty", 30), ("ten", 10)):
            self.assertAlmostEqual(100 * weights[name] / total, share, delta=5)
