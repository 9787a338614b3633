// Failures around us: the old output stays, no temporary file is left, and the status is right.
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {
namespace {

using Names = std::vector<std::string>;

std::string large_folded() {
  std::string text;
  for (int line = 0; line < 60'000; ++line) text += "main;function" + std::to_string(line) + " 1\n";
  return text;
}

}  // namespace

TEST_CASE("an input is never overwritten, under any name", "[cli]") {
  Sandbox box;
  box.write("t.folded", "a 1\n");
  box.run("ln -s t.folded soft; ln t.folded hard");
  for (const char* line : {"t2s t.folded --format folded", "t2s t.folded -o soft", "t2s t.folded -o hard",
                           "t2s - -o t.folded <t.folded", "t2s t.folded -o - >>t.folded"}) {
    CAPTURE(line);
    CHECK(box.run(line).status == 2);
  }
  CHECK(box.read("t.folded") == "a 1\n");
}

TEST_CASE("a disk that fills up leaves the old output", "[cli]") {
  Sandbox box;
  box.write("t", large_folded());
  box.write("out", "old");
  for (const char* jobs : {"1", "2"}) {
    const Ran ran = box.run(std::string("ulimit -f 100; t2s t -o out --jobs ") + jobs);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has("out: cannot write"));
  }
  CHECK_THAT(box.run("t2s t -o nowhere/out").err, has("nowhere/out: cannot write"));
  CHECK(box.read("out") == "old");
  CHECK(box.names() == Names{"out", "t"});
}

TEST_CASE("a read-only folder or output is an error that harms nothing", "[cli]") {
  Sandbox box;
  box.write("d/t", "a;b 1\n");
  box.write("d/out", "old");
  box.write("fixed", "old");
  // Root may write anywhere, unless it gives that right up.
  const std::string as_user =
      R"sh(run() { if [ "$(id -u)" = 0 ]; then setpriv --bounding-set -dac_override "$@"; else "$@"; fi; }; run )sh";
  const std::string convert = as_user + R"("$T2S" d/t -o )";
  box.run("chmod a-w d fixed");
  for (const std::string output : {"d/out", "d/new", "fixed"}) {
    const Ran ran = box.run(convert + output);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.err, has(output + ": cannot write: Permission denied"));
  }
  CHECK(box.run("chmod u+w d; ls -A d; cat d/out fixed").out == "out\nt\noldold");
}

TEST_CASE("a closed pipe ends the program quietly", "[cli]") {
  Sandbox box;
  box.write("t", large_folded());
  CHECK(box.run("(t2s t -o -; echo status $? >&2) | head -c 1").err == "status 1");
}

TEST_CASE("a signal half way leaves no temporary file", "[cli]") {
  Sandbox box;
  box.write("out", "old");
  // The pipe is closed too, because ThreadSanitizer holds a signal back until the read returns.
  const Ran ran =
      box.run(R"(mkfifo in; "$T2S" in -o out & exec 3>in; ls -A | grep -c t2s; kill $!; exec 3>&-; wait $!; echo $?)");
  CHECK(ran.out == "1\n143\n");
  CHECK(box.read("out") == "old");
  CHECK(box.names() == Names{"in", "out"});
}

TEST_CASE("a signal ends perf, which first gets to remove its own files", "[cli]") {
  // The first of these is busy writing when the signal comes, and the second does not heed an interrupt.
  for (const std::string work :
       {"trap 'rm scratch; exit 0' INT; : >scratch; echo $$ >pid; while :; do echo '# comment'; done",
        "trap '' INT; echo $$ >pid; exec sleep 60"}) {
    CAPTURE(work);
    Sandbox box;
    box.write("t", gzipped("2ELIFREP"));
    box.write("perf", "#!/bin/sh\n" + work + "\n");
    const Ran ran = box.run(R"sh(chmod +x perf; PATH=$PWD:$PATH "$T2S" t -o out &
        until [ -s pid ] || ! kill -0 $!; do sleep 0.02; done
        kill $!; wait $!; echo $?; kill -0 "$(cat pid)" || echo gone)sh");
    CHECK(ran.out == "143\ngone\n");
    CHECK(box.names() == Names{"perf", "pid", "t"});
  }
}

TEST_CASE("if no thread can start, one does all the work", "[cli]") {
  Sandbox box;
  box.write("t.gz", gzipped(large_folded()));
  box.write("t.etl", etl_specimen());
  for (const std::string input : {"t.gz", "t.etl"}) {
    CHECK(box.run("t2s " + input + " -o free.json.gz --jobs 4").status == 0);
    // Each thread would get a stack of this size, which is more than the address space.
    const Ran ran = box.run("ulimit -s 200000000000 || exit 77; t2s " + input + " -o alone.json.gz --jobs 4");
    CAPTURE(ran.err);
    CHECK(ran.status == 0);
    CHECK(box.read("alone.json.gz") == box.read("free.json.gz"));
  }
}

TEST_CASE("a config key with very many dotted parts is refused, and dots elsewhere are not", "[cli]") {
  Sandbox box;
  box.write("t", "a 1\n");
  std::string key = "a";
  for (int part = 0; part < 300'000; ++part) key += ".a";
  for (const std::string& line : {key + " = 1", "[" + key + "]", R"(x = ["""\""""", '\', {)" + key + " = 1}]"}) {
    box.write("c", "# it's a comment\n" + line + "\n");
    const Ran ran = box.run("t2s t --config c");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has("c: line 2: a key has more dotted parts than the limit of 16"));
  }
  const std::string dots(40, '.');
  box.write("c", "# " + dots + "\nexclude = ['" + dots + R"(', "\")" + dots + "\", '''\n" + dots + "''']\n");
  CHECK(box.run("t2s t --config c --format folded -o -").out == "a 1\n");
}

TEST_CASE("two runs that write one file leave one whole result", "[cli]") {
  Sandbox box;
  box.write("a", large_folded());
  box.write("b", large_folded() + "more 5\n");
  box.run("t2s a -o out.folded & t2s b -o out.folded; wait");
  const std::int64_t total = total_of(parse_folded(box.read("out.folded")));
  CHECK((total == 60'000 || total == 60'005));
  CHECK(box.names() == Names{"a", "b", "out.folded"});
}

TEST_CASE("an input that shrinks while it is read is an error", "[cli]") {
  Sandbox box;
  Content content = Content::open(box.write("t", large_folded()));
  box.run(": >t");
  CHECK_THROWS_WITH(content.input().skip_rest(), has("shrank"));
}

TEST_CASE("a replaced output keeps its permissions and its links, and pipes work as outputs", "[cli]") {
  Sandbox box;
  box.write("t", "a 1\n");
  CHECK(box.run("touch real; chmod 640 real; ln -s real link; t2s t --format folded -o link; ls -l real | cut -c -10; "
                "cat real")
            .out == "-rw-r-----\na 1\n");
  CHECK(box.run("echo first; t2s t --format folded -o /dev/stdout").out == "first\na 1\n");
  CHECK(box.run("echo old >log; t2s t --format folded -o /dev/fd/3 3>>log; cat log").out == "old\na 1\n");
  CHECK(box.run("mkfifo pipe; t2s t --format folded -o pipe & cat pipe; wait").out == "a 1\n");
}

TEST_CASE("long and non-ASCII paths work", "[cli]") {
  Sandbox box;
  const std::string folder = std::string(200, 'a') + "/計算 größe/" + std::string(200, 'b') + "/";
  box.write(folder + "t.etl", etl_specimen());
  CHECK(box.run("t2s '" + folder + "t.etl' --format folded").status == 0);
  CHECK(total_of(parse_folded(box.read(folder + "t.folded"))) == 9'000'000);
}

}  // namespace t2s::test
