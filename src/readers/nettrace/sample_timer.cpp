#include "sample_timer.hpp"

#include <algorithm>

namespace t2s::nettrace {

void SampleTimer::flush() {
  runtime_.flush();
  sources_.sort();
  const auto earlier = [](const PendingSample& a, const PendingSample& b) { return a.time < b.time; };
  if (!std::is_sorted(pending_.begin(), pending_.end(), earlier)) {
    std::stable_sort(pending_.begin(), pending_.end(), earlier);
  }
  std::sort(code_changes_.begin(), code_changes_.end());
  auto change = code_changes_.begin();
  for (const PendingSample& sample : pending_) {
    for (; change != code_changes_.end() && *change <= sample.time; ++change) code_changed_ = *change;
    advance(sample);
  }
  sources_.flush(code_changed_);
  pending_.clear();
  code_changes_.erase(code_changes_.begin(), change);
}

void SampleTimer::advance(const PendingSample& sample) {
  if (index_of(sample.thread) >= open_.size()) open_.resize(index_of(sample.thread) + std::size_t{1});
  OpenSample& open = open_[index_of(sample.thread)];
  ++count_;
  if (sample.follows_loss) missed_round_below_ = count_;
  if (open.number != 0) {
    const Nanos gap = std::max<Nanos>(0, sample.time - open.time);
    if (gap == 0) ++coincident_;
    close(sample.thread, open.number < missed_round_below_ ? std::min(gap, period_) : gap);
    // The sampler visits threads in a fixed order. This thread has now been seen twice since any sample older than its
    // last, so the threads of those samples have missed a round.
    missed_round_below_ = std::max(missed_round_below_, open.number);
    if (sample.stack != open.stack) open.last_with_other_stack = open.time;
  }
  open.number = count_;
  open.time = sample.time;
  open.code_changed = code_changed_;
  open.stack = sample.stack;
  open.logical_stack =
      sources_.is_active() ? sources_.link_sample(sample.thread, sample.time, sample.stack) : sample.stack;
  open.in_managed_code = sample.in_managed_code;
}

void SampleTimer::close(ThreadId thread, Nanos duration) {
  const OpenSample& open = open_[index_of(thread)];
  const Sample sample{thread, metric_, open.time, duration, to_run_stack(open.logical_stack)};
  if (!runtime_.is_needed()) return tracks_.add(sample, open.code_changed);
  for (const Sample& piece : runtime_.pieces_of(sample, open.in_managed_code)) tracks_.add(piece, open.code_changed);
}

void SampleTimer::finish() {
  flush();
  for (std::size_t thread = 0; thread < open_.size(); ++thread) {
    if (open_[thread].number != 0) close(id_at<ThreadId>(thread), period_);
  }
}

}  // namespace t2s::nettrace
