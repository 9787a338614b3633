#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {

using Names = std::vector<std::string>;

TEST_CASE("the output is named after the input, and its ending picks the format", "[cli]") {
  Sandbox box;
  for (const char* name : {"d/app.nettrace", "d/my.app.etl.zip", "d/x.perf.txt.gz"})
    box.write(name, nettrace_specimen());
  const Ran ran = box.run(
      "t2s d/app.nettrace && t2s convert d/my.app.etl.zip --format SVG -q && t2s -q d/x.perf.txt.gz --format pprof");
  CHECK(ran.out.empty());
  CHECK_THAT(
      ran.err,
      has("Read d/app.nettrace (nettrace): 12 samples, 2 threads, 12.0 ms wall. Also there, for --metric: alloc") &&
          has("Wrote d/app.speedscope.json") && has("speedscope.app") && !has("my.app.svg"));
  CHECK(box.run("LC_ALL=C ls d").out ==
        "app.nettrace\napp.speedscope.json\nmy.app.etl.zip\nmy.app.svg\nx.pb.gz\nx.perf.txt.gz\n");
  CHECK(box.run("t2s d/app.nettrace -o a.FOLDED.gz && gzip -dc a.FOLDED.gz | head -n 1").out == "T.Main;?!? 6000000\n");
  CHECK(box.succeed("cat d/app.nettrace | t2s -") ==
        replace_all(box.read("d/app.speedscope.json"), R"("name":"app.nettrace",)", ""));
}

TEST_CASE("a profile has one name for each thread, short frames, and no command line", "[cli]") {
  Sandbox box;
  box.write("t", nettrace_specimen());
  const std::string json = box.run("t2s t -o -").out;
  CHECK(parse_speedscope(json).at(1).name == "app (42) · Thread (2) · 6.00 ms wall");
  CHECK_THAT(json, has(R"({"name":"T.Main","file":"App"})"));
  for (const std::string line :
       {"t -o - --format speedscope", "t -o - --format chromium", "t -o - --format html", "t -o - --format svg",
        "t -o - --format dot", "t -o - --format pprof | gzip -dc", "info t --json", "info t"}) {
    CAPTURE(line);
    CHECK_THAT(with_blocks_unpacked(box.succeed("exec 2>&1; t2s " + line)), has("app") && !has("secret"));
  }
  CHECK_THAT(box.run("t2s t -o - --keep-command-line").out, has("--password secret"));
  const std::vector<ParsedProfile> summed =
      parse_speedscope(box.run("t2s t t -o - --all-threads --count-samples --names full").out);
  REQUIRE(summed.size() == 1);
  CHECK(summed.front().name == "app (42) · all threads · 24 samples");
  CHECK(summed.front().stacks.at("App!T.Main();App!T.Work()") == 6);
}

TEST_CASE("bad usage is status 2, and is found before the trace is read", "[cli]") {
  Sandbox box;
  for (const auto& [arguments, message] :
       std::vector<std::pair<std::string, std::string>>{{"", "expected"},
                                                        {"a --bogus", "no option --bogus"},
                                                        {"a b", "need -o"},
                                                        {"a --format png", "not one of"},
                                                        {"a --include 'x(['", "at character 3"},
                                                        {"a --group x", "no arrow"},
                                                        {"a --group 'x->$1'", "no such capture"},
                                                        {"a --from 5", "--from: '5' is not a time"},
                                                        {"a --from 2s --to 1s", "later than --from"},
                                                        {"a --max-size big", "not a size"},
                                                        {"a --jobs 0", "from 1 to"},
                                                        {"diff a", "OLD NEW"},
                                                        {"top a --json --markdown", "choose one"},
                                                        {"- - -o x", "only once"},
                                                        {"record", "either -p PID or"},
                                                        {"record -o - -- true", "keeps standard output"},
                                                        {"record --metric cpu -- true", "cannot measure"}}) {
    CAPTURE(arguments);
    const Ran ran = box.run("t2s " + arguments);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has(message));
  }
  CHECK(box.names().empty());
}

TEST_CASE("`help` gives help, and a mistyped command is called one", "[cli]") {
  Sandbox box;
  CHECK(box.succeed("t2s help top") == box.succeed("t2s top --help"));
  const Ran mistyped = box.run("t2s reprot app.nettrace");
  CHECK(mistyped.status == 2);
  CHECK_THAT(mistyped.err, has("'reprot' is neither a file nor a command") && has("report"));
  box.write("help", "a;b 1\n");
  CHECK(box.succeed("t2s help --format folded -o -") == "a;b 1\n");
}

TEST_CASE("bad input is status 1, names the file, and harms no output", "[cli]") {
  Sandbox box;
  box.write("empty", "");
  box.write("junk", "\x01\x02\x03");
  box.write("cut", nettrace_specimen().substr(0, 1500));
  box.write("cpu", perf_specimen());
  box.write("out", "old");
  for (const auto& [arguments, message] :
       std::vector<std::pair<std::string, std::string>>{{"missing", "missing: cannot open"},
                                                        {"empty", "empty: is empty"},
                                                        {".", "never added together"},
                                                        {"junk", "junk: is in an unknown format"},
                                                        {"cut --strict", "cut: the trace is cut off"},
                                                        {"cpu cut", "never added together"},
                                                        {"cpu --input-format etl", "cpu: at byte 0"}}) {
    CAPTURE(arguments);
    const Ran ran = box.run("t2s -o out " + arguments);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has(message));
  }
  CHECK(box.read("out") == "old");
  CHECK(box.names() == Names{"cpu", "cut", "empty", "junk", "out"});
  CHECK(box.run("t2s -q cut -o out").err.starts_with("warning: cut: the trace is cut off"));
}

TEST_CASE("a config file sets long options, and the command line wins", "[cli]") {
  Sandbox box;
  box.write("t", "a;b;c.d;e 1\n");
  const std::string config =
      "# ours\nformat = \"folded\"\nfold = [\n  'b', # why\n  'c\\.d',\n]\ninvert = true\nstrict = false\nmin-percent "
      "= 0.5\nnumber = 3\n";
  for (const std::string& saved : {config, "\xFF\xFE" + utf8_to_utf16(replace_all(config, "\n", "\r\n"))}) {
    box.write("c.toml", saved);
    CHECK(box.run("t2s t --config c.toml -o -").out == "e;a 1\n");
  }
  CHECK(box.run("t2s t --config c.toml -o - --fold e").out == "c.d;b;a 1\n");
  for (const auto& [text, message] :
       std::vector<std::pair<std::string, std::string>>{{"\nfolds = 1", "line 2: unknown key 'folds'"},
                                                        {"invert = 3", "true or false"},
                                                        {"from = 'x'", "from: 'x' is not a time"},
                                                        {"a b", "line 1"}}) {
    box.write("c.toml", text);
    const Ran ran = box.run("t2s t --config c.toml");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("c.toml: ") && has(message));
  }
  CHECK(box.run("t2s t -o - --config '" + project_path("tests/golden/0.1.0/view.toml") + "'").out == "L;a 1\n");
}

TEST_CASE("a typed option overrules a configured one that cannot go with it", "[cli]") {
  Sandbox box;
  box.write("t", "a;b 1\n");
  box.write("json.toml", "json = true\ncallers = 'b'\n");
  box.write("markdown.toml", "markdown = true\nby = 'module'\n");
  CHECK_THAT(box.succeed("t2s top t --config json.toml --markdown"), has("| Caller |"));
  CHECK_THAT(box.succeed("t2s top t --config json.toml --by module"), has(R"("name": "?")"));
  CHECK_THAT(box.succeed("t2s top t --config markdown.toml --json --callers b"), has(R"("name": "a")"));
}

TEST_CASE("an option that does nothing, or that replaces another, gets a warning", "[cli]") {
  Sandbox box;
  box.write("t", nettrace_specimen());
  for (const auto& [arguments, warning] : std::vector<std::pair<std::string, std::string>>{
           {"diff t t --format svg --open", "--open has no effect: without -o"},
           {"diff t t --format svg", "--format has no effect: without -o"},
           {"diff t t -o - --format folded --json", "--json has no effect"},
           {"info t --invert", "--invert has no effect"},
           {"top t --by thread --thread-frames root", "--thread-frames has no effect"},
           {"top t --symbols .", "--symbols has no effect"},
           {"t -o t.folded --title x", "no room for --title"},
           {"top t --metric alloc --metric exceptions", "--metric exceptions replaces --metric alloc"}}) {
    CAPTURE(arguments);
    const Ran ran = box.run("t2s " + arguments + " -q");
    CHECK(ran.status == 0);
    CHECK_THAT(ran.err, has(warning));
  }
  box.write("c.toml", "invert = true\nformat = 'svg'\n");
  CHECK(box.succeed("t2s info t --config c.toml 2>&1 >/dev/null").empty());
}

TEST_CASE("a profile is never written over a recording", "[cli]") {
  Sandbox box;
  const std::vector<std::pair<std::string, std::string>> recordings{{"a.nettrace", nettrace_specimen()},
                                                                    {"X.kernel.etl", etl_specimen()},
                                                                    {"perf.data", "PERFILE2 and the rest"},
                                                                    {"b.gz", gzipped(nettrace_specimen())},
                                                                    {"c.zip", build_zip({{"c.etl", etl_specimen()}})}};
  box.write("X.etl", etl_specimen());
  for (const auto& [name, bytes] : recordings) {
    CAPTURE(name);
    box.write(name, bytes);
    for (const std::string command : {"X.etl", "diff X.etl X.etl --format svg"}) {
      const Ran ran = box.run(formatted("t2s {} -o {}", command, name));
      CHECK(ran.status == 2);
      CHECK_THAT(ran.err, has("is a recording"));
    }
    CHECK((box.read(name) == bytes));
  }
  box.succeed("t2s a.nettrace -o p.json; t2s a.nettrace -o p.json");
}

TEST_CASE("help, the version and the reference come from the option table", "[cli]") {
  Sandbox box;
  CHECK_THAT(box.run("t2s --help").out,
             has("Examples:") && has("--all-threads") && has("record") && !has("--fail-over P"));
  CHECK_THAT(box.run("t2s diff -h").out, has("--fail-over P") && !has("--max-size"));
  CHECK(box.run("t2s --version").out.starts_with("trace2speedscope 0."));
  const std::string reference = box.succeed("t2s --generate markdown");
  CHECK_THAT(reference, has("| `--all-threads` |"));
  CHECK(contains(read_unpacked(project_path("docs/commands.md")), reference));
  const std::string complete =
      "t2s --generate bash >c; bash -c '. ./c; COMP_WORDS=(t $0 $1); COMP_CWORD=2; _trace2speedscope; echo "
      "${COMPREPLY[*]}' ";
  CHECK(box.run(complete + "top --ca").out == "--callers\n");
  CHECK(box.run(complete + "--format s").out == "speedscope svg\n");
}

TEST_CASE("--open starts a viewer, or says how to open the file", "[cli]") {
  Sandbox box;
  box.write("t", nettrace_specimen());
  for (const char* viewer : {"bin/speedscope", "bin/xdg-open", "bin/open"})
    box.write(viewer, "#!/bin/sh\necho \"${1##*/}\" >>opened\n");
  CHECK(box.run("chmod +x bin/*; PATH=$PWD/bin; t2s t --open && t2s t --open -o '-a b.html'").status == 0);
  CHECK(box.read("opened") == "t.speedscope.json\n-a b.html\n");
  const Ran without = box.run("PATH=/nonexistent; t2s t --open -q");
  CHECK(without.status == 0);
  CHECK_THAT(without.err, has("speedscope.app"));
}

}  // namespace t2s::test
