// The frame that stands for a process in TraceEvent's stacks, as PerfView saves them and as dotnet-trace and PerfView
// export them for speedscope:
//
//   Process64 calc (9) Args: --token=x
//   Process Process(9) (9)                  a process whose name is not known
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace t2s::perfview {

// The command line may hold secrets, so it is not kept.
struct ProcessFrame {
  std::string_view name;  // a part of the frame's text
  std::optional<std::int64_t> pid;
};

// A text with neither a pid nor a command line, such as "Process order", is no such frame.
std::optional<ProcessFrame> parse_process_frame(std::string_view text);

}  // namespace t2s::perfview
