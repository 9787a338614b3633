// Feeds the runtime's method and module events into a code map.
#pragma once

#include <cstdint>
#include <string>

#include "event.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::clr {

class CodeEvents {
 public:
  // PerfView shows the modules of an ETL file in lower case, and those of a nettrace file as they are written.
  enum class ModuleCase : std::uint8_t { lower, as_written };
  CodeEvents(CodeMap& code, ModuleCase module_case) : code_(code), module_case_(module_case) {}

  static bool wants(Provider provider, std::uint32_t id);
  // Returns whether an address may have changed its owner at the event's time.
  bool read(const Event& event, ProcessId process);

  [[nodiscard]] bool saw_method() const { return saw_method_; }

 private:
  void read_method(ByteCursor payload, ProcessId process, CodeChange change);
  void read_module(ByteCursor payload, ProcessId process, CodeChange change);

  CodeMap& code_;
  ModuleCase module_case_;
  bool saw_method_ = false;
  // These are kept only so that each method does not allocate.
  std::string name_;
  std::string signature_;
};

}  // namespace t2s::clr
