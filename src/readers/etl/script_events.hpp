// The names of compiled JavaScript, from the provider Microsoft-JScript. Chakra logs to it, and so does V8 in Chrome,
// Edge and Node.js. The layouts are those of TraceEvent's JScriptTraceEventParser.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "event.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {

class ScriptEvents {
 public:
  static bool wants(std::uint16_t id);
  // Returns whether an address may have changed its owner at that time.
  bool read(const Event& event, ProcessId process, Nanos time);
  // A rundown can list a function before its script, so the functions go into the map only at the end.
  void add_functions_to(CodeMap& code) const;

 private:
  using ScriptId = std::tuple<ProcessId, std::uint64_t, std::uint64_t>;  // with the context's id and the source's
  struct Function {
    ScriptId script;
    CodeRange range;
    std::uint32_t line;
    std::uint32_t column;
    std::string name;
  };

  void read_function(const Event& event, ProcessId process, CodeChange change);
  void read_script(const Event& event, ProcessId process);

  std::vector<Function> functions_;
  std::map<ScriptId, std::string> urls_;
};

}  // namespace t2s::etl
