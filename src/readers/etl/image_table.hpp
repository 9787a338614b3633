// Loaded images, and the PDB identities that merging adds for them as events of their own.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "event.hpp"
#include "task_table.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::etl {

class ImageTable {
 public:
  ImageTable(CodeMap& code, TaskTable& tasks) : code_(code), tasks_(tasks) {}

  void read_image(const Event& event, Sighting sighting);
  void read_identity(const Event& event);
  // Gives each image its identity.
  void finish();

  [[nodiscard]] bool has_identities() const { return has_identities_; }

 private:
  // All that was seen at one base address of one pid, by the time of its event.
  struct Site {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> images;
    std::map<std::uint64_t, PdbIdentity> identities;
  };

  CodeMap& code_;
  TaskTable& tasks_;
  PairMap<Site> sites_;
  bool has_identities_ = false;
};

}  // namespace t2s::etl
