// The events of all CPUs of all files in the order of time, with a few buffers for each CPU in memory. Order matters
// because a sample's stack, or the meaning of its key, is often logged on another CPU.
#pragma once

#include <vector>

#include "area_reader.hpp"
#include "event.hpp"

namespace t2s::etl {

class EventMerger {
 public:
  // Events that `wanted` refuses are passed over before they cost any merging.
  using Filter = bool (*)(const Event& event);
  EventMerger(std::vector<EtlFile>& files, Filter wanted, unsigned jobs);

  // Lasts until the next call; null at the end.
  const Event* next();
  // All events so far, wanted or not.
  [[nodiscard]] std::uint64_t event_count() const { return event_count_; }

 private:
  struct Chain {
    AreaReader areas;
    std::uint64_t area_offset = 0;
    ByteCursor area{{}};
    Event event{};
  };
  struct Head {
    std::uint64_t ticks;
    std::uint64_t buffer_offset;  // ties go in the order of the file
    Chain* chain;

    bool operator>(const Head& other) const;
  };

  bool advance(Chain& chain);
  void replace_first(Head head);
  static Head head_of(Chain& chain);

  Filter wanted_;
  std::vector<std::mutex> spare_cores_;
  std::vector<Chain> chains_;
  std::vector<Head> heads_;  // a heap
  bool started_ = false;
  std::uint64_t event_count_ = 0;
};

}  // namespace t2s::etl
