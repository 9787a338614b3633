// Feeds the runtime's method and module events, and its IL-to-native maps, into a code map.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "event.hpp"
#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::clr {

class CodeEvents {
 public:
  // PerfView shows the modules of an ETL file in lower case, and those of a nettrace file as they are written.
  enum class ModuleCase : std::uint8_t { lower, as_written };
  CodeEvents(CodeMap& code, ModuleCase module_case, const Needs& needs);

  static bool wants(Provider provider, std::uint32_t id);
  // Returns whether an address may have changed its owner at the event's time. `writer` tells apart the threads
  // that wrote the events.
  bool read(const Event& event, ProcessId process, std::uint64_t writer);

  [[nodiscard]] bool saw_method() const { return saw_method_; }

 private:
  // A map names its method, but an older runtime's does not say which compilation it describes. That follows from
  // the order in which one thread writes: a map comes right after its method's event, or right before it in the
  // rundown at the end. This is whichever of the two is waiting for the other.
  struct Unpaired {
    std::uint64_t method_id = 0;
    std::optional<IlMap> map{};
    std::optional<CodeRange> range{};
    MethodSource source{};
  };
  using Writer = std::pair<ProcessId, std::uint64_t>;

  void read_method(ByteCursor payload, Writer writer, CodeChange change);
  void read_map(ByteCursor payload, Writer writer, CodeChange change);
  void read_module(ByteCursor payload, ProcessId process, CodeChange change);

  CodeMap& code_;
  ModuleCase module_case_;
  bool saw_method_ = false;
  std::map<Writer, Unpaired> unpaired_;
  // These are kept only so that each method does not allocate.
  std::string name_;
  std::string signature_;
};

}  // namespace t2s::clr
