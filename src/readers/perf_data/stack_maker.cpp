#include "stack_maker.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// The highest numbers in a call chain are no addresses. They say what the addresses after them belong to.
constexpr std::uint64_t mark(std::uint64_t below_top) { return std::uint64_t{0} - below_top; }
constexpr std::uint64_t lowest_mark = mark(4095);
constexpr std::uint64_t kernel_mark = mark(128);
constexpr std::uint64_t user_mark = mark(512);
constexpr std::uint64_t deferred_mark = mark(640);

std::optional<std::uint64_t> monotonic_time_of(const SampleRecord& sample, const EventAttribute& event) {
  constexpr std::uint32_t clock_monotonic = 1;
  if ((event.flags & EventAttribute::has_chosen_clock) == 0 || event.clock != clock_monotonic || !sample.header.time)
    return std::nullopt;
  return static_cast<std::uint64_t>(*sample.header.time);
}

}  // namespace

StackMaker::StackMaker(ReadContext& context, UnnamedStacks& unnamed, const Description& description, Mappings& mappings,
                       const Listing& companions)
    : context_(context),
      stacks_(unnamed.stacks),
      description_(description),
      mappings_(mappings),
      locator_(context, unnamed, mappings, companions),
      truncated_(
          stacks_.child(AddressStackId::root, Address::of_marker(context.source.frames.marker(Marker::truncated)))) {}

// Nothing if the stack depends on more than the chain and the mappings: on registers, or on the time.
std::optional<PairKey> StackMaker::key_of_chain(const SampleRecord& sample, const EventAttribute& event) const {
  const std::int64_t pid = sample.header.pid.value_or(-1);
  if (sample.call_chain.empty() || !sample.user_registers.empty() || sample.header.is_of_idle_task() ||
      mappings_.jit_dump_of(pid) != nullptr)
    return std::nullopt;
  const std::uint64_t owner =
      static_cast<std::uint64_t>(pid) << 32 | std::uint64_t{event.most_frames} << 8 | index_of(sample.mode);
  const PairKey chain = fingerprint_of(sample.call_chain);
  return PairKey{chain.first ^ mappings_.version(), chain.second ^ owner};
}

bool StackMaker::queue(const SampleRecord& sample, const EventAttribute& event) {
  std::optional<PairKey> key = key_of_chain(sample, event);
  if (key && slot_for(*key).key == *key) {
    stacks_.end_queued_calls(slot_for(*key).stack);
    queued_keys_.emplace_back();
    return true;
  }
  places_.clear();
  Chain chain = read_chain(sample, event);
  if (!sample.user_registers.empty() && chain.first_user_frame) {
    add_skipped_caller(sample, event, *chain.first_user_frame);
  } else if (!sample.user_registers.empty() && event.has(field::user_stack)) {
    chain.is_truncated = !add_unwound_frames(sample, event);
  }
  // A truncated chain has to be counted each time, and an empty one gets the sample's own address.
  if (chain.is_truncated || places_.empty()) key.reset();
  if (places_.empty() && sample.ip)
    places_.push_back({mappings_.space_of(sample.mode, sample.header.pid.value_or(-1)).find(*sample.ip), *sample.ip});
  if (sample.header.is_of_idle_task() && !is_in_interrupt()) return false;

  if (places_.empty()) stacks_.queue_call(Address::of_marker(context_.source.frames.marker(Marker::no_stack)));
  const std::optional<std::uint64_t> time = monotonic_time_of(sample, event);
  for (std::size_t index = places_.size(); index-- > 0;) locator_.call(places_[index], time);
  stacks_.end_queued_calls(chain.is_truncated ? truncated_ : AddressStackId::root);
  queued_keys_.push_back(key);
  return true;
}

std::span<const StackId> StackMaker::take_queued() {
  taken_.clear();
  stacks_.add_queued([this](AddressStackId stack) {
    if (const std::optional<PairKey>& key = queued_keys_[taken_.size()]) slot_for(*key) = {*key, stack};
    taken_.push_back(to_run_stack(stack));
  });
  queued_keys_.clear();
  return taken_;
}

StackMaker::Chain StackMaker::read_chain(const SampleRecord& sample, const EventAttribute& event) {
  const std::int64_t pid = sample.header.pid.value_or(-1);
  Chain chain;
  CpuMode mode = sample.mode;
  SpaceView space = mappings_.space_of(mode, pid);
  // The first address in each mode is where the thread was interrupted.
  bool is_return_address = false;
  for (ByteCursor addresses(sample.call_chain); !addresses.at_end();) {
    const std::uint64_t address = addresses.u64();
    if (address == deferred_mark) {
      ++deferred_;
      return {.first_user_frame = std::nullopt, .is_truncated = true};
    }
    if (address >= lowest_mark) {
      mode = address == kernel_mark ? CpuMode::kernel : CpuMode::unknown;
      if (address == user_mark) mode = CpuMode::user;
      space = mappings_.space_of(mode, pid);
      is_return_address = false;
      continue;
    }
    if (mode == CpuMode::user && !chain.first_user_frame) chain.first_user_frame = places_.size();
    places_.push_back({space.find(address), address, is_return_address});
    is_return_address = true;
  }
  // A recording does not say if the kernel's limit was raised, but a longer chain shows it.
  const std::size_t limit = event.most_frames != 0 ? event.most_frames : kernel_depth_limit;
  longest_chain_ = std::max(longest_chain_, places_.size());
  chain.is_truncated = places_.size() == limit && (event.most_frames != 0 || longest_chain_ == limit);
  if (chain.is_truncated) {
    ++at_depth_limit_;
    depth_limit_ = limit;
  }
  return chain;
}

Unwinder* StackMaker::unwinder_for(const EventAttribute& event) {
  if (!unwinder_) {
    if (const Processor* processor = processor_of(description_, event)) unwinder_.emplace(mappings_, *processor);
  }
  return unwinder_ ? &*unwinder_ : nullptr;
}

// Returns whether the root was reached.
bool StackMaker::add_unwound_frames(const SampleRecord& sample, const EventAttribute& event) {
  Unwinder* unwinder = unwinder_for(event);
  if (unwinder == nullptr) return false;
  const SpaceView space = mappings_.space_of(CpuMode::user, sample.header.pid.value_or(-1));
  const UnwindEnd end = unwinder->unwind(sample, event, space, places_);
  ++unwind_ends_.at(index_of(end));
  return end == UnwindEnd::root;
}

void StackMaker::add_skipped_caller(const SampleRecord& sample, const EventAttribute& event, std::size_t leaf) {
  Unwinder* unwinder = unwinder_for(event);
  const auto caller = unwinder != nullptr ? unwinder->skipped_caller(sample, event, places_[leaf]) : std::nullopt;
  if (!caller || (leaf + 1 < places_.size() && places_[leaf + 1].address == *caller)) return;
  SpaceView space = mappings_.space_of(CpuMode::user, sample.header.pid.value_or(-1));
  places_.insert(places_.begin() + static_cast<std::ptrdiff_t>(leaf + 1), {space.find(*caller), *caller, true});
}

bool StackMaker::is_in_interrupt() {
  return std::any_of(places_.begin(), places_.end(), [this](const Place& place) {
    return place.mapping != nullptr && serves_interrupts_.find_or_make({place.mapping->file->id, place.address}, [&] {
      return static_cast<std::uint8_t>(is_interrupt_handler(mappings_.symbol_at(*place.mapping, place.address)));
    }) != 0;
  });
}

void StackMaker::report(SampleSink& sink) const {
  sink.report(at_depth_limit_, depth_limit_);
  report_unwinding();
  if (deferred_ > 0) {
    context_.diagnostics.damage(formatted(
        "deferred call chains are not decoded, so {} lack their callers in user space; record without `defer`",
        format_count(deferred_, "sample")));
  }
  locator_.report();
}

void StackMaker::report_unwinding() const {
  const std::uint64_t all = std::accumulate(unwind_ends_.begin(), unwind_ends_.end(), std::uint64_t{0});
  const std::uint64_t whole = unwind_ends_.at(index_of(UnwindEnd::root));
  if (whole == all) return;
  std::vector<std::string> causes;
  const auto add_cause = [&](UnwindEnd end, std::string_view words) {
    if (const std::uint64_t count = unwind_ends_.at(index_of(end)))
      causes.push_back(formatted("{} {}", format_count(count), words));
  };
  add_cause(UnwindEnd::copy_too_short,
            "went deeper than the copy of the stack (`perf record --call-graph dwarf,65528` copies more)");
  add_cause(UnwindEnd::no_binary, UnwindTables::are_available
                                      ? "ran into a binary that is not here (see --symbols)"
                                      : "needed unwinding tables, which this build cannot read; use the one for Linux");
  add_cause(UnwindEnd::lost, "ran into code that has no usable unwinding rules");
  context_.diagnostics.warn(formatted("{} of {} could not be unwound to their root, shown as [truncated]: {}",
                                      format_count(all - whole), format_count(all, "sample"), join(causes, ", ")));
}

}  // namespace t2s::perf
