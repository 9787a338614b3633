// Loaded images, and the PDB identities that merging adds for them as events of their own.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "event.hpp"
#include "task_table.hpp"
#include "trace2speedscope/readers/reader.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {

class ImageTable {
 public:
  ImageTable(CodeMap& code, TaskTable& tasks, const Needs& needs) : code_(code), tasks_(tasks), needs_(needs) {}

  void read_image(const Event& event, CodeChange change);
  void read_identity(const Event& event);
  // Gives each image its identity.
  void finish();

  [[nodiscard]] bool has_identities() const { return has_identities_; }

 private:
  struct ImageEvent {
    std::uint64_t ticks;
    std::uint32_t module;  // its index in the code map
  };
  // All that was seen at one base address of one pid.
  struct BaseAddress {
    std::vector<ImageEvent> images;
    std::map<std::uint64_t, PdbIdentity> identities;  // by the ticks of their events
  };

  [[nodiscard]] bool held_one_image(const BaseAddress& base) const;

  CodeMap& code_;
  TaskTable& tasks_;
  Needs needs_;
  PairMap<BaseAddress> bases_;
  bool has_identities_ = false;
};

}  // namespace t2s::etl
