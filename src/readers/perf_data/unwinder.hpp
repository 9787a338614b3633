// Finds the callers in a sample of `--call-graph dwarf`, which holds a thread's registers and the top of its stack.
// Code that has unwinding tables is left by their rules, and any other, such as a JIT compiler's, by its frame pointer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "locator.hpp"
#include "sample_record.hpp"
#include "unwind_tables.hpp"

namespace t2s::perf {

struct Processor;
// Null for any but x86-64 and AArch64.
const Processor* processor_of(const Description& description, const EventAttribute& event);

enum class UnwindEnd : std::uint8_t {
  root,
  copy_too_short,  // the stack goes on above the part that was copied
  no_binary,
  lost,  // the rules led nowhere
};

class Unwinder {
 public:
  Unwinder(Mappings& mappings, const Processor& processor) : mappings_(mappings), processor_(processor) {}

  // Appends the user's frames, from the leaf outwards.
  UnwindEnd unwind(const SampleRecord& sample, const EventAttribute& event, SpaceView space,
                   std::vector<Place>& places);
  // On AArch64 a leaf need not store its return address, so a chain of frame pointers skips its caller. perf then
  // records the link register, and this gives its value if the tables say that it still holds that address.
  std::optional<std::uint64_t> skipped_caller(const SampleRecord& sample, const EventAttribute& event,
                                              const Place& leaf);

 private:
  struct Frame {
    Registers registers;
    std::uint64_t address = 0;
    bool is_return_address = false;
  };
  [[nodiscard]] Registers registers_of(const SampleRecord& sample, const EventAttribute& event) const;
  // These replace the frame with its caller's, or say why there is none.
  std::optional<UnwindEnd> leave(Frame& frame, const Place& place, const StackCopy& stack);
  std::optional<UnwindEnd> leave_by_rule(Frame& frame, const UnwindRule& rule, const StackCopy& stack) const;
  std::optional<UnwindEnd> leave_by_frame_pointer(Frame& frame, const StackCopy& stack) const;
  std::optional<UnwindEnd> leave_stub(Frame& frame, const StackCopy& stack) const;
  [[nodiscard]] bool starts_threads(const Place& place) const;

  Mappings& mappings_;
  const Processor& processor_;
  UnwindTables tables_;
};

}  // namespace t2s::perf
