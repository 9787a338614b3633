// Tells the events of .NET's EventSources from those of all other providers, and finds their descriptions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "event.hpp"
#include "readers/tasks/event_sources.hpp"

namespace t2s::etl {

class SourceTypes {
 public:
  explicit SourceTypes(tasks::EventSources& sources) : sources_(sources) {}

  // Native code uses TraceLogging too, so such events count only in a process that is known to run .NET.
  void note_runtime_in(std::uint32_t pid) {
    if (std::exchange(latest_runtime_pid_, pid) != pid) runtime_pids_.insert(pid);
  }
  // Empty for a part of a manifest, and for an event that nothing has described.
  std::optional<tasks::EventSources::TypeId> type_of(const Event& event, const ModernHeader& header);

 private:
  using Known = std::optional<tasks::EventSources::TypeId>;
  struct Manifest {
    std::uint16_t next_chunk = 0;
    std::string text;
  };

  void read_manifest_chunk(const Event& event, std::string_view provider);

  tasks::EventSources& sources_;
  std::set<std::uint32_t> runtime_pids_;
  std::optional<std::uint32_t> latest_runtime_pid_;
  std::map<std::pair<std::uint32_t, std::string>, Manifest> unfinished_;  // by pid and provider
  // Each process logs its manifests again at every change of the session, and most are the same.
  std::set<std::uint64_t> manifests_read_;
  PairMap<Known> by_id_;
  PairMap<Known> by_schema_;
};

}  // namespace t2s::etl
