// Fuzz targets for async work.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace t2s::test {

// Takes each two bytes for one event of a task or a request, so that any order of them can arise.
void follow_task_events(std::string_view bytes);
std::vector<std::string> task_event_seeds();

// Reads a trace with all that concerns EventSources switched on.
void read_with_event_sources(std::string_view bytes);
std::vector<std::string> event_source_seeds();

}  // namespace t2s::test
