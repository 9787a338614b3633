#include "sample_sink.hpp"

#include <algorithm>

#include "event_name.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

bool is_version(std::string_view text) {
  constexpr std::size_t longest = 64;
  const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c) || contains(".-+_~", {&c, 1}); };
  return !text.empty() && text.size() <= longest && std::all_of(text.begin(), text.end(), is_allowed);
}

}  // namespace

SampleSink::SampleSink(ReadContext& context, AddressStacks* addresses)
    : context_(context), threads_(context.source), weights_(context), waits_(context, threads_, weights_, addresses) {}

std::optional<Nanos> SampleSink::time_of_sample(const Header& header) {
  if (!header.time) return std::nullopt;
  if (*header.time >= limits::magnitude) {
    // perf gives these samples a time near 2^64, so that they sort last.
    if (is_off_cpu_event(header.event)) return std::nullopt;
    throw Error("a sample's time is past the limit of 2^61 nanoseconds, which is 73 years");
  }
  if (!origin_) origin_ = header.time;
  return *header.time - origin_.value_or(0);
}

// Time counts from the first sample, so a wait that began earlier counts from there.
std::optional<Nanos> SampleSink::time_of_side_record(const Header& header) const {
  if (!header.time || *header.time >= limits::magnitude) return std::nullopt;
  return std::max<Nanos>(0, *header.time - origin_.value_or(*header.time));
}

void SampleSink::add_sample(const Header& header, std::optional<StackId> stack, const TracedSwitch* traced) {
  const std::optional<Nanos> time = time_of_sample(header);
  if (!stack) {
    ++idle_samples_;
    if (time) waits_.note_next_thread(traced, *time);
    return;
  }
  const ThreadId thread = threads_.thread_of_sample(header);
  if (time) waits_.add_sample(header, {thread, *time, *stack, header.cpu}, traced);
  weights_.add(header, {thread, MetricId{}, time, 0, *stack, header.cpu});
}

void SampleSink::add_switch(const Header& header, SwitchKind kind) {
  if (const std::optional<Nanos> time = time_of_side_record(header)) waits_.add_switch_record(header, *time, kind);
}

void SampleSink::add_exit(const Header& header, std::optional<TaskIds> task) {
  if (const std::optional<Nanos> time = time_of_side_record(header)) waits_.add_exit_record(header, *time);
  if (task) threads_.add_exit(*task);
}

void SampleSink::finish() {
  weights_.finish();
  waits_.finish();
  threads_.finish();
}

void SampleSink::report(std::uint64_t samples_at_depth_limit, std::size_t depth_limit) {
  Diagnostics& diagnostics = context_.diagnostics;
  if (lost_events_ > 0) {
    diagnostics.damage(formatted("perf lost {}; record at a lower frequency, or give perf a larger -m",
                                 format_count(lost_events_, "event")));
  }
  if (idle_samples_ > 0) {
    diagnostics.warn(formatted("left out {} of the idle task", format_count(idle_samples_, "sample")));
    context_.advice_if_empty = "It holds only the idle task, which is not work";
  }
  if (samples_at_depth_limit > 0) {
    diagnostics.warn(formatted("{} reached the kernel's limit of {} frames, shown by a [truncated] root",
                               format_count(samples_at_depth_limit, "sample"), depth_limit));
  }
}

void set_recorder(About& about, std::string_view program, std::string_view version) {
  if (is_version(version)) about.recorder = formatted("{} {}", program, version);
}

}  // namespace t2s::perf
