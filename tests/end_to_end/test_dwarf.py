"""Inlined calls and lines equal llvm-symbolizer's, at every instruction of programs from real compilers."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT, InFolder

SOURCE = str(ROOT / "tests/workloads/inlining/inlining.cpp")
PRINT_CALLS = str(Path(PROGRAM).parent / "print_calls")


def output_of(*words, given=None):
    return subprocess.run(words, input=given, capture_output=True, text=True, check=True).stdout


def instructions(binary):
    """The offset in the file and the address of each instruction in .text, apart from padding."""
    section = re.search(r"\.text +PROGBITS +(\w+) (\w+)", output_of("readelf", "-SW", binary))
    shift = int(section[1], 16) - int(section[2], 16)
    listing = output_of("objdump", "-d", "--no-show-raw-insn", "-j", ".text", binary)
    found = re.findall(r"^ *(\w+):\t(?!.*(?:nop|int3|xchg +%ax,%ax))", listing, re.MULTILINE)
    return [(int(address, 16) - shift, int(address, 16)) for address in found]


def our_chains(binary, offsets):
    answers = output_of(PRINT_CALLS, binary, given=" ".join(f"{offset:x}" for offset in offsets))
    return [[line.split("\t") for line in answer.split("\n")[1:]] for answer in answers.split("\n\n")[:-1]]


def llvm_chains(binary, addresses):
    words = ("llvm-symbolizer", "--output-style=JSON", "--no-demangle", "--obj", binary)
    answers = output_of(*words, given="".join(f"{address:#x}\n" for address in addresses))
    return [
        [[call["FunctionName"], call["FileName"], call["Line"], call["StartLine"]] for call in reversed(chain)]
        for chain in (json.loads(line)["Symbol"] for line in answers.splitlines())
    ]


def comparable(chain):
    """Both tools name the outermost function from the symbol table, and a place without a line says nothing."""
    calls = [
        (name if depth else "", os.path.normpath(file) if int(line) else "", int(line), int(first_line))
        for depth, (name, file, line, first_line) in enumerate(chain)
    ]
    return [] if calls == [("", "", 0, 0)] else calls


class Dwarf(InFolder):
    def compile(self, compiler, *flags):
        self.command(compiler, "-O2", "-g", "-Wl,--build-id", *flags, SOURCE, "-o", "app")
        return str(self.folder / "app")

    def assert_as_llvm(self, binary, reference=None):
        offsets, addresses = zip(*instructions(binary), strict=True)
        ours = [comparable(chain) for chain in our_chains(binary, offsets)]
        theirs = [comparable(chain) for chain in llvm_chains(reference or binary, addresses)]
        self.assertGreater(sum(len(chain) > 2 for chain in theirs), 200)
        for address, mine, expected in zip(addresses, ours, theirs, strict=True):
            self.assertEqual(mine, expected, hex(address))

    def test_compilers_and_versions_of_dwarf(self):
        for words in (
            ("g++", "-gdwarf-4", "-no-pie"),
            ("g++", "-gdwarf-5", "-flto"),
            ("clang++", "-gdwarf-4"),
            ("clang++", "-gdwarf-5", "-ffunction-sections", "-Wl,--gc-sections"),
        ):
            with self.subTest(words):
                self.assert_as_llvm(self.compile(*words))

    def test_separate_compressed_and_shared_debug_files(self):
        app = self.compile("g++", "-gdwarf-4")
        whole = shutil.copy(app, self.folder / "whole")
        for packing in ("none", "zlib", "zlib-gnu", "zstd", "dwz"):
            with self.subTest(packing):
                shutil.copy(whole, app)
                if packing == "dwz":
                    self.command("dwz", "-m", "shared.debug", app, shutil.copy(whole, self.folder / "twin"))
                self.command("objcopy", "--only-keep-debug", app, "info")
                if packing != "dwz":
                    self.command("objcopy", f"--compress-debug-sections={packing}", "info")
                self.command("objcopy", "--strip-all", "--add-gnu-debuglink=info", app)
                self.assert_as_llvm(app, whole)
