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

inline void SampleTimer::advance(const PendingSample& sample) {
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

inline void SampleTimer::close(ThreadId thread, Nanos duration) {
  const OpenSample& open = open_[index_of(thread)];
  if (!runtime_.is_needed()) return hold(thread, open.time, duration, to_run_stack(open.logical_stack), 1);
  const Sample sample{thread, metric_, open.time, duration, to_run_stack(open.logical_stack)};
  for (const Sample& piece : runtime_.pieces_of(sample, open.in_managed_code))
    hold(thread, piece.time.value_or(0), piece.weight, piece.stack, piece.count);
}

inline void SampleTimer::hold(ThreadId thread, Nanos start, Nanos duration, StackId stack, std::uint32_t count) {
  OpenSample& open = open_[index_of(thread)];
  HeldRun& held = open.held;
  const bool continues = held.is_held && held.stack == stack && held.end == start && held.end > held.start;
  if (continues && held.code_changed == open.code_changed && held.start >= held.code_changed &&
      held.count < INT32_MAX) {
    held.end += duration;
    held.count += count;
    return;
  }
  release(thread);
  const bool has_track = held.has_track;
  held = {start, start + duration, open.code_changed, stack, count, true, true};
  // Tracks are made in the order of their first samples.
  if (!merges_ || !has_track) release(thread);
}

void SampleTimer::release(ThreadId thread) {
  HeldRun& held = open_[index_of(thread)].held;
  if (!std::exchange(held.is_held, false)) return;
  tracks_.add({thread, metric_, held.start, held.end - held.start, held.stack, std::nullopt, held.count},
              held.code_changed);
}

void SampleTimer::finish() {
  flush();
  for (std::size_t thread = 0; thread < open_.size(); ++thread) {
    if (open_[thread].number != 0) close(id_at<ThreadId>(thread), period_);
    release(id_at<ThreadId>(thread));
  }
}

}  // namespace t2s::nettrace
