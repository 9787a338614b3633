#include "perf_text.hpp"
#include "readers/perf_script/frame_line.hpp"
#include "readers/perf_script/header_line.hpp"
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

std::string parts_of(std::string_view line) {
  const perf::FrameLine frame = perf::parse_frame_line(line).value_or(perf::FrameLine{.symbol = "none"});
  return formatted("{}|{}", frame.symbol, frame.module);
}

}  // namespace

TEST_CASE("a thread's name may be any text", "[perf]") {
  for (const std::string name :
       {"a", "42", "7 8 9", "#1 queue", "pool [003]", "v 1/2", "t 5 1.5: x:", "", "org.example.long.name"}) {
    CAPTURE(name);
    const std::string line = name + " 13700/13703 [001] K   589.021398:    1001001 cpu-clock:u: ";
    const perf::Header header = perf::parse_timed_header(line).value_or(perf::Header{});
    CHECK(header.comm == name);
    CHECK(header.pid == 13700);
    CHECK(header.tid == 13703);
    CHECK(header.cpu == 1U);
    CHECK(header.time == 589'021'398'000);
    CHECK(header.period == 1'001'001);
    CHECK(header.event == "cpu-clock:u");
  }
}

TEST_CASE("symbols and modules keep their blanks and parentheses", "[perf]") {
  CHECK(parts_of("\t 11c inner+0x33 (/opt/My Libs (x64)/a.so)") == "inner|/opt/My Libs (x64)/a.so");
  CHECK(parts_of("\t 11c Grid<(Order)1>::operator()+0x4 (/a (deleted))") == "Grid<(Order)1>::operator()|/a (deleted)");
  CHECK(parts_of("\t 11c Loop::run(int)") == "Loop::run(int)|");
  CHECK(parts_of("\t 11c operator+ (/odd)/a.so)") == "operator+|/odd)/a.so");
  CHECK(parts_of("\t 11c ([kernel.kallsyms])") == "|[kernel.kallsyms]");
  CHECK(parts_of("\t face.c:31") == "none|");
}

TEST_CASE("every set of header fields gives the same stacks", "[perf]") {
  for (const std::string header :
       {"worker 1 13703   5.000001:    1000000 cpu-clock: ", "worker 1\t7/13703 [002] 5,000001: 1000000 cpu-clock:",
        "worker 1 13703    1000000 cpu-clock: ", "13703   5.000001000:    1000000 ",
        "    5.000001:    1000000 cycles: ", "worker 1 13703 2020-08-05 12:00:00.123456   5.000001:    1000000 cycles:",
        "worker 1 13703    1000000 ", "   1000000 cycles: ", "w    1000000 "}) {
    CAPTURE(header);
    const Loaded loaded = load_bytes(formatted("{0}{1}{0}{1}", header, call_chain));
    CHECK(loaded.stacks() == Stacks{{"app!main;app!leaf", 2 * ms}});
    CHECK(loaded.messages().empty());
  }
  for (const std::string header : {"worker 1 13703 cycles: ", "worker 1 13703 ", "worker ", ""}) {
    CAPTURE(header);
    CHECK(load_bytes(formatted("{0}{1}{0}{1}", header, call_chain)).stacks() == Stacks{{"app!main;app!leaf", 2}});
  }
}

TEST_CASE("inlined, managed, mangled and unknown frames are named", "[perf]") {
  const Loaded loaded = load_bytes(perf_specimen());
  CHECK(loaded.stacks() == Stacks{{"libc.so.6!?;Web!Shop.Cart.Add(class System.String);app!shop::sum;app!add", ms},
                                  {"app!main", ms},
                                  {"jit!Lpkg/A;::f;jit!Lpkg/B;::g", ms}});
  CHECK(loaded.messages().empty());
  CHECK(loaded.source.label_of(loaded.source.tracks.front()) == "app (10) · worker 1 (11)");
}

TEST_CASE("a clock is time with its gaps left empty, and other events stay counts in order", "[perf]") {
  const std::string text = "a 1 7.000: 1000000 cpu-clock:" + call_chain + "a 1 7.001: 5 page-faults/period=5/:\n\n" +
                           "a 1 9.000: 2000000 cpu-clock:" + call_chain +
                           "a 1 9.001: 7 page-faults/period=5/:" + call_chain;
  const ParsedProfile cpu = parse_speedscope(convert_bytes(text)).front();
  CHECK(cpu.name == "a (1) · 3.00 ms cpu");
  CHECK(cpu.events.at(3) == "C main 1000000");
  CHECK(cpu.events.at(4) == "O main 2000000000");
  const ParsedProfile faults = parse_speedscope(convert_bytes(text, with_metric("page-faults"))).front();
  CHECK(faults.unit == "none");
  CHECK(faults.stacks == Stacks{{"[no stack]", 5}, {"main;leaf", 7}});
}

TEST_CASE("a clock with no period takes it from the preamble, its terms, or the gaps", "[perf]") {
  const std::string samples = "a 1 1.000: cpu-clock:" + call_chain + "a 1 1.002: cpu-clock:" + call_chain +
                              "a 1 1.004: cpu-clock:" + call_chain + "a 1 9.0: cpu-clock:" + call_chain;
  const std::string preamble = "# event : name = cpu-clock, , { sample_period, sample_freq } = 250, ";
  CHECK(total_of(load_bytes(preamble + "freq = 1, task = 1\n" + samples).stacks()) == 16 * ms);
  CHECK(total_of(load_bytes(preamble + "task = 1\n" + samples).stacks()) == 1000);
  CHECK(total_of(load_bytes(replace_all(samples, "clock", "clock/freq=100/")).stacks()) == 40 * ms);
  CHECK(total_of(load_bytes(samples).stacks()) == 8 * ms);
  CHECK_THAT(load_bytes(samples).messages(), has("estimated"));
}

TEST_CASE("idle samples, lost events, noise and a cut are each reported once", "[perf]") {
  const std::string text = "Warning:\nswapper 0 1.0: 1 cycles:" + call_chain +
                           "a 1 1.1: PERF_RECORD_LOST lost 9\nCheck IO!\na 1 1.2: 1 cycles:" + call_chain;
  const Loaded loaded = load_bytes(text.substr(0, text.size() - 6));
  CHECK(loaded.stacks() == Stacks{{"[truncated];app!leaf", 1}});
  CHECK_THAT(loaded.messages(), has("skipped 2 lines that could not be read; the first is line 1") &&
                                    has("1 sample of the idle task") && has("lost 9 events") &&
                                    has("cut off inside its last sample"));
}

TEST_CASE("the maps in a perfcollect archive name what perf could not", "[perf]") {
  const std::string text =
      "a 5/6 1.0: 1 cycles:\n\t 110 [unknown] (/tmp/perf-5.map)\n\t 150 [unknown] ([unknown])\n"
      "\t 7020 [unknown] (/app/Lib.dll)\n\t 30 [unknown] (/app/New.dll)\n\t 999 [unknown] (/app/Lib.dll)\n";
  const std::string archive = build_zip(
      {{"x.trace/perf.data", "PERFILE2"},
       {"x.trace/perf.data.txt", text},
       {"x.trace/perf-5.map", "100 100 void [A] T::Old()[QuickJitted]\n0x100 40 void [A] T::New()[OptimizedTier1]\n"},
       {"x.trace/perfinfo-5.map", "ImageLoad;/app/Lib.dll;{AB};7000;\n"},
       {"x.trace/Lib.ni.{ab}.map", "10 20 instance int32[] [Lib] L::M(valuetype [X]V,uint8*)\n"},
       {"x.trace/New.ni.r2rmap", "FFFFFFFF 00 1234\n20 20 List`1<A, B> N::M()\n"}});
  CHECK(load_bytes(archive).stacks() ==
        Stacks{{"Lib!?;New!N.M();Lib!L.M(value class V,unsigned int8*);A!T.Old();A!T.New()", 1}});
}

TEST_CASE("the number of threads changes neither the bytes nor a line's number", "[perf]") {
  std::string text;
  for (int sample = 0; sample < 30'000; ++sample) {
    text += formatted("t {} 1.{:06}: 1000 cpu-clock:\n\t 10 f{} (/a)\n\t 20 g{} (/a)\n\n", 1 + sample % 7, sample,
                      sample % 101, sample % 13);
  }
  text += "noise\n";
  Options threaded;
  threaded.jobs = 4;
  CHECK(convert_bytes(text, threaded) == convert_bytes(text));
  CHECK(load_bytes(text, threaded).view().total_samples() == 30'000);
  CHECK_THAT(load_bytes(text, threaded).messages(), has("line 120001"));
}

TEST_CASE("a line that starts like the one expected is read for itself", "[perf]") {
  const std::string start = "t 1 1.0: 1 cycles:\n\t 10 f (/a)\n\t 20 g (/a)";
  const std::string text = start + "\n\n" + start + "\n\n" + start + " (/b)\n\n" + start + "\n\t 30 h (/a)\n";
  const Stacks expected{{"a!g;a!f", 2}, {"b!g (/a);a!f", 1}, {"a!h;a!g;a!f", 1}};
  CHECK(load_bytes(text).stacks() == expected);
  CHECK(load_bytes(replace_all(text, "\n", "\r\n")).stacks() == expected);
}

TEST_CASE("a blank line after every line changes nothing", "[perf]") {
  std::string text;
  while (text.size() < 600'000) text += perf_specimen();
  for (const char* ending : {"\n\n", "\r\n\r\n"}) {
    const Loaded loaded = load_bytes(replace_all(text, "\n", ending));
    CHECK(loaded.stacks() == load_bytes(text).stacks());
    CHECK_FALSE(loaded.damaged());
  }
}

TEST_CASE("real recordings give the figures of perf report", "[perf]") {
  CHECK(total_of(load_file(project_path("tests/data/shop.pid.txt.gz")).stacks()) == 386'386'386);
  const Loaded names = load_file(project_path("tests/data/names.pid.txt.gz"));
  CHECK(names.source.tracks.size() == 15);
  CHECK(names.source.threads.back().name.size() <= 16);
  const Stacks wall =
      self_of(load_file(project_path("tests/data/sched.switch-events.txt.gz"), with_metric("wall")).stacks());
  CHECK(wall.at("[waiting]") == 892'684'000);
  CHECK(wall.at("[preempted]") == 214'516'000);
  CHECK(total_of(wall) == 1'107'200'000 + 90'090'090);
}

}  // namespace t2s::test
