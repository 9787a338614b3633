// The events of all CPUs of all files in the order of time, with a few buffers for each CPU in memory. Order matters
// because a sample's stack, or the meaning of its key, is often logged on another CPU.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "etl_file.hpp"
#include "prepared_event.hpp"

namespace t2s::etl {

// It has cache lines of its own, since its neighbour is in use on another thread.
struct alignas(64) EventBatch {
  std::vector<PreparedEvent> events;
  // The buffers that ran out during this batch. Its events point into them, and those of earlier batches may.
  std::vector<std::vector<char>> spent_buffers;
};

// It has cache lines of its own, since it runs on another thread than its neighbours in memory.
class alignas(64) EventMerger {
 public:
  // Events that `wanted` refuses are passed over before they cost any merging.
  using Filter = bool (*)(const Event& event);
  EventMerger(std::vector<EtlFile>& files, Filter wanted);

  // Returns false at the end. A batch may be refilled only when its events, and those of all before it, have been read.
  bool refill(EventBatch& batch);
  // All events so far, wanted or not.
  [[nodiscard]] std::uint64_t event_count() const { return event_count_; }

 private:
  // The buffers of one CPU of one file, and the next events from them.
  struct Chain {
    EtlFile* file;
    std::span<const BufferEntry> unread;
    std::uint16_t cpu;
    std::vector<char> buffer{};
    std::uint64_t area_offset = 0;
    ByteCursor area{{}};
    // Events are decoded some dozens at a time, since the bytes of a buffer are read fastest in a row.
    std::vector<PreparedEvent> decoded{};
    std::span<const PreparedEvent> unmerged{};
    std::string damage{};  // which ended the buffer, after those events
  };
  struct Head {
    std::uint64_t ticks;
    Chain* chain;

    bool operator>(Head other) const;
  };

  bool decode_some(Chain& chain);
  bool start_next_buffer(Chain& chain);
  void replace_first(Head head);
  static Head head_of(Chain& chain) { return {chain.unmerged.front().event.ticks, &chain}; }

  Filter wanted_;
  std::vector<Chain> chains_;
  std::vector<Head> heads_;  // a heap
  std::vector<std::vector<char>> free_buffers_;
  std::uint64_t event_count_ = 0;
};

}  // namespace t2s::etl
