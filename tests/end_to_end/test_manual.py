"""Runs the commands that the manual and --help show, and compares the README's output with the program's."""

import os
import re
import shlex
import shutil
import subprocess
import threading
import unittest
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from support import NATIVE_WORKLOAD, PROGRAM, ROOT, WORKLOADS, InFolder
from test_perf import MAY_RECORD, MAY_RECORD_KERNEL

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HAS_DOTNET = (WORKLOADS / "Workload.dll").exists()
# scripts/release-check runs the commands that build and install.
SET_UP = re.compile(r"scripts/|cmake |sudo apt |dotnet tool ")
# What a command needs, if it matches.
NEEDS = (
    (r" -p 792|dotnet ", HAS_DOTNET, "there is no .NET SDK"),
    (r"perf\.data|^perf |--recorder perf", MAY_RECORD, "perf may not record here"),
    (r"context-switches", MAY_RECORD_KERNEL, "perf may not sample the kernel here"),
    (r"\.pprof", shutil.which("go"), "there is no Go"),
    (r"\.cpuprofile", shutil.which("node"), "there is no Node.js"),
    (r"\.jfr", shutil.which("javac"), "there is no JDK"),
)


def code_blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text().replace("\\\n", ""), re.DOTALL | re.MULTILINE)


def as_pattern(shown: str) -> str:
    """A line of three dots stands for any lines. A page's size depends on the version of the compressor."""
    lines = (r"(?:.*\n)+" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.sub(r"(?<=\.html\\ \\\()\d+", r"\\d+", "".join(lines))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


class Commands(InFolder):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "bin").mkdir()
        # perf keeps copies of what it records under the home folder.
        self.settings = {
            "PATH": f"{self.folder}/bin:{Path(PROGRAM).parent}:{os.environ['PATH']}",
            "HOME": str(self.folder),
        }

    def test_the_readme_shows_what_the_program_prints(self) -> None:
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        blocks = code_blocks(ROOT / "README.md", "console")
        self.assertEqual(len(blocks), 3)
        for block in blocks:
            steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
            script = "\n".join(["exec 2>&1", "unset COLUMNS", *(line for line, _ in steps)])
            printed = self.command("sh", "-c", script, env=self.settings).stdout
            self.assertRegex(printed, rf"\A{as_pattern(''.join(shown for _, shown in steps))}\Z")

    def test_the_commands_on_the_pages_run(self) -> None:
        blocks = [block.splitlines() for page in PAGES for block in code_blocks(page, "sh")]
        self.assertGreater(len(blocks), 30)
        self.run_blocks([[line for line in block if not SET_UP.match(line)] for block in blocks])

    def test_the_examples_in_the_help_run(self) -> None:
        manual = self.tool("--generate", "man").stdout.partition(".SH EXAMPLES")[2]
        plain = manual.replace("\\&", "").replace("\\-", "-").replace("\\(aq", "'")
        examples = re.findall(r"^trace2speedscope .*", plain, re.MULTILINE)
        self.assertGreater(len(examples), 10)
        self.run_blocks([[example] for example in examples])

    def run_blocks(self, blocks: list[list[str]]) -> None:
        self.make_programs()
        for lines in blocks:
            with self.subTest(lines):
                for pattern, is_there, complaint in NEEDS:
                    if not is_there and any(re.search(pattern, line) for line in lines):
                        self.skipTest(complaint)
                self.make_inputs(" ".join(lines))
                for line in lines:
                    self.run_line(line)

    def run_line(self, line: str) -> None:
        line = re.sub(r"--duration \d+s", "--duration 2s", line)
        if "https://" in line:
            line = line.replace("--symbols", "--offline --symbols", 1)
        with ExitStack() as stack:
            if match := re.search(r" -p \d+", line):
                line = line.replace(match[0], f" -p {stack.enter_context(self.busy_service())}")
            # Two sides that do the same work can still differ on a shared machine.
            if line.startswith("trace2speedscope check"):
                line = f"({line}\n) || test $? = 3"
            self.command("sh", "-c", line, env=self.settings)

    def make_programs(self) -> None:
        """Stand-ins for the reader's programs, which end soon whatever their arguments."""
        scripts = {name: [*NATIVE_WORKLOAD, "split", "0.1"] for name in ("program", "old", "new")}
        if HAS_DOTNET:
            for ending in ("dll", "runtimeconfig.json"):
                shutil.copy(WORKLOADS / f"Workload.{ending}", self.folder / f"testhost.{ending}")
            scripts["bin/dotnet"] = [str(shutil.which("dotnet")), "testhost.dll", "split", "0.05"]
        for name, words in scripts.items():
            (self.folder / name).write_text(f"#!/bin/sh\nexec {shlex.join(words)}\n")
            (self.folder / name).chmod(0o755)

    def make_inputs(self, text: str) -> None:
        """Some commands record over app.nettrace, so each block gets a new copy."""
        for name in ("app.nettrace", "old.nettrace", "new.nettrace"):
            shutil.copy(ROOT / "tests/data/allocations.nettrace.gz", self.folder / name)
        workloads = ROOT / "tests/workloads"
        flight_recorder = "-XX:StartFlightRecording=filename=app.jfr,settings=profile"
        recipes = {
            "PerfViewData.etl.zip": f"{Path(PROGRAM).parent}/make_etl a.etl 1 && zip -q PerfViewData.etl.zip a.etl",
            "perf.data": f"{PROGRAM} record --recorder perf --keep-trace perf.data -o p.json -- ./program",
            "cpu.pprof": f"go run {workloads}/go/profiles.go",
            "app.cpuprofile": f"node --cpu-prof --cpu-prof-name=app.cpuprofile {workloads}/node/work.js",
            "app.jfr": f"javac -d . {workloads}/java/Workload.java && java -cp . {flight_recorder} Workload varied 300",
        }
        for name, recipe in recipes.items():
            if name in text and not (self.folder / name).exists():
                self.command("sh", "-c", recipe)

    @contextmanager
    def busy_service(self) -> Iterator[int]:
        """Gives the pid of a .NET service on loopback that serves one request after another."""
        words = ["dotnet", str(WORKLOADS / "service/Service.dll")]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as service:
            assert service.stdout is not None
            client = HTTPConnection(urlsplit(service.stdout.readline().strip()).netloc)
            done = threading.Event()

            def request() -> None:
                client.request("GET", "/orders/1")
                client.getresponse().read()

            def keep_requesting() -> None:
                while not done.is_set():
                    request()

            request()
            thread = threading.Thread(target=keep_requesting)
            thread.start()
            try:
                yield service.pid
            finally:
                done.set()
                thread.join()
                client.close()
