// From a sample to its stack: the chain that the kernel walked, and the callers that are found by unwinding.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "locator.hpp"
#include "readers/perf/sample_sink.hpp"
#include "unwinder.hpp"

namespace t2s::perf {

class StackMaker {
 public:
  StackMaker(ReadContext& context, UnnamedStacks& unnamed, const Description& description, Mappings& mappings,
             const Listing& companions);

  // Nothing for a sample of the idle task, unless it was serving an interrupt.
  std::optional<StackId> stack_of(const SampleRecord& sample, const EventAttribute& event);
  void report(SampleSink& sink) const;

 private:
  struct Chain {
    std::optional<std::size_t> first_user_frame;
    bool is_truncated = false;
  };
  Chain read_chain(const SampleRecord& sample, const EventAttribute& event);
  bool add_unwound_frames(const SampleRecord& sample, const EventAttribute& event);
  void add_skipped_caller(const SampleRecord& sample, const EventAttribute& event, std::size_t leaf);
  Unwinder* unwinder_for(const EventAttribute& event);
  bool is_in_interrupt();
  void report_unwinding() const;

  ReadContext& context_;
  AddressStacks& stacks_;
  const Description& description_;
  Mappings& mappings_;
  Locator locator_;
  std::optional<Unwinder> unwinder_;
  std::vector<Place> places_;  // of the current sample, from the leaf outwards
  PairMap<std::uint8_t> serves_interrupts_;
  AddressStackId truncated_;

  std::size_t longest_chain_ = 0;
  std::size_t depth_limit_ = kernel_depth_limit;
  std::uint64_t at_depth_limit_ = 0;
  std::uint64_t deferred_ = 0;
  std::array<std::uint64_t, 4> unwind_ends_{};  // by UnwindEnd
};

}  // namespace t2s::perf
