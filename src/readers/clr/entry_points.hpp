// Names precompiled methods in a trace that has no rundown, as when its process was killed.
//
// The runtime can log each precompiled method as it is first called, with its address but not its size. A method that
// was never called is on no stack. So in a trace that has all of these events since the runtime's start, a frame in
// precompiled code belongs to the nearest entry point below it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "event.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::clr {

class EntryPoints {
 public:
  static bool wants(Provider provider, std::uint32_t id);
  void read(const Event& event);
  // Some events were lost, so an address could get the name of its neighbour.
  void note_loss() { lost_events_ = true; }
  // The runtime's provider tells its version only as the runtime starts.
  void note_runtime_start() { saw_start_ = true; }

  // Adds the methods that the map does not have. Returns whether the trace can vouch for them.
  bool add_to(CodeMap& code, ProcessId process) const;

 private:
  struct Method {
    std::uint64_t id = 0;
    Nanos time = 0;
    std::string name;
    std::string signature;
  };

  std::map<std::uint64_t, Method> by_address_;
  std::unordered_map<std::uint64_t, std::uint64_t> modules_;  // by the method's id
  bool saw_start_ = false;
  bool lost_events_ = false;
};

}  // namespace t2s::clr
