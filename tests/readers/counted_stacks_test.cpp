// The unfolded stacks of DTrace, bpftrace and bcc.
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "support/stack_reports.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

using NameSet = std::set<std::string>;

NameSet kernel_functions(const Loaded& loaded) {
  NameSet names;
  for (std::size_t id = 0; id < loaded.source.frames.size(); ++id) {
    const Frame frame = loaded.source.frames[id_at<FrameId>(id)];
    if (frame.kind == FrameKind::kernel) names.emplace(frame.name);
  }
  return names;
}

Stacks weights_by_owner(const Loaded& loaded) {
  Stacks weights;
  for (const Track& track : loaded.view().tracks) weights[loaded.source.process_of(track).label()] += track.weight();
  return weights;
}

}  // namespace

TEST_CASE("DTrace's entries keep their modules, keys and both stacks", "[profilers]") {
  const Loaded loaded = load_bytes(dtrace_specimen());
  CHECK(loaded.stacks() == Stacks{{"shop!main;libc.so.1!__read;unix!sys_syscall;zfs!zfs_read", 3},
                                  {"shop!main;?!?;shop!Cart::operator+(int)", 5},
                                  {"[no stack]", 2}});
  CHECK(loaded.messages().empty());
  CHECK(kernel_functions(loaded) == NameSet{"sys_syscall", "zfs_read"});
  CHECK(weights_by_owner(loaded) == Stacks{{"shop (12)", 8}, {"cron (40)", 2}});
}

TEST_CASE("DTrace's keys may be numbers alone, or follow the stack", "[profilers]") {
  const std::string stack = "              a`f+0x1\n";
  CHECK(weights_by_owner(load_bytes(formatted("\n{:9}\n{}{:17}\n", 12, stack, 3))) == Stacks{{"Process (12)", 3}});
  CHECK(weights_by_owner(load_bytes(formatted("\n{:17}\n{}{:17}\n", 12, stack, 3))) == Stacks{{"Process (12)", 3}});
  CHECK(weights_by_owner(load_bytes(formatted("\n{}  {:50}{:17}\n", stack, "shop", 3))) == Stacks{{"shop", 3}});
  CHECK(load_bytes(formatted("\n{}3\n\n{:17}\n", stack, 4)).stacks() == Stacks{{"a!f", 3}, {"[no stack]", 4}});
  CHECK(load_bytes(formatted("\n{0}{1:17}\n\n{1:17}\n{0}{1:17}\n", "              0x1f\n", 3)).stacks() ==
        Stacks{{"?!?", 6}});
}

TEST_CASE("what DTrace printed beside its stacks is named, and never counted", "[profilers]") {
  const auto with = [](const std::string& text) {
    const Loaded loaded =
        load_bytes(formatted("{}{}\n              a`f\n                1\n", dtrace_specimen(), text));
    CHECK(total_of(loaded.stacks()) == 11);
    CHECK(loaded.stacks().at("a!f") == 1);
    return loaded.messages();
  };
  CHECK_THAT(with(formatted("  {:50}{:17}\n", "read", 700)), has("1 line that had no stack"));
  CHECK_THAT(with("dtrace: 12 aggregation drops on CPU 3\n"), has("12 aggregation drops"));
  CHECK_THAT(with("\n              a`g\n               -5\n"), has("1 stack with no count") && has("line 21"));
  CHECK_THAT(with("\n              a`g\n\n           value  ------------- Distribution ------------- count\n"
                  "               1 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 7\n"
                  "               2 |                                         0\n"),
             has("1 stack with no count"));
}

TEST_CASE("each map of bpftrace that has stacks is a metric", "[profilers]") {
  const Loaded first = load_bytes(bpftrace_specimen());
  CHECK(first.stacks() == Stacks{{"main;malloc", 4096}});
  CHECK_THAT(first.messages(), has("passed over") && has("@start"));
  CHECK_FALSE(first.damaged());
  const Loaded cpu = load_bytes(bpftrace_specimen(), with_metric("@cpu"));
  CHECK(cpu.stacks() ==
        Stacks{{"main;read;entry_SYSCALL_64_after_hwframe;vfs_read", 3}, {"main;?!?", 5}, {"[no stack]", 1}});
  CHECK(weights_by_owner(cpu) == Stacks{{"shop (12)", 4}, {"Web Content (40)", 5}});
}

TEST_CASE("the kernel's stack is the inner one, whichever key it is", "[profilers]") {
  const Loaded loaded = load_bytes("@[shop, \n    read+1\n    main+2\n, \n    vfs_read+3\n    do_syscall_64+4\n]: 7\n");
  CHECK(loaded.stacks() == Stacks{{"main;read;do_syscall_64;vfs_read", 7}});
  CHECK(kernel_functions(loaded) == NameSet{"do_syscall_64", "vfs_read"});
}

TEST_CASE("a frame loses its address and offset, and keeps its module", "[profilers]") {
  for (const auto& [line, name] : std::vector<std::pair<std::string, std::string>>{
           {"7f0000001006 main+4 (/opt/my shop)", "my shop!main"},
           {"7f0000001006 0x7f0000001006 ([unknown])", "?!?"},
           {"7f0000001006 run+4 (/tmp/perf-12.map)", "jit!run"},
           {"ffffffff81000010 schedule+1", "schedule"},
           {"#0  0x7f0000001006 read+0x10 (libc.so.6)", "libc.so.6!read"},
           {"read+0x10 [libc.so.6]", "libc.so.6!read"},
           {"[inlined] add+0@/src/a@1.2/cart.c:7", "add"},
           {"memcpy@@GLIBC_2.14+9@cart.c:7", "memcpy@@GLIBC_2.14"},
           {"7f0000001006 add(int)+0 (inlined)", "add(int)"},
           {"_ZN4Cart3addEi+12", "Cart::add"},
           {"Cart::operator++", "Cart::operator++"},
           {"add (anonymous namespace)::f(int)+3", "add (anonymous namespace)::f(int)"},
           {"std::array<int, 3>::operator[]+8", "std::array<int, 3>::operator[]"}}) {
    CAPTURE(line);
    CHECK(load_bytes(formatted("@[\n\t{}\n]: 2\n", line)).stacks() == Stacks{{name, 2}});
  }
}

TEST_CASE("bpftrace's source lines are kept only for a command that needs them", "[profilers]") {
  const std::string text = "@[\n    [inlined] add+0@/src/cart.c:7\n    main+9@/src/main.c:20\n]: 2\n";
  CHECK_FALSE(load_bytes(text).source.frames.has_lines());
  Options by_line;
  by_line.report.subject = TopSubject::line;
  const StackSource source = load_bytes(text, by_line).source;
  const Frame leaf = source.frames[source.stacks[source.tracks.at(0).runs.at(0).stack].frame];
  CHECK(leaf.file_of_line() == "/src/cart.c");
  CHECK(leaf.line == 7);
  CHECK(leaf.inlined);
}

TEST_CASE("bpftrace's output without counted stacks is refused, and a broken entry is damage", "[profilers]") {
  CHECK_THAT(load_error("Attaching 1 probe...\n\n@[shop]: 12\n"), has("no map has a number for each stack"));
  CHECK_THAT(load_error("@[\n    f+1\n]: \n[0, 2)  3 |@@@|\n"), has("no map has a number for each stack"));
  const std::string entry = "@[\n    f+1\n]: 2\n";
  for (const std::string broken : {"@[\n    g+1\n", "@[\n    g+1\n]: -2\n", "@[\n    g+1\n]:", "    g+1\n]: 2\n"}) {
    CAPTURE(broken);
    const Loaded loaded = load_bytes(entry + broken);
    CHECK(loaded.stacks() == Stacks{{"f", 2}});
    CHECK(loaded.damaged());
  }
  CHECK_THAT(load_error(entry + "@[\n    g+1\n]: 18446744073709551615\n"), has("line 6"));
}

TEST_CASE("the samples of bcc's profile are CPU time at the rate of its banner", "[profilers]") {
  const std::string text = bcc_specimen();
  const Loaded loaded = load_bytes(text);
  CHECK(loaded.stacks() == Stacks{{"main;read;vfs_read", 30 * ms}, {"main;?!?", 50 * ms}, {"[no stack]", 10 * ms}});
  CHECK(loaded.messages().empty());
  CHECK(loaded.view().total_samples() == 9);
  CHECK(kernel_functions(loaded) == NameSet{"vfs_read"});
  CHECK(weights_by_owner(loaded) == Stacks{{"shop (12)", 40 * ms}, {"Web Content (40)", 50 * ms}});
  const Loaded bare = load_bytes(text.substr(text.find("^C")));
  CHECK(total_of(bare.stacks()) == 9);
  CHECK_THAT(bare.messages(), has("no banner"));
  CHECK(load_bytes(text + "WARNING: 5 stack traces could not be displayed.\n").damaged());
}

TEST_CASE("offcputime's numbers are waits, in the unit of its banner", "[profilers]") {
  const Loaded bcc = load_bytes(
      "Tracing off-CPU time (us) of all threads by user + kernel stack for 5 secs.\n\n"
      "    schedule\n    [Missed User Stack]\n    -                shop (77)\n        1500\n");
  CHECK(bcc.stacks() == Stacks{{"[Missed User Stack];schedule;[waiting]", 1'500'000}});
  CHECK(bcc.source.metrics.at(0).role == MetricRole::wall);
  CHECK(bcc.source.thread_of(bcc.source.tracks.at(0)).tid == 77);
  // Its first versions printed the thread's name as if it were a frame.
  CHECK(load_bytes("Tracing off-CPU time (us) by kernel stack\n    schedule\n    shop\n        2\n").stacks() ==
        Stacks{{"shop;schedule;[waiting]", 2000}});
  const Loaded bpftrace =
      load_bytes("Tracing nanosecond time in off-CPU stacks. Ctrl-C to end.\n@[\n    f+1\n, , a]: 15\n");
  CHECK(bpftrace.stacks() == Stacks{{"f;[waiting]", 15}});
  CHECK(bpftrace.source.metrics.at(0).unit == Unit::nanoseconds);
}

TEST_CASE("bcc's stackcount is read, and its tools for wakers are refused", "[profilers]") {
  const std::string banner = "Tracing 1 functions for \"f\"... Hit Ctrl-C to end.\n^C\n";
  CHECK(load_bytes(banner + "  f\n  main\n    4\n\nDetaching...\n").stacks() == Stacks{{"main;f", 4}});
  CHECK(weights_by_owner(load_bytes(banner + "  f\n    shop [12]\n    4\n")) == Stacks{{"shop (12)", 4}});
  CHECK_THAT(load_error("    target:          a\n    ffffffff810df082 wake\n    waker:           b\n        4\n"),
             has("run the tool with -f"));
}

TEST_CASE("a tracer's output above folded stacks or perf text does not take them over", "[profilers]") {
  for (const std::string above :
       {"Attaching 1 probe...\n@[shop]: 3\n", "  a`f\n  3\n", "    -   shop (12)\n        3\n"}) {
    CAPTURE(above);
    CHECK(load_bytes(above + "a;b 1\na;c 2\na;d 3\na;e 4\n").stacks().at("a;c") == 2);
    CHECK(load_bytes(above + perf_specimen()).stacks() == load_bytes(perf_specimen()).stacks());
  }
  CHECK(load_bytes("a`main;a`f 3\n").stacks() == Stacks{{"a`main;a`f", 3}});
}

TEST_CASE("a map that was printed twice gets a warning, and a bare number is no pid", "[profilers]") {
  const std::string map = "@[\n    f+1\n, 128]: 2\n@[\n    g+1\n, 4096]: 5\n";
  const Loaded once = load_bytes(formatted("Attaching 1 probe...\n^C{}", map));
  CHECK(weights_by_owner(once) == Stacks{{"key 128", 2}, {"key 4096", 5}});
  CHECK(once.messages().empty());
  CHECK_THAT(load_bytes(map + map).messages(), has("several tables, the second near line 9"));
}

TEST_CASE("a report names the waits of offcputime, and takes an idle CPU for no work", "[profilers]") {
  Sandbox box;
  box.write("off",
            "Tracing off-CPU time (us) of all threads by user + kernel stack for 5 secs.\n\n"
            "    schedule\n    io_schedule\n    --\n    load_config\n    -                app (12)\n        980000\n");
  CHECK_THAT(box.succeed("t2s report off"), has("blocked, 100%") && has("980 ms in load_config") && !has("channels"));
  box.write("on", "@[\n    work+3\n]: 30\n@[\n    native_safe_halt+6\n    default_idle+30\n]: 500\n");
  CHECK(box.succeed("t2s on --no-waits --format folded -o -") == "work 30\n");
}

}  // namespace t2s::test
