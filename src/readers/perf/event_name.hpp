// The parts of an event's name, as perf prints it. All views are into that name.
//
//   printed                    pmu         base                 modifiers
//   cycles:uppp                            cycles               uppp
//   cpu-clock/freq=99/u                    cpu-clock            u
//   cpu_core/cycles/P          cpu_core    cycles               P
//   cpu_atom/cycles:P/         cpu_atom    cycles               P
//   sched:sched_switch                     sched:sched_switch
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace t2s::perf {

struct EventName {
  // The performance monitoring unit, where the name gives one. A processor has one for each kind of core.
  std::string_view pmu{};
  std::string_view base{};
  std::string_view modifiers{};
};

EventName parse_event_name(std::string_view printed);
// The positive number that follows a key such as "freq=", up to the next comma or slash.
std::optional<std::int64_t> number_after(std::string_view text, std::string_view key);
bool is_tracepoint(std::string_view printed);
// These two take a sample at a context switch: sched:sched_switch, and the software event context-switches.
bool is_switch_tracepoint(std::string_view printed);
bool is_switch_counter(std::string_view printed);
// Whether these are the samples of `perf record --off-cpu`, whose periods are nanoseconds and whose times are made up.
bool is_off_cpu_event(std::string_view printed);

}  // namespace t2s::perf
