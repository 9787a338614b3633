#include "perf_text.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

std::string traced_switch(std::string_view time, std::string_view state, std::string_view function) {
  return perf_sample(formatted("a 7/7 {}: 1 sched:sched_switch: prev_comm=a prev_pid=7 prev_prio=120 prev_state={} ==> "
                               "next_comm=b next_pid=8 next_prio=120",
                               time, state),
                     function);
}

std::string switch_record(std::string_view time, std::string_view words) {
  return formatted("a 7/7 {}: PERF_RECORD_SWITCH {}\n", time, words);
}

const std::string one_ms_of_work = perf_sample("a 7/7 1.000: 1000000 cpu-clock:", "work");

Loaded load_wall(const std::string& text) { return load_bytes(text, with_metric("wall")); }

// The weight of the waits for one reason, by the function that waited.
Stacks waits_for(Marker reason, const StackSource& source) {
  Stacks waits;
  for (const Track& track : source.tracks) {
    for (const Run& run : track.runs) {
      const StackNode leaf = source.stacks[run.stack];
      if (source.frames.marker_of(leaf.frame) != reason) continue;
      waits[std::string(source.frames[source.stacks[leaf.parent].frame].name)] += run.weight;
    }
  }
  return waits;
}

}  // namespace

TEST_CASE("a wait runs from a switch to the first sign of running", "[perf]") {
  CHECK(load_wall(perf_specimen()).stacks().at("libc.so.6!?;kernel.kallsyms!schedule;[waiting]") == 4 * ms);
  const std::string text = "d 77 1.000: sched:sched_switch: d 1:77 [120] S ==> net:rx 2:78 [120]" + call_chain +
                           "n 78 1.005: sched:sched_switch: net:rx 2:78 [120] X ==> d 1:77 [120]" + call_chain +
                           "d 77 1.005: sched:sched_switch: d 1:77 [120] D ==> x:5 [120]" + call_chain +
                           "d 77 1.007: PERF_RECORD_SWITCH IN\nn 78 1.020: PERF_RECORD_SWITCH IN\n";
  CHECK(load_bytes(text).stacks() == Stacks{{"app!main;app!leaf;[waiting]", 7 * ms}});
}

TEST_CASE("a switch that has a record but no sample is a wait with no stack", "[perf]") {
  const std::string sampled = one_ms_of_work + traced_switch("1.001", "S", "read") + switch_record("1.002", "OUT") +
                              switch_record("1.011", "IN");
  CHECK(load_wall(sampled).messages().empty());
  const Loaded loaded = load_wall(sampled + switch_record("1.012", "OUT") + switch_record("1.112", "IN"));
  CHECK(loaded.stacks() ==
        Stacks{{"app!work", ms}, {"app!read;[waiting]", 10 * ms}, {"[no stack];[waiting]", 100 * ms}});
  CHECK_THAT(loaded.messages(), has("1 of 2 waits had no sample") && has("without -F"));
  CHECK_FALSE(loaded.damaged());
}

TEST_CASE("a wait that began before the first sample counts from there", "[perf]") {
  const std::string text = "io 7/9 0.500: PERF_RECORD_SWITCH OUT\n" + one_ms_of_work +
                           "io 7/9 1.030: PERF_RECORD_SWITCH_CPU_WIDE IN prev pid/tid: 0/0\n";
  const Loaded loaded = load_wall(text);
  CHECK(loaded.stacks() == Stacks{{"app!work", ms}, {"[no stack];[waiting]", 30 * ms}});
  CHECK(loaded.source.label_of(loaded.source.tracks.front()) == "a (7) · io (9)");
}

TEST_CASE("switches that were skipped and have no records are reported as missing", "[perf]") {
  const std::string text = one_ms_of_work + traced_switch("1.001", "S", "read") + traced_switch("1.009", "S", "read");
  const std::string preamble = "# event : name = sched:sched_switch, , { sample_period, sample_freq } = ";
  CHECK(load_wall(preamble + "1, task = 1\n" + text).messages().empty());
  CHECK_THAT(load_wall(preamble + "999, freq = 1\n" + text).messages(), has("waits are missing"));
  CHECK_THAT(load_wall(replace_all(text, " 1 sched", " 6 sched")).messages(), has("waits are missing"));
}

TEST_CASE("the software event and the switch records give wall time without a tracepoint", "[perf]") {
  for (const std::string event : {"context-switches", "context-switches/period=1/", "cs", "cs:k"}) {
    CAPTURE(event);
    const std::string sample = perf_sample("a 7/7 1.001: 1 " + event + ":", "read");
    const std::string records = switch_record("1.002", "OUT") + switch_record("1.021", "IN");
    CHECK(load_wall(formatted("{}{}{}", one_ms_of_work, sample, records)).stacks() ==
          Stacks{{"app!work", ms}, {"app!read;[waiting]", 20 * ms}});
    // Without the records, nothing says when the thread ran again.
    const std::string later = replace_all(sample, "1.001", "1.050");
    CHECK_THAT(load_error(formatted("{}{}{}", one_ms_of_work, sample, later), with_metric("wall")),
               has("has no metric 'wall'"));
  }
}

TEST_CASE("a sample in the middle of a switch does not end the wait", "[perf]") {
  const std::string start = one_ms_of_work + switch_record("1.000", "IN") + traced_switch("1.001", "S", "read");
  for (const std::string event : {"context-switches", "cycles"}) {
    std::string text = start;
    text += perf_sample(formatted("a 7/7 1.002: 1 {}:", event), "switching");
    text += switch_record("1.003", "OUT") + switch_record("1.021", "IN");
    CHECK(load_wall(text).stacks() == Stacks{{"app!work", ms}, {"app!read;[waiting]", 20 * ms}});
  }
}

TEST_CASE("with no clock, the time between switch records stands for the CPU time", "[perf]") {
  const std::string text = perf_sample("a 7/7 1.000: 5 cycles:", "work") +
                           perf_sample("a 7/7 1.003: 1 context-switches:", "read") + switch_record("1.004", "OUT") +
                           switch_record("1.013", "IN") + switch_record("1.020", "OUT");
  const Loaded loaded = load_wall(text);
  CHECK(loaded.stacks() == Stacks{{"[no stack]", 10 * ms}, {"app!read;[waiting]", 10 * ms}});
  CHECK_THAT(loaded.messages(), has("no clock was sampled"));
}

TEST_CASE("switch records do not make wall the default metric of another tracepoint", "[perf]") {
  const std::string text = perf_sample("a 7/7 1.000: syscalls:sys_enter_read: fd: 3", "read") +
                           switch_record("1.001", "OUT") + switch_record("1.009", "IN");
  CHECK(load_bytes(text).stacks() == Stacks{{"app!read", 1}});
}

TEST_CASE("a thread that could have run on was preempted", "[perf]") {
  const std::string text = one_ms_of_work + traced_switch("1.001", "R", "r") + switch_record("1.002", "IN") +
                           traced_switch("1.010", "R+", "r_plus") + switch_record("1.012", "IN") +
                           perf_sample("a 7/7 1.020: 1 context-switches:", "counted") +
                           switch_record("1.021", "OUT preempt") + switch_record("1.023", "IN") +
                           switch_record("1.030", "OUT preempt") + switch_record("1.034", "IN") +
                           traced_switch("1.040", "S", "asleep") + switch_record("1.045", "IN");
  const Loaded loaded = load_wall(text);
  CHECK(waits_for(Marker::preempted, loaded.source) ==
        Stacks{{"r", ms}, {"r_plus", 2 * ms}, {"counted", 3 * ms}, {"[no stack]", 4 * ms}});
  CHECK(waits_for(Marker::waiting, loaded.source) == Stacks{{"asleep", 5 * ms}});

  Options raw = with_metric("wall");
  raw.format = "folded";
  CHECK(self_of(parse_folded(convert_bytes(text, raw))).at("[waiting]") == 15 * ms);
}

TEST_CASE("a wait ends although a container gives its thread another id", "[perf]") {
  const std::string text = one_ms_of_work + replace_all(traced_switch("1.001", "S", "read"), "pid=7", "pid=4007") +
                           switch_record("1.011", "IN");
  CHECK(load_wall(text).stacks().at("app!read;[waiting]") == 10 * ms);
}

TEST_CASE("threads whose headers have no ids keep their own waits", "[perf]") {
  const std::string text = perf_sample("w 1.000: sched:sched_switch: w:1 [120] S ==> w:2 [120]", "one") +
                           perf_sample("w 1.002: sched:sched_switch: w:2 [120] S ==> w:3 [120]", "two") +
                           perf_sample("w 1.010: sched:sched_switch: w:3 [120] X ==> w:1 [120]", "three");
  CHECK(load_wall(text).stacks() == Stacks{{"app!one;[waiting]", 10 * ms}});
}

TEST_CASE("a wait belongs to the CPU that its thread left", "[perf]") {
  const std::string text = perf_sample("a 7/7 [000] 1.000: 1000000 cpu-clock:", "work") +
                           "a 7/7 [000] 1.001: PERF_RECORD_SWITCH OUT\na 7/7 [001] 1.003: PERF_RECORD_SWITCH IN\n"
                           "a 7/7 [001] 1.004: PERF_RECORD_SWITCH OUT\na 7/7 [000] 1.009: PERF_RECORD_SWITCH IN\n";
  Options options = with_metric("wall");
  options.cpus = {1};
  CHECK(load_bytes(text, options).stacks() == Stacks{{"[no stack];[waiting]", 5 * ms}});
}

}  // namespace t2s::test
