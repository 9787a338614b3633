// Nearly all events of a large trace are CPU samples and their stacks. What those two say is decoded on the thread that
// reads the buffers, while their bytes are in its cache. The thread that fills the tables then needs the bytes only of
// a stack that it has not met before.
#pragma once

#include <cstdint>

#include "event.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

// The event that a stack, or the use of a stack's key, belongs to. Their payloads start with this.
struct StackOwner {
  std::uint64_t ticks = 0;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;

  static StackOwner read(ByteCursor& payload) { return {payload.u64(), payload.u32(), payload.u32()}; }
};

enum class StackHalf : std::uint8_t { kernel, user, both };

// Whether the outermost of these addresses is the kernel's. There must be at least one.
inline bool ends_in_kernel(const ByteCursor& addresses, std::size_t pointer_size) {
  // The size of a pointer is a power of two, so the mask drops a partial address without a division.
  const std::size_t last = (addresses.left() & ~(pointer_size - 1)) - pointer_size;
  return is_kernel_address(addresses.at(last).pointer(pointer_size), pointer_size);
}

struct PreparedEvent {
  enum class Kind : std::uint8_t {
    other,  // only `event` is set
    sample,
    idle_sample,
    stack,
    empty_stack,
    unreadable,  // a sample or a stack that is too short; decode_payload() throws the cause
  };

  Event event;  // the payload of a stack is left at its addresses
  Kind kind = Kind::other;
  StackHalf half = StackHalf::user;
  StackOwner owner;  // a sample has only the tid
  // The fingerprint of a stack's addresses. A sample has its own address in the first half.
  PairKey content;
};

// Both kinds of sample start with a pointer, the address. These offsets count from its end.
namespace sample_layout {
constexpr std::size_t tid = 0;      // u32
constexpr std::size_t counter = 4;  // u16, of a counter's sample
constexpr std::size_t flags = 6;    // u8, of the timer's sample
}  // namespace sample_layout

// Fills in the rest from `prepared.event`. If that is too short, this marks it as unreadable and throws.
void decode_payload(PreparedEvent& prepared);

}  // namespace t2s::etl
