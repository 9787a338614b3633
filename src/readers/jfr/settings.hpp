// What a chunk's jdk.ActiveSetting events say of how it was recorded. A sample has no weight of its own, so this is
// where its period comes from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::jfr {

class Settings {
 public:
  // `type` is the name of the type of event that the setting is for.
  void add(std::string_view type, std::string_view name, const std::string& value, Nanos time);

  // The JDK's time between samples, which changes when another recording of the same JVM starts or stops.
  [[nodiscard]] std::optional<Nanos> period_at(Nanos time) const;

  // The rest of the functions are about async-profiler.
  [[nodiscard]] bool is_async_profiler() const { return !profiler_version.empty(); }
  // Empty if the samples are of an event that is no time, such as cache misses.
  [[nodiscard]] std::optional<Nanos> cpu_interval() const;
  [[nodiscard]] Nanos wall_interval() const;
  [[nodiscard]] bool samples_wall() const { return event == "wall" || wall_; }
  [[nodiscard]] bool samples_only_wall() const { return event == "wall" || (event.empty() && wall_); }

  std::string profiler_version;
  std::string event;
  bool samples_time = false;
  bool records_collections = false;
  bool records_locks = false;
  bool records_exceptions = false;
  bool throttles_exceptions = false;

 private:
  std::map<Nanos, Nanos> periods_;  // by the time from which each holds
  // Zero stands for async-profiler's default.
  Nanos interval_ = 0;
  std::optional<Nanos> wall_;
};

}  // namespace t2s::jfr
