// The frames that a process's addresses stood for over time.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "trace2speedscope/symbols/name_addresses.hpp"

namespace t2s {

class SiteNames {
 public:
  SiteNames(FrameTable& frames, const UnnamedStacks& unnamed, NativeSymbols* native_symbols);

  // Both take site numbers in the order of their addresses.
  void add_wanted_pdbs(ProcessId process, std::span<const FrameId> sites, std::set<PdbIdentity>& wanted) const;
  // Replaces the names of the process before.
  void resolve(ProcessId process, std::span<const FrameId> sites);

  // Invalid if the site had several owners.
  [[nodiscard]] FrameId lasting_frame(FrameId site) const {
    const History& history = histories_[index_of(site)];
    return history.count > 1 ? FrameId::invalid : periods_[history.first].frame;
  }
  [[nodiscard]] FrameId frame_at(FrameId site, Nanos time) const;

 private:
  struct Period {
    Nanos from;
    FrameId frame;
  };
  struct History {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  template <class Visit>
  void sweep(ProcessId process, std::span<const FrameId> sites, Visit visit) const;
  FrameId function_frame(const AddressSpace& space, const CodeRange& range);
  FrameId image_frame(const Site& site, const CodeRange& range);
  std::string_view one_spelling_of(std::string_view module);

  FrameTable& frames_;
  const UnnamedStacks& unnamed_;
  NativeSymbols* native_symbols_;
  std::vector<History> histories_;
  std::vector<Period> periods_;
  PairMap<FrameId> function_frames_;
  std::map<std::string, std::string> module_spellings_;
};

}  // namespace t2s
