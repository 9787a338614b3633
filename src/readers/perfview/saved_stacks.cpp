#include "saved_stacks.hpp"

#include <algorithm>
#include <string>

#include "frame_meaning.hpp"
#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s::perfview {
namespace {

// Some writers follow the machine's language. None groups its digits, so a comma is the decimal mark.
std::int64_t parse_millionths(std::string_view field, std::string_view value) {
  std::string_view digits = trim(value);
  const bool is_negative = remove_prefix(digits, "-");
  const std::optional<std::int64_t> number = contains(digits, ",")
                                                 ? parse_decimal(replace_all(digits, ",", "."), most_decimals)
                                                 : parse_decimal(digits, most_decimals);
  if (!number) {
    throw Error(formatted("a sample's {} is \"{}\", which is no number that it can have", field, excerpt_of(value)));
  }
  return is_negative ? -*number : *number;
}

// What a stack of names stands for.
struct StackFacts {
  StackId stack = StackId::root;
  const FrameMeaning* process = nullptr;
  const FrameMeaning* thread = nullptr;
  Role leaf = Role::nothing;
  bool is_allocation = false;
  std::uint32_t depth = 0;
};

class Interpreter {
 public:
  Interpreter(const SavedStacks& saved, ReadContext& context)
      : saved_(saved), context_(context), source_(context.source), threads_(source_) {
    meanings_.reserve(saved.names.size());
    for (std::size_t id = 0; id < saved.names.size(); ++id)
      meanings_.push_back(meaning_of(saved.names[id], source_.frames));
    stacks_.resize(saved.stacks.size());
    for (std::size_t id = 1; id < stacks_.size(); ++id) {
      const StackNode node = saved.stacks[id_at<StackId>(id)];
      stacks_[id] = add_callee(stacks_[index_of(node.parent)], meanings_[index_of(node.frame)]);
    }
  }

  void add_samples() {
    const Metric metric = choose_metric();
    const MetricId id = source_.metric_id(metric);
    const MetricId cpu = source_.metric_id(cpu_time());
    const Weight divisor = metric.unit == Unit::nanoseconds ? 1 : power_of_ten(most_decimals - metric.decimals);
    for (const SavedSample& saved : saved_.samples) {
      const StackFacts& facts = stacks_[index_of(saved.stack)];
      Sample sample{thread_of(facts), id, saved.time, (saved.millionths + divisor / 2) / divisor, facts.stack};
      sample.count = saved.count;
      if (sample.stack == StackId::root)
        sample.stack = source_.stacks.child(StackId::root, source_.frames.marker(Marker::no_stack));
      context_.tracks.add(sample);
      // Only a trace of context switches has waits. Without them, CPU_TIME means no more than "in managed code".
      if (!has_switches_ || facts.leaf != Role::running) continue;
      sample.metric = cpu;
      context_.tracks.add(sample);
    }
  }

 private:
  StackFacts add_callee(StackFacts facts, const FrameMeaning& meaning) {
    check_stack_depth(++facts.depth);
    facts.stack = source_.stacks.child(facts.stack, meaning.frame);
    if (meaning.role == Role::process) facts.process = &meaning;
    if (meaning.role == Role::thread) facts.thread = &meaning;
    facts.is_allocation = facts.is_allocation || meaning.role == Role::allocation;
    facts.leaf = meaning.role;
    return facts;
  }

  // Every view but that of CPU samples ends its stacks in a frame that is not code.
  Metric choose_metric() {
    bool has_thread_time = false;
    std::size_t allocations = 0;
    std::size_t cpu_samples = 0;
    int decimals = 0;
    for (const SavedSample& sample : saved_.samples) {
      const StackFacts& facts = stacks_[index_of(sample.stack)];
      has_switches_ = has_switches_ || (facts.leaf == Role::waiting && !is_await(facts));
      has_thread_time = has_thread_time || facts.leaf == Role::running || facts.leaf == Role::unmanaged ||
                        facts.leaf == Role::waiting;
      if (facts.is_allocation) ++allocations;
      if (facts.thread != nullptr && facts.thread->tells_cpu_time && facts.leaf != Role::label) ++cpu_samples;
      decimals = std::max(decimals, decimals_needed(sample.millionths));
    }
    const std::size_t half = saved_.samples.size() / 2;
    if (has_thread_time) return wall_time();
    if (allocations > half) return {"alloc", Unit::bytes};
    if (cpu_samples > half) return cpu_time();
    return {"weight", Unit::count, decimals};
  }

  [[nodiscard]] bool is_await(const StackFacts& facts) const {
    return source_.frames.marker_of(source_.stacks[facts.stack].frame) == Marker::awaiting;
  }

  ThreadId thread_of(const StackFacts& facts) {
    const ThreadTracker::SystemId pid = facts.process != nullptr ? facts.process->id : std::nullopt;
    const ThreadTracker::SystemId tid = facts.thread != nullptr ? facts.thread->id : std::nullopt;
    if (const auto known = threads_.find_thread(pid, tid)) return *known;
    const ThreadId thread = threads_.start_thread(pid, tid);
    if (facts.process != nullptr) threads_.set_name_if_unknown(threads_.process(pid), facts.process->name);
    if (facts.thread != nullptr) threads_[thread].name = facts.thread->name;
    return thread;
  }

  const SavedStacks& saved_;
  ReadContext& context_;
  StackSource& source_;
  ThreadTracker threads_;
  std::vector<FrameMeaning> meanings_;  // by name
  std::vector<StackFacts> stacks_;      // by saved stack
  bool has_switches_ = false;
};

}  // namespace

void SavedSample::set(std::string_view field, std::string_view value) {
  if (field == "Time") time = parse_millionths(field, value);
  if (field != "Metric" && field != "Count") return;
  const std::int64_t number = parse_millionths(field, value);
  if (number < 0) {
    throw Error(
        formatted("a sample's {} is negative, as in a view of a difference or of net memory; save a view of "
                  "one trace, and compare two with `diff`",
                  field));
  }
  if (field == "Metric") millionths = number;
  if (field == "Count")
    count = static_cast<std::uint32_t>(std::min<std::int64_t>((number + one / 2) / one, UINT32_MAX));
}

FrameId SavedStacks::name(std::string_view text) { return id_at<FrameId>(names.intern(trim(text))); }

StackId SavedStacks::stack_of(std::span<const FrameId> frames) {
  StackId stack = StackId::root;
  for (std::size_t index = frames.size(); index-- > 0;) stack = stacks.child(stack, frames[index]);
  return stack;
}

void add_to_model(const SavedStacks& saved, const std::optional<std::string>& damage, ReadContext& context) {
  if (damage && saved.samples.empty()) throw Error(*damage);
  if (damage) context.diagnostics.damage(*damage);
  Interpreter(saved, context).add_samples();
  context.source.about.recorder = "PerfView";
  context.advice_if_empty = "In PerfView, save a view that shows some: it saves only the samples that pass its filters";
}

}  // namespace t2s::perfview
