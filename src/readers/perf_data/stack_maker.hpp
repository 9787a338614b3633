// From a sample to its stack: the chain that the kernel walked, and the callers that are found by unwinding.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "locator.hpp"
#include "readers/perf/sample_sink.hpp"
#include "unwinder.hpp"

namespace t2s::perf {

class StackMaker {
 public:
  StackMaker(ReadContext& context, UnnamedStacks& unnamed, const Description& description, Mappings& mappings,
             const Listing& companions);

  // Returns false, and queues nothing, for a sample of the idle task that was not serving an interrupt.
  bool queue(const SampleRecord& sample, const EventAttribute& event);
  // The stacks of the queued samples, in their order. The result lasts until the next call.
  std::span<const StackId> take_queued();
  void report(SampleSink& sink) const;

 private:
  struct Chain {
    std::optional<std::size_t> first_user_frame;
    bool is_truncated = false;
  };
  // Most samples repeat a recent chain, and then need no look at its addresses.
  struct RecentChain {
    PairKey key;
    AddressStackId stack = AddressStackId::root;
  };
  [[nodiscard]] std::optional<PairKey> key_of_chain(const SampleRecord& sample, const EventAttribute& event) const;
  RecentChain& slot_for(const PairKey& key) { return recent_[key.hash() % recent_.size()]; }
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
  std::vector<RecentChain> recent_ = std::vector<RecentChain>(std::size_t{1} << 15);
  std::vector<std::optional<PairKey>> queued_keys_;  // of the chains to remember
  std::vector<StackId> taken_;

  std::size_t longest_chain_ = 0;
  std::size_t depth_limit_ = kernel_depth_limit;
  std::uint64_t at_depth_limit_ = 0;
  std::uint64_t deferred_ = 0;
  std::array<std::uint64_t, 4> unwind_ends_{};  // by UnwindEnd
};

}  // namespace t2s::perf
