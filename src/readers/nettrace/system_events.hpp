// The Universal.System provider of version 6: processes, mappings and symbols. See UniversalProviders.md in
// microsoft/perfview.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "records.hpp"
#include "thread_table.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/symbolize.hpp"

namespace t2s::nettrace {

class SystemEvents {
 public:
  SystemEvents(ReadContext& context, ThreadTable& threads, UnnamedStacks& unnamed)
      : source_(context.source), options_(context.options), threads_(threads), unnamed_(unnamed) {}

  // Returns whether an address may have changed its owner.
  bool read(std::uint32_t event_id, const Record& record, Nanos time);
  // A trace with mappings has native stacks, whose start shows whether they are whole. This has them checked.
  void finish();

 private:
  struct Mapping {
    CodeModule module{"?"};
    CodeChange change = CodeChange::present_at_start();
    std::uint64_t start = 0;
  };
  void read_mapping(ByteCursor payload, ProcessId process, Nanos time);
  void read_mapping_metadata(ByteCursor payload);
  void read_symbol(ByteCursor payload, ProcessId process);
  bool is_left_to_binary(const Mapping& owner, const CodeRange& range, std::string_view name);

  StackSource& source_;
  const ReadOptions& options_;
  ThreadTable& threads_;
  UnnamedStacks& unnamed_;
  Demangler demangler_;
  PairMap<Mapping> mappings_;       // by process and id
  PairMap<std::string> build_ids_;  // by the id of a mapping's metadata
  std::set<ThreadTracker::SystemId> pids_with_user_code_;
};

}  // namespace t2s::nettrace
