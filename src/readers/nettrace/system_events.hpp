// The Universal.System provider of version 6: processes, mappings and symbols. See UniversalProviders.md in
// microsoft/perfview.
#pragma once

#include <string>

#include "records.hpp"
#include "thread_table.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::nettrace {

class SystemEvents {
 public:
  SystemEvents(StackSource& source, ThreadTable& threads, CodeMap& code)
      : source_(source), threads_(threads), code_(code) {}

  // Returns whether an address may have changed its owner.
  bool read(std::uint32_t event_id, const Record& record, Nanos time);

 private:
  struct Mapping {
    std::string module = "?";
    FrameKind kind = FrameKind::native;
    Sighting sighting = Sighting::at_start();
    std::string path{};
  };
  void read_mapping(ByteCursor payload, ProcessId process, Nanos time);
  void read_symbol(ByteCursor payload, ProcessId process);

  StackSource& source_;
  ThreadTable& threads_;
  CodeMap& code_;
  PairMap<Mapping> mappings_;
};

}  // namespace t2s::nettrace
