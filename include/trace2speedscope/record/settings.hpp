// What attach() and launch() are given, and what they return.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/record/protocol.hpp"

namespace t2s::record {

struct Settings {
  std::vector<Provider> providers;
  std::optional<Nanos> duration;
  std::function<void(std::string_view bytes)> write;
  // Called after the last write, while signals are still caught.
  std::function<void()> finish;
  std::function<void(Nanos elapsed, std::uint64_t bytes)> progress;
  // How long to wait for each answer of the runtime.
  std::chrono::milliseconds timeout{15'000};
};

struct Outcome {
  // A nettrace holds no names of threads, so these come from the system.
  std::map<std::int64_t, std::string> thread_names;
  // The exit status of a launched command that failed by itself, and not because we ended it.
  std::optional<int> failed_status;
};

}  // namespace t2s::record
