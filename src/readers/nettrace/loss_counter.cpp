#include "loss_counter.hpp"

namespace t2s::nettrace {

void LossCounter::switch_to(std::uint64_t thread) {
  last_numbers_[{current_thread_, 0}] = current_number_;
  current_thread_ = thread;
  current_number_ = last_numbers_.find_or_make({thread, 0}, [this] { return number_before_first_; });
}

std::uint32_t LossCounter::gap_between(std::optional<std::uint32_t> last, std::uint32_t expected_last) {
  const std::uint32_t missing = expected_last - last.value_or(expected_last);
  // A number that goes back is that of a new thread with an old id.
  return missing > INT32_MAX ? 0 : missing;
}

std::uint32_t LossCounter::note_total(std::uint64_t thread, std::uint32_t number) {
  switch_to(thread);
  return gap_between(std::exchange(current_number_, number), number);
}

void LossCounter::forget(std::uint64_t thread) {
  switch_to(thread);
  current_number_.reset();
}

void LossCounter::forget_all() {
  last_numbers_ = {};
  number_before_first_ = current_number_ = std::nullopt;
}

}  // namespace t2s::nettrace
