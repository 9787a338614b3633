// Counts lost events. Each capturing thread numbers its events from 1, those that were dropped included.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::nettrace {

class LossCounter {
 public:
  // These two return how many events of that thread are missing at this point.
  std::uint32_t note_event(std::uint64_t thread, std::uint32_t number) {
    // Events come in long rows from one thread.
    if (thread != current_thread_) switch_to(thread);
    const std::optional<std::uint32_t> last = std::exchange(current_number_, number);
    if (last == number - 1 || number == 1) return 0;
    return gap_between(last, number - 1);
  }
  // `thread` had written this many events by now.
  std::uint32_t note_total(std::uint64_t thread, std::uint32_t number);

  // In version 6 a thread is an index, which can be given up and used again. Its numbers may then start anywhere.
  void forget(std::uint64_t thread);
  void forget_all();

 private:
  void switch_to(std::uint64_t thread);
  static std::uint32_t gap_between(std::optional<std::uint32_t> last, std::uint32_t expected_last);

  PairMap<std::optional<std::uint32_t>> last_numbers_;
  std::optional<std::uint32_t> number_before_first_ = 0;
  std::uint64_t current_thread_ = 0;
  std::optional<std::uint32_t> current_number_ = 0;
};

}  // namespace t2s::nettrace
