"""Outputs in the programs that read them."""

import re
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, InFolder

TRACES = (str(ROOT / "examples/known-split.nettrace.gz"), str(ROOT / "tests/data/shop.pid.txt.gz"))
ODD_NAME = '</script>]]><b a="&amp\\N|`'


class Consumers(InFolder):
    def test_pprof_gives_our_self_weights_and_sees_the_labels(self):
        for trace in TRACES:
            self.tool(trace, "-o", "p.pb.gz")
            table = self.command("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", "p.pb.gz").stdout
            theirs = sorted(int(flat) for flat in re.findall(r"^\s*([1-9]\d*)ns ", table, re.MULTILINE))
            ours = self.tool(trace, "--format", "folded", "-o", "-", "--invert").stdout
            by_leaf = {}
            for stack, _, weight in (line.rpartition(" ") for line in ours.splitlines()):
                leaf = re.sub(r"^Process \w+;", "", stack).partition(";")[0]
                by_leaf[leaf] = by_leaf.get(leaf, 0) + int(weight)
            self.assertEqual(theirs, sorted(by_leaf.values()))
        self.assertIn("worker 1", self.command("go", "tool", "pprof", "-tags", "p.pb.gz").stdout)

    def test_graphviz_draws_the_call_graph_with_its_names_as_text(self):
        (self.folder / "odd").write_text(f"main;{ODD_NAME} 1\n")
        for trace, name in (*zip(TRACES, ("Sixty", "shop::total"), strict=True), ("odd", ODD_NAME)):
            self.tool(trace, "-o", "g.dot")
            drawn = self.command("dot", "-Tsvg", "g.dot")
            self.assertEqual(drawn.stderr, "")
            self.assertIn(name, "".join(ElementTree.fromstring(drawn.stdout).itertext()))

    def test_unzip_opens_our_archives_and_we_open_zips(self):
        self.tool(TRACES[0], "-o", "p.speedscope.json.zip")
        plain = self.tool(TRACES[0], "-o", "-").stdout
        self.assertEqual(self.command("unzip", "-p", "p.speedscope.json.zip", "p.speedscope.json").stdout, plain)
        self.command("sh", "-c", 'gzip -dc "$0" >t; zip -q -fz wide.zip t; zip -q - t | cat >streamed.zip', TRACES[0])
        for archive in ("wide.zip", "streamed.zip"):
            # A profile says which file it came from.
            expected = plain.replace(Path(TRACES[0]).name, archive)
            self.assertEqual(self.tool(archive, "--strict", "-o", "-").stdout, expected)

    def test_the_locale_changes_nothing(self):
        words = (TRACES[1], "--include", "INDEX_NAMES|main", "--min-percent", "0.5", "--format", "SVG", "-o", "-")
        plain = self.tool(*words, env={"LC_ALL": "C"})
        for name in ("fr_FR", "tr_TR"):
            self.command("localedef", "-i", name, "-f", "UTF-8", f"./{name}.UTF-8")
            settings = {"LOCPATH": str(self.folder), "LC_ALL": f"{name}.UTF-8"}
            self.assertEqual(self.command("locale", "decimal_point", env=settings).stdout, ",\n")
            local = self.tool(*words, env=settings)
            self.assertEqual((local.stdout, local.stderr), (plain.stdout, plain.stderr))
