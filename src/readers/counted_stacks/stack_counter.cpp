#include "stack_counter.hpp"

#include <algorithm>
#include <utility>

#include "frame_text.hpp"
#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/folded_survey.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"

namespace t2s::counted_stacks {

void Owner::add_key(std::string_view key) {
  key = trim(key);
  if (key.empty()) return;
  if (const auto number = parse_integer<std::int64_t>(key); number && !tid) {
    (pid ? tid : pid) = number;
    return;
  }
  name.append(name.empty() ? "" : " ").append(key);
  if (name.size() > limits::name_bytes) throw Error("the keys of an entry are longer than the limit of 1 MiB");
}

Measure Measure::off_cpu(Nanos each) { return {.metric = wall_time(), .each = each, .is_wait = true}; }

StackCounter::StackCounter(ReadContext& context) : context_(context), symbols_(context.source.frames) {}

void StackCounter::add_frame(std::string_view line) {
  if (lines_.empty()) first_line_of_entry_ = line_number_;
  line = trim(line);
  const std::uint32_t id = texts_.intern(line);
  if (id == known_lines_.size()) known_lines_.push_back({parse_frame(line).kind == FrameKind::kernel});
  lines_.push_back(id);
  check_stack_depth(lines_.size());
}

void StackCounter::end_stack() {
  if (first_stack_size_ == 0) first_stack_size_ = lines_.size();
}

// Returns how many of the frames are the kernel's. A script may name its two stacks in either order, and the kernel's
// is always the inner one.
std::size_t StackCounter::put_kernel_first() {
  if (all_are_kernel_) return lines_.size();
  const auto is_kernel = [this](std::uint32_t line) { return known_lines_[line].is_kernel; };
  const auto second = lines_.begin() + static_cast<std::ptrdiff_t>(first_stack_size_);
  if (second == lines_.begin() || second == lines_.end()) {
    // The kernel calls no code of a process, so all that a frame of the kernel calls is the kernel's too.
    return static_cast<std::size_t>(lines_.rend() - std::find_if(lines_.rbegin(), lines_.rend(), is_kernel));
  }
  if (std::none_of(second, lines_.end(), is_kernel)) return first_stack_size_;
  if (std::any_of(lines_.begin(), second, is_kernel)) return lines_.size();
  std::rotate(lines_.begin(), second, lines_.end());
  return lines_.size() - first_stack_size_;
}

FrameId StackCounter::frame_of(std::uint32_t line, bool in_kernel) {
  FrameId& id = in_kernel ? known_lines_[line].as_kernel : known_lines_[line].as_user;
  if (id != FrameId::invalid) return id;
  Frame frame = parse_frame(texts_[line]);
  if (frame.kind == FrameKind::marker) return id = context_.source.frames.intern(frame);
  if (in_kernel) frame.kind = FrameKind::kernel;
  if (!context_.options.needs.lines) {
    frame.line_file = {};
    frame.line = 0;
  }
  return id = symbols_.intern(frame);
}

// The name is a thread's, and a process has that of the first of its threads.
ThreadId StackCounter::thread_of(const Owner& owner) {
  StackSource& source = context_.source;
  const auto [process, is_new_process] = processes_.try_emplace({owner.pid, owner.pid ? "" : owner.name});
  if (is_new_process) process->second = source.add_process({owner.pid, owner.name, {}});
  const auto [thread, is_new_thread] = threads_.try_emplace({process->second, owner.tid, owner.name});
  if (is_new_thread) thread->second = source.add_thread({process->second, owner.tid, owner.name});
  return thread->second;
}

void StackCounter::add_entry(const Owner& owner, const Measure& measure, std::int64_t number) {
  StackSource& source = context_.source;
  if (number >= limits::magnitude / measure.each) fail_too_heavy();
  const std::size_t kernel_frames = put_kernel_first();
  StackId stack = StackId::root;
  for (std::size_t index = lines_.size(); index-- > 0;)
    stack = source.stacks.child(stack, frame_of(lines_[index], index < kernel_frames));
  if (lines_.empty()) stack = source.stacks.child(stack, source.frames.marker(Marker::no_stack));
  if (measure.is_wait) stack = source.stacks.child(stack, source.frames.marker(Marker::waiting));
  drop_entry();
  if (number == 0) return;
  const bool has_count = measure.counts_samples && number <= UINT32_MAX;
  if (!has_count) source.sample_counts = SampleCounts::none;
  context_.tracks.add({.thread = thread_of(owner),
                       .metric = source.metric_id(measure.metric),
                       .time = std::nullopt,
                       .weight = number * measure.each,
                       .stack = stack,
                       .count = has_count ? static_cast<std::uint32_t>(number) : 1});
}

void StackCounter::note_order(std::int64_t& last, std::int64_t number) {
  if (number < std::exchange(last, number)) further_tables_.add(formatted("line {}", line_number_));
}

void StackCounter::drop_entry() {
  lines_.clear();
  first_stack_size_ = 0;
}

void StackCounter::abandon_entry() {
  if (has_frames()) abandoned_.add(formatted("line {}", first_line_of_entry_));
  drop_entry();
}

void StackCounter::finish() {
  abandon_entry();
  if (abandoned_.count > 0) {
    context_.diagnostics.damage(formatted("skipped {} with no count at the end; the first starts on {}",
                                          format_count(abandoned_.count, "stack"), abandoned_.first));
  }
  if (further_tables_.count > 0) {
    context_.diagnostics.warn(
        formatted("seems to hold several tables, the second near {}, and they were added. That is right only if they "
                  "count the same thing, and each was cleared once it was printed",
                  further_tables_.first));
  }
  unreadable_.report(context_.diagnostics);
}

bool has_entry(std::string_view head, const FixedRegex& entry) {
  return entry.occurs_in(with_plain_spaces(head)) && !survey_folded(head).is_mostly_stacks_with_callers() &&
         !looks_like_perf_script(head);
}

std::optional<std::int64_t> parse_count(std::string_view text) {
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  const std::optional<std::int64_t> count = parse_integer<std::int64_t>(text);
  if (!count) fail_too_heavy();
  return count;
}

}  // namespace t2s::counted_stacks
