"""The GitHub action's steps, run with the commands and variables of action.yml, and the release's scripts."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from support import PROGRAM, RECORDED_APART, ROOT, InFolder

ACTION = (ROOT / "action.yml").read_text()
DEFAULTS = dict(re.findall(r'^  ([\w-]+):\n    description: .*\n    default: "?([^"\n]*)', ACTION, re.MULTILINE))
VERSION = subprocess.check_output([PROGRAM, "--version"], text=True).split()[1]
PACKAGE = f"trace2speedscope-{VERSION}-linux-{platform.machine()}.tar.gz"
HOSTILE = "$(touch hacked) `touch hacked`; touch hacked\nverdict=pass\n<b>*"
SAME, SLOWER = "./gate hot 100 0", "./gate hot 100 4000"


def pack_program(folder: Path) -> Path:
    folder.mkdir(parents=True)
    with tarfile.open(folder / PACKAGE, "w:gz", compresslevel=0) as archive:
        archive.add(Path(PROGRAM).resolve(), "top/bin/trace2speedscope")
        archive.add(ROOT / "LICENSE", "top/share/doc/trace2speedscope/licences/a-library")
    return folder / PACKAGE


class Step(InFolder):
    def step(self, script: str, status: int, **context: str) -> subprocess.CompletedProcess[str]:
        """Does the runner's part: `context` has the inputs, and github.action_repository."""
        run, settings = re.search(rf"run: '(.*/{script}\")'\n +env:\n((?: {{8}}.*\n)+)", ACTION).groups()
        values = {**DEFAULTS, **context}
        env = {
            variable: values.get(name.replace("-", "_"), "")
            for variable, name in re.findall(r"(\w+): \$\{\{ \w+\.([\w-]+) }}", settings)
        }
        for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"):
            env[name] = str(self.folder / name)
            Path(env[name]).write_text("")
        env |= {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_SERVER_URL": self.folder.as_uri(),
            "RUNNER_TEMP": str(self.folder),
            "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}",
        }
        ran = self.command("bash", "-c", run, status=status, env=env)
        self.assertFalse((self.folder / "hacked").exists())
        self.summary = (self.folder / "GITHUB_STEP_SUMMARY").read_text()
        self.outputs = dict(line.split("=", 1) for line in (self.folder / "GITHUB_OUTPUT").read_text().splitlines())
        return ran


class Install(Step):
    def assert_installed(self) -> None:
        folder = Path((self.folder / "GITHUB_PATH").read_text().strip())
        self.assertTrue(folder.is_relative_to(self.folder))
        self.assertIn(VERSION, self.command(folder / "trace2speedscope", "--version").stdout)

    def test_a_package_may_have_any_name(self) -> None:
        name = f"-{HOSTILE}:"
        self.assertIn("is not a file", self.step("install", 1, package=name).stderr)
        pack_program(self.folder / "packed").rename(self.folder / name)
        self.step("install", 0, package=name)
        self.assert_installed()

    def test_a_release_is_installed_only_with_its_checksum(self) -> None:
        self.assertIn("cannot download", self.step("install", 1, action_repository="a/b").stderr)
        package = pack_program(self.folder / f"a/b/releases/download/v{VERSION}")
        sums = package.with_name("SHA256SUMS")
        sums.write_text(f"{'0' * 64}  {PACKAGE}\n")
        self.assertIn("checksum", self.step("install", 1, action_repository="a/b").stderr)
        self.assertEqual((self.folder / "GITHUB_PATH").read_text(), "")
        sums.write_text(f"{'0' * 64}  other\n{hashlib.sha256(package.read_bytes()).hexdigest()}  {PACKAGE}\n")
        self.step("install", 0, action_repository="a/b")
        self.assert_installed()


class Check(Step):
    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.gate = Path(folder.name) / "gate"
        flags = ("-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
        subprocess.run(["g++", *flags, ROOT / "tests/workloads/native/gate.cpp", "-o", cls.gate], check=True)
        words = (PROGRAM, "record", "--recorder", "perf", "-o", "-", "--", cls.gate, "same", "50", "0")
        tried = subprocess.run(words, capture_output=True, text=True, check=False)
        if tried.returncode != 0 and "perf_event_paranoid" in tried.stderr:
            raise unittest.SkipTest("perf events are not allowed here")

    def setUp(self) -> None:
        super().setUp()
        shutil.copy(self.gate, self.folder)

    def check(self, status: int, **inputs: str) -> subprocess.CompletedProcess[str]:
        usual = {"recorder": "perf", "tolerance": RECORDED_APART["FAIL_OVER"]}
        return self.step("check", status, **(usual | inputs))

    def assert_regression(self) -> None:
        self.assertEqual(self.outputs["verdict"], "regression")
        self.assertIn(r"The culprit is gate::index\_names", self.summary)
        self.assertIn("index_names", Path(self.outputs["page"]).read_text())

    def test_a_first_run_gives_the_baseline_of_later_ones(self) -> None:
        baseline = f"-{HOSTILE}.gz"
        self.check(0, command=SAME, baseline=baseline)
        self.assertEqual(self.outputs["verdict"], "none")
        self.assertRegex(self.summary, r"(?s)^## No baseline.*gate::")
        self.assertIn("<html", Path(self.outputs["page"]).read_text())
        shutil.copy(self.outputs["profile"], self.folder / baseline)
        self.check(0, command=SAME, baseline=baseline, tolerance="500")
        self.assertEqual(self.outputs["verdict"], "pass")
        self.check(3, command=SLOWER, baseline=baseline)
        self.assert_regression()

    def test_two_commands_are_compared(self) -> None:
        self.check(3, command=SLOWER, baseline_command=SAME)
        self.assert_regression()

    def test_a_failed_command_gives_no_verdict_and_no_baseline(self) -> None:
        for old in ("", SAME):
            self.check(4, command=f"sh -c '{SAME}; exit 9'", baseline_command=old, runs="1")
            self.assertEqual(self.outputs, {"verdict": "none"})
            self.assertIn("A command failed", self.summary)

    def test_a_command_has_the_same_words_with_either_baseline(self) -> None:
        script = self.folder / "print words"
        script.write_text(f"#!/bin/sh\nprintf '%s\\0' \"$@\" >words\nexec {SAME}\n")
        script.chmod(0o755)
        line = f"./print\\ words '{HOSTILE}' \"a\\\"b\\c\\$\" '' \\\n $HOME\t`id` * é\\;\n"
        for old in ("", SAME):
            self.check(0, command=line, baseline_command=old, runs="1", tolerance="500")
            words = (self.folder / "words").read_text().split("\0")[:-1]
            self.assertEqual(words, [HOSTILE, 'a"b\\c$', "", "$HOME", "`id`", "*", "é;"])
            (self.folder / "words").unlink()

    def test_a_config_file_reaches_both_commands(self) -> None:
        (self.folder / HOSTILE).write_text('title = "Nightly"\ntolerance = 77\n')
        self.check(0, command=SAME, config=HOSTILE, runs="1")
        baseline = self.outputs["profile"]
        self.assertIn("Nightly", self.tool("info", baseline).stdout)
        self.check(0, command="./gate hot 50 0", config=HOSTILE, runs="1", baseline=baseline, tolerance="")
        self.assertIn("77%", self.summary)

    def test_bad_inputs_are_refused(self) -> None:
        cases = [{name: HOSTILE} for name in ("command", "baseline_command", "recorder", "runs", "tolerance", "config")]
        for inputs in (*cases, {"command": " "}, {"command": "'"}, {"baseline": "file"}):
            with self.subTest(inputs):
                ran = self.check(2, **({"command": SAME, "baseline_command": SAME} | inputs))
                self.assertIn("error: ", ran.stderr)
                self.assertEqual(self.outputs, {"verdict": "none"})
                self.assertIn("could not be made", self.summary)


class Release(InFolder):
    def test_no_expression_is_pasted_into_shell_text(self) -> None:
        for text in (ACTION, (ROOT / ".github/workflows/release.yml").read_text()):
            lines = re.findall(r"\brun: (.*)", text)
            self.assertGreater(len(lines), 1)
            for line in lines:
                self.assertNotRegex(line, r"^[|>]|\$\{\{")

    def test_a_tag_must_name_the_version(self) -> None:
        self.assertIn(f"must be v{VERSION}", self.command(ROOT / "scripts/release", HOSTILE, status=2).stderr)

    @unittest.skipUnless(shutil.which("dotnet"), "there is no .NET SDK")
    def test_dotnet_installs_the_tool_from_a_folder(self) -> None:
        pack_program(self.folder / "dist")
        self.command(ROOT / "scripts/package-dotnet", "dist")
        env = {"DOTNET_CLI_HOME": str(self.folder), "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}
        self.command(
            "dotnet", "tool", "install", "--tool-path", "tools", "--source", "dist", "trace2speedscope", env=env
        )
        example = ROOT / "examples/known-split.nettrace.gz"
        self.assertIn("Sixty", self.command(self.folder / "tools/trace2speedscope", "top", example).stdout)
        self.assertTrue(list(self.folder.glob("tools/.store/**/licences/a-library")))
