// The events of all CPUs of all files in the order of time, with one buffer for each CPU in memory. Order matters
// because a sample's stack, or the meaning of its key, is often logged on another CPU.
#pragma once

#include <vector>

#include "etl_file.hpp"
#include "event.hpp"

namespace t2s::etl {

class EventMerger {
 public:
  // Events that `wanted` refuses are passed over before they cost any merging.
  using Filter = bool (*)(const Event& event);
  EventMerger(std::vector<EtlFile>& files, Filter wanted);

  // Lasts until the next call; null at the end.
  const Event* next();
  // All events so far, wanted or not.
  [[nodiscard]] std::uint64_t event_count() const { return event_count_; }

 private:
  struct Chain {
    EtlFile* file;
    const std::vector<BufferPlace>* buffers;
    std::size_t next_buffer = 0;
    std::vector<char> bytes{};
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
  std::vector<Chain> chains_;
  std::vector<Head> heads_;  // a heap
  bool started_ = false;
  std::uint64_t event_count_ = 0;
};

}  // namespace t2s::etl
