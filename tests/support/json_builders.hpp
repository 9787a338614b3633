// Profiles of V8 and files of trace events, in small pieces.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

// `more` is further keys, each with a comma before it.
std::string v8_node(int id, std::string_view name, std::string_view more = {},
                    std::string_view url = "file:///app/a.js");
std::string cpu_profile(const std::vector<std::string>& nodes, std::string_view samples, std::string_view deltas);
// The root (1) with main (2), which calls work (3), and with (idle) (4), (garbage collector) (5) and (program) (6).
std::vector<std::string> usual_v8_nodes();

// Of process 1. Times are in microseconds.
std::string trace_event(char phase, std::string_view name, std::string_view time, std::string_view more = {},
                        int tid = 1);
std::string complete_event(std::string_view name, int time, int length, int tid = 1);
std::string event_array(const std::vector<std::string>& events);

std::string cpu_profile_specimen();
std::string old_cpu_profile_specimen();
std::string heap_profile_specimen();
// A page and its worker, whose chunks are out of order.
std::string devtools_specimen();
std::string slices_specimen();
std::string hermes_specimen();

}  // namespace t2s::test
