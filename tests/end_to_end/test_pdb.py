"""Inlined calls and lines from a PDB that clang and lld wrote, against llvm-symbolizer at every byte of code."""

import json
import shutil
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from support import PROGRAM, ROOT, InFolder

# Version 14, which is Debian 12's default, gives most inlined calls the line of their next piece of code.
SYMBOLIZER = "llvm-symbolizer-19"
# Without a prologue, a function's first two lines start at one byte. LLVM gives that byte to the line that has no code.
OPTIONS = ("-g", "-gcodeview", "-fno-exceptions", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer")


@unittest.skipUnless(all(map(shutil.which, ("clang", "lld-link", SYMBOLIZER))), "clang, lld or llvm-19 is missing")
class WindowsPdb(InFolder):
    maxDiff = None

    def reference_chains(self, target, level):
        """Builds the program and its trace. A chain is a list of (function, file, line), the outermost first."""
        source = str(ROOT / "tests/workloads/windows/program.cpp")
        self.command("clang", f"--target={target}", level, *OPTIONS, "-c", source, "-o", "p.obj")
        self.command("lld-link", "/debug", "/nodefaultlib", "/entry:start", "/subsystem:console", "p.obj")
        offsets = self.command(str(Path(PROGRAM).parent / "sample_every_byte"), "p.pdb", "p.etl").stdout
        words = (SYMBOLIZER, "--obj=p.exe", "--relative-address", "--output-style=JSON", "--functions=short")
        answers = subprocess.run(words, input=offsets, cwd=self.folder, capture_output=True, text=True, check=True)
        return [
            [
                (call["FunctionName"], Path(call["FileName"]).name, call["Line"])
                for call in reversed(json.loads(answer)["Symbol"])
            ]
            for answer in answers.stdout.splitlines()
        ]

    def stacks(self, *options):
        folded = self.tool("p.etl", "--count-samples", "--strict", "--format", "folded", "-o", "-", *options).stdout
        lines = folded.replace("[truncated];", "").splitlines()
        return {stack: int(count) for stack, _, count in (line.rpartition(" ") for line in lines)}

    def compare(self, target, level):
        chains = self.reference_chains(target, level)
        self.assertGreaterEqual(max(map(len, chains)), 2 if level == "-O0" else 5)
        self.assertEqual(self.stacks(), Counter(chain[0][0] for chain in chains))
        self.assertEqual(self.stacks("--view", "readable"), Counter(";".join(c[0] for c in chain) for chain in chains))

        top = self.tool("top", "p.etl", "--count-samples", "--by", "line", "--json", "-n", "0")
        rows = json.loads(top.stdout)["rows"]
        rows = {(row["name"], Path(row["file"]).name, row["line"] or 0): row for row in rows if row["file"]}
        self.assertEqual({key: row["self"] for key, row in rows.items() if row["self"]}, Counter(c[-1] for c in chains))
        totals = Counter(call for chain in chains for call in set(chain))
        self.assertEqual({key: row["total"] for key, row in rows.items()}, totals)

    def test_optimised_64_bit_code(self):
        self.compare("x86_64-pc-windows-msvc", "-O2")

    def test_optimised_32_bit_code(self):
        self.compare("i686-pc-windows-msvc", "-O2")

    def test_arm_code(self):
        self.compare("aarch64-pc-windows-msvc", "-O2")

    def test_unoptimised_code(self):
        self.compare("x86_64-pc-windows-msvc", "-O0")
