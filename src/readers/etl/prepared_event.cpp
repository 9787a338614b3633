#include "prepared_event.hpp"

#include "kernel_events.hpp"

namespace t2s::etl {
namespace {

PreparedEvent::Kind decode_sample(PreparedEvent& sample) {
  constexpr std::uint8_t in_dpc_or_interrupt = 0x3;
  ByteCursor fields = sample.event.payload.remainder();
  sample.content.first = fields.pointer(sample.event.pointer_size);
  sample.owner.tid = fields.at(sample_layout::tid).u32();
  const std::uint8_t flags = fields.at(sample_layout::flags).u8();
  const bool is_idle = sample.owner.tid == idle_tid && (flags & in_dpc_or_interrupt) == 0;
  return is_idle ? PreparedEvent::Kind::idle_sample : PreparedEvent::Kind::sample;
}

PreparedEvent::Kind decode_stack(PreparedEvent& stack) {
  ByteCursor addresses = stack.event.payload.remainder();
  stack.owner = StackOwner::read(addresses);
  stack.event.payload = addresses.remainder();
  const std::size_t size = stack.event.pointer_size;
  if (addresses.left() < size) return PreparedEvent::Kind::empty_stack;
  stack.half = StackHalf::kernel;
  if (!ends_in_kernel(addresses, size))
    stack.half = is_kernel_address(ByteCursor(addresses).pointer(size), size) ? StackHalf::both : StackHalf::user;
  stack.content = fingerprint_of(addresses.rest());
  return PreparedEvent::Kind::stack;
}

}  // namespace

void decode_payload(PreparedEvent& prepared) {
  prepared.kind = PreparedEvent::Kind::other;
  const std::uint16_t id = prepared.event.id;
  if (prepared.event.source != Source::kernel || (id != cpu_sample && id != stack_walk)) return;
  prepared.kind = PreparedEvent::Kind::unreadable;
  prepared.kind = id == cpu_sample ? decode_sample(prepared) : decode_stack(prepared);
}

}  // namespace t2s::etl
