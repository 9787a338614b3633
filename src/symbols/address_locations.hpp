// The locations that one process's addresses stood for over time.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "range_sweep.hpp"
#include "trace2speedscope/symbols/symbolize.hpp"

namespace t2s {

// The frames that one address becomes: a function, and the calls that were inlined into it.
struct LocationChain {
  FrameId outermost = FrameId::invalid;
  std::uint32_t inlined = 0;  // for inlined_calls(); 0 if there are none

  bool operator==(const LocationChain&) const = default;
};

class AddressLocations {
 public:
  AddressLocations(FrameTable& frames, const UnnamedStacks& unnamed, Symbolizer& symbolizer);

  // These two take the addresses in rising order. The first appends the modules whose symbols they need, and the
  // second looks them up, in place of those of the process before.
  void append_modules(ProcessId process, std::span<const AddressId> addresses,
                      std::vector<const CodeModule*>& modules) const;
  void resolve(ProcessId process, std::span<const AddressId> addresses);

  // Null if the address had several owners.
  [[nodiscard]] const LocationChain* only_chain(AddressId address) const {
    const History& history = histories_[index_of(address)];
    return history.count > 1 ? nullptr : &periods_[history.first].chain;
  }
  [[nodiscard]] LocationChain chain_at(AddressId address, Nanos time) const;
  [[nodiscard]] std::span<const FrameId> inlined_calls(LocationChain chain) const { return inlined_[chain.inlined]; }

 private:
  struct Period {
    Nanos from;
    LocationChain chain;
  };
  // The periods of one address, as a stretch of periods_.
  struct History {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  // One file of code, however many processes loaded it.
  struct ModuleFile {
    std::uint32_t id = 0;
    bool has_symbols = false;
    FrameId unnamed = FrameId::invalid;
  };

  template <class Visit>
  void sweep(ProcessId process, std::span<const AddressId> addresses, Visit visit) const;
  History add_history(const AddressSpace& space, const Address& address, const std::vector<Ownership>& owners);
  bool has_symbols(const AddressSpace& space, const Ownership& owner);
  LocationChain chain_in_function(const AddressSpace& space, const CodeRange& range, const Address& address);
  LocationChain chain_in_module(const CodeRange& range, const Address& address);
  LocationChain ask_symbolizer(const CodeModule& module, ModuleOffset offset, FrameId unnamed);
  ModuleFile file_of(const CodeRange& range);
  void set_module(Frame& frame, std::string_view name, std::string_view path, std::string_view build_id);

  FrameTable& frames_;
  const AddressStacks& stacks_;
  const CodeMap& code_;
  Symbolizer& symbolizer_;
  FrameId unknown_;
  std::vector<History> histories_;  // by address
  std::vector<Period> periods_;
  std::vector<std::vector<FrameId>> inlined_{1};

  // These last across processes.
  PairMap<FrameId> function_frames_;  // by the code map's index
  PairMap<ModuleFile> module_files_;  // by the code map's index
  std::map<std::tuple<std::string, std::string, FrameKind>, std::uint32_t> file_ids_;
  PairMap<LocationChain> symbolized_;                                        // by file and offset
  std::map<std::string, std::string> module_names_;                          // by the name in lower case
  std::map<std::pair<std::string, std::string>, std::string> module_paths_;  // by name and build id
  std::vector<Frame> scratch_;
};

}  // namespace t2s
