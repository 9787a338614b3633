#include <algorithm>

#include "perf_text.hpp"
#include "readers/perf_script/chunk_cutter.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"

namespace t2s::test {
namespace {

// The length of each chunk that the text is cut into.
std::vector<std::size_t> chunk_lengths(std::string text) {
  Content content = Content::of_bytes(std::move(text));
  perf::ChunkCutter cutter(content.input(), {});
  std::vector<char> buffer;
  std::vector<std::size_t> lengths;
  while (!cutter.ended()) lengths.push_back(cutter.read_whole_samples(buffer).size());
  return lengths;
}

}  // namespace

TEST_CASE("a cut anywhere inside a line is reported, and invents no name", "[perf]") {
  const std::string header = "a 1 1.0: 1 cycles: \n";
  for (const std::string& sample :
       {header + "\t    1100 (anonymous namespace)::run(int) (/opt/My App (x64)/app)\n\t    1200 main (/opt/app)\n\n",
        header + "\t    1100 run (/opt/app)\n  run.c:31\n\t    1200 main (/opt/app)\n  main.c:75\n\n",
        header + "\t            1100 run\n\t            1200 main\n\n",
        std::string("       a 1 1.0: 1 cycles:              1100 run (/opt/app)\n"),
        std::string("a 1 1.0: sched:sched_wakeup: b:2 [120] CPU:001\na 1 1.0: PERF_RECORD_SWITCH IN\n")}) {
    const std::string whole_stack = load_bytes(sample).stacks().begin()->first;
    std::vector<std::string_view> names = split(whole_stack, ';');
    names.insert(names.end(), {"[truncated]", "[no stack]"});
    for (std::size_t length = 1; length < sample.size(); ++length) {
      const std::string start = sample.substr(0, length);
      const bool is_whole_line = sample[length] == '\n' && (start.ends_with(')') || start.ends_with("IN"));
      CAPTURE(start);
      const Loaded loaded = load_bytes(sample + start);
      CHECK(loaded.damaged() == (!start.ends_with('\n') && !is_whole_line));
      for (const auto& [stack, weight] : loaded.stacks()) {
        for (const std::string_view name : split(stack, ';'))
          CHECK(std::find(names.begin(), names.end(), name) != names.end());
      }
    }
  }
}

TEST_CASE("a sample that is cut inside its call chain has a truncated root", "[perf]") {
  const std::string start = "a 1 1.0: 1 cycles:\n\t    1100 leaf (/opt/app)\n";
  for (const char* end : {"\t", "\t  ", "\t  1200 ma", "\t  1200 main (/opt"}) {
    const Loaded loaded = load_bytes(start + end);
    CHECK(loaded.stacks() == Stacks{{"[truncated];app!leaf", 1}});
    CHECK_THAT(loaded.messages(), has("cut off inside its last sample, at line 3"));
  }
  CHECK(load_bytes("a 1 1.0: 1 cycles:" + call_chain + "a 1 1.1: 1 cycles:\n\t 1100 le").stacks() ==
        Stacks{{"app!main;app!leaf", 1}, {"[truncated]", 1}});
}

TEST_CASE("text that only lacks its last line ending is whole", "[perf]") {
  for (const std::string& sample : {"a 1 1.0: 1 cycles:" + call_chain, std::string("a 1 1.0: 1 cycles: \n"),
                                    std::string("a 1 1.0: 1 cycles:\n\t 1100 leaf (app)\n\n")}) {
    const Loaded loaded = load_bytes(sample + std::string(trim_back(sample)));
    CHECK(loaded.stacks() == load_bytes(sample + sample).stacks());
    CHECK_FALSE(loaded.damaged());
  }
}

TEST_CASE("a sample may be as long as the limit and no longer", "[perf]") {
  const std::string header = "a 1 1.0: 1 cycles:\n";
  const auto sample_of = [&](std::size_t size, std::string_view ending) {
    return header + "\t" + std::string(size - header.size() - 1 - ending.size(), 'x') + std::string(ending);
  };
  // A blank line, the next header or the end of the text may end it.
  for (const auto& [ending, next] : {std::pair<std::string, std::string>("\n\n", header), {"\n", header}, {"\n", ""}}) {
    CHECK(chunk_lengths(sample_of(limits::block_bytes, ending) + next).front() == limits::block_bytes);
    CHECK_THROWS_WITH(chunk_lengths(sample_of(limits::block_bytes + 1, ending) + next), has("limit of 64 MiB"));
  }
  // The limit does not depend on where in a chunk the sample starts.
  CHECK_THAT(load_error(header + "\n" + header + "\n" + sample_of(limits::block_bytes + 1, "\n\n") + header),
             has("line 5") && has("limit of 64 MiB"));
}

TEST_CASE("other tools' text does not pass for perf's", "[perf]") {
  for (const char* text : {
           // DTrace
           "CPU     ID                    FUNCTION:NAME\n  0  64091                        :tick-60s\n\n"
           "              libc.so.1`read+0x15\n              app`main+0x20\n                1\n\n"
           "              app`main+0x20\n               12\n",
           // bpftrace, with and without its imitation of perf
           "Attaching 1 probe...\n\n@[\n    read+20\n    main+32\n]: 5\n",
           "@[\n\t7f0000001000 read+20 (/lib/libc.so.6)\n\t401000 main+32 (/opt/app)\n, app]: 5\n"
           "@[\n\t401000 main+32 (/opt/app)\n, app]: 9\n",
           // macOS's sample
           "Process:         app [512]\nCall graph:\n    15 Thread_4242\n      15 start  (in libdyld.dylib) + 1\n"
           "               15 main  (in app)\n                  15 read  (in libsystem)\n",
           // callgrind
           "version: 1\npid: 4242\ncmd:  ./app\npart: 1\npositions: line\nevents: Ir\nfn=(1) main\n0 120\n16 20\n",
           // JSON
           "{\n  \"name\": \"a 1 1.000000: 1 cycles: \",\n  \"x\": 1\n}\n",
           // logs
           "server 4242 1700000000.123456: error: disk is full\nserver 4242 1700000001.123456: add user (admin)\n",
           "server 4242 12.500: 200 GET: /index.html\n",
           "# ========\n# Build log\n# ========\nall done\n",
       }) {
    CAPTURE(text);
    CHECK_FALSE(looks_like_perf_script(text));
  }
  CHECK(load_bytes("             1100 leaf\n             1200 main\n").stacks() == Stacks{{"leaf", 1}, {"main", 1}});
}

TEST_CASE("text that is mostly unreadable is refused, unless it is said to be perf's", "[perf]") {
  std::string text = "a 1 1.0: 1 cycles:" + call_chain;
  for (int line = 0; line < 10; ++line) text += "this is some other program's output\n";
  CHECK_THAT(load_error(text), has("10 of its 13 lines") && has("--input-format perf"));
  Options named;
  named.input_format = "perf";
  CHECK(load_bytes(text, named).stacks() == Stacks{{"app!main;app!leaf", 1}});
}

}  // namespace t2s::test
