#include "unwinder.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace t2s::perf {

// Registers are given by DWARF's numbers.
struct Processor {
  std::span<const std::uint8_t> recorded_order;  // the order of perf's asm/perf_regs.h
  std::size_t frame_pointer;
  std::size_t stack_pointer;
  std::size_t program_counter;
  std::optional<std::size_t> link_register;
  std::uint64_t address_bits;  // AArch64 signs a return address in the bits above these
};

namespace {

// Stands for a register that unwinding never needs.
constexpr std::uint8_t unused = UINT8_MAX;

// perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, then the flags and six segments, and then r8 to r15.
constexpr auto x86_64_order = std::to_array<std::uint8_t>(
    {0, 3, 2, 1, 4, 5, 6, 7, 16, unused, unused, unused, unused, unused, unused, unused, 8, 9, 10, 11, 12, 13, 14, 15});
constexpr auto aarch64_order = [] {
  std::array<std::uint8_t, Registers::count> order{};
  for (std::size_t number = 0; number < order.size(); ++number) order[number] = static_cast<std::uint8_t>(number);
  return order;
}();
constexpr Processor x86_64{.recorded_order = x86_64_order,
                           .frame_pointer = 6,
                           .stack_pointer = 7,
                           .program_counter = 16,
                           .link_register = std::nullopt,
                           .address_bits = UINT64_MAX};
constexpr Processor aarch64{.recorded_order = aarch64_order,
                            .frame_pointer = 29,
                            .stack_pointer = 31,
                            .program_counter = 32,
                            .link_register = 30,
                            .address_bits = (std::uint64_t{1} << 48) - 1};

}  // namespace

// A recording that was cut off does not name its architecture, but perf asks for a telltale set of registers on each.
const Processor* processor_of(const Description& description, const EventAttribute& event) {
  const std::string& name = description.architecture;
  if (name == "x86_64" || (name.empty() && event.user_registers == 0xFF0FFF)) return &x86_64;
  const bool has_arm_registers = (event.user_registers & 0x1FFFFFFFF) == 0x1FFFFFFFF;
  return name == "aarch64" || name == "arm64" || (name.empty() && has_arm_registers) ? &aarch64 : nullptr;
}

Registers Unwinder::registers_of(const SampleRecord& sample, const EventAttribute& event) const {
  Registers registers;
  ByteCursor values(sample.user_registers);
  for (std::size_t bit = 0; bit < processor_.recorded_order.size() && !values.at_end(); ++bit) {
    if ((event.user_registers >> bit & 1U) == 0) continue;
    const std::uint64_t value = values.u64();
    if (processor_.recorded_order[bit] != unused) registers.set(processor_.recorded_order[bit], value);
  }
  return registers;
}

UnwindEnd Unwinder::unwind(const SampleRecord& sample, const EventAttribute& event, SpaceView space,
                           std::vector<Place>& places) {
  Frame frame{registers_of(sample, event)};
  const std::optional<std::uint64_t> start = frame.registers.get(processor_.program_counter);
  const std::optional<std::uint64_t> stack_pointer = frame.registers.get(processor_.stack_pointer);
  if (!start || !stack_pointer) return UnwindEnd::lost;
  frame.address = *start;
  const StackCopy stack{*stack_pointer, sample.user_stack};
  // Each caller but a leaf's has its address on the stack, so this many steps end any loop in damaged tables.
  for (std::size_t steps = 0; steps < stack.bytes.size() / 8 + 2; ++steps) {
    const Place place{space.find(frame.address), frame.address, frame.is_return_address, true};
    // An address in no mapping is not a caller, but whatever lay on the stack where one was expected.
    if (place.mapping == nullptr && steps > 0) return starts_threads(places.back()) ? UnwindEnd::root : UnwindEnd::lost;
    places.push_back(place);
    if (place.mapping == nullptr || sample.is_32_bit_process) return UnwindEnd::lost;
    if (const std::optional<UnwindEnd> end = leave(frame, place, stack))
      return *end == UnwindEnd::root || starts_threads(place) ? UnwindEnd::root : *end;
    frame.address &= processor_.address_bits;
    if (frame.address == 0) return starts_threads(place) ? UnwindEnd::root : UnwindEnd::lost;
    frame.registers.set(processor_.program_counter, frame.address);
  }
  return UnwindEnd::lost;
}

std::optional<UnwindEnd> Unwinder::leave(Frame& frame, const Place& place, const StackCopy& stack) {
  MappedFile& file = *place.mapping->file;
  if (file.kind != MappedFile::Kind::elf || file.is_from_jit_dump || !frame.registers.get(processor_.stack_pointer))
    return leave_by_frame_pointer(frame, stack);
  // Following the frame pointer out of code that may not keep one would skip callers, and nothing would show it.
  ElfBinary* binary = UnwindTables::are_available ? mappings_.binary_of(file) : nullptr;
  if (binary == nullptr) return UnwindEnd::no_binary;
  const std::uint64_t offset = place.mapping->offset_of(place.instruction());
  if (const UnwindRule* rule = tables_.rule_at(*binary, offset)) return leave_by_rule(frame, *rule, stack);
  if (binary->bytes_at(offset, 1).empty()) return UnwindEnd::no_binary;
  if (starts_threads(place)) return UnwindEnd::root;
  const bool is_stub = !place.is_return_address && mappings_.symbol_at(*place.mapping, place.address).ends_with("@plt");
  return is_stub ? leave_stub(frame, stack) : leave_by_frame_pointer(frame, stack);
}

std::optional<UnwindEnd> Unwinder::leave_by_rule(Frame& frame, const UnwindRule& rule, const StackCopy& stack) const {
  if (rule.is_outermost) return UnwindEnd::root;
  const std::optional<std::uint64_t> frame_address = evaluate(rule.frame_address, frame.registers, stack, std::nullopt);
  if (!frame_address) return UnwindEnd::lost;
  Registers caller = frame.registers;
  caller.set(processor_.stack_pointer, frame_address);
  for (const UnwindRule::Saved& saved : rule.saved) {
    const std::optional<std::uint64_t> result = evaluate(saved.expression, frame.registers, stack, frame_address);
    // The rules go on naming a register's slot after the epilogue has popped it. It then has its value back.
    if (result && saved.is_address && *result < stack.start && saved.number != processor_.program_counter) continue;
    caller.set(saved.number, result && saved.is_address ? stack.word_at(*result) : result);
  }
  const std::optional<std::uint64_t> address = caller.get(rule.return_register);
  if (!address) return *frame_address > stack.start ? UnwindEnd::copy_too_short : UnwindEnd::lost;
  if (frame.is_return_address && !rule.is_signal_frame &&
      frame_address <= frame.registers.get(processor_.stack_pointer))
    return UnwindEnd::lost;
  frame = {caller, *address, !rule.is_signal_frame};
  return std::nullopt;
}

// On both processors, the frame pointer points at the caller's frame pointer, and the return address follows it.
std::optional<UnwindEnd> Unwinder::leave_by_frame_pointer(Frame& frame, const StackCopy& stack) const {
  Registers& registers = frame.registers;
  const std::uint64_t pointer = registers.get(processor_.frame_pointer).value_or(0);
  if (pointer < registers.get(processor_.stack_pointer).value_or(stack.start)) return UnwindEnd::lost;
  const std::optional<std::uint64_t> address = stack.word_at(pointer + 8);
  if (!address) return UnwindEnd::copy_too_short;
  registers.set(processor_.frame_pointer, stack.word_at(pointer));
  // AArch64 may keep the two anywhere in a frame, so there they do not show where the caller's stack pointer was.
  registers.set(processor_.stack_pointer, processor_.link_register ? std::nullopt : std::optional(pointer + 16));
  frame.address = *address;
  frame.is_return_address = true;
  return std::nullopt;
}

// An entry of the PLT only jumps, so the return address is where the call put it.
std::optional<UnwindEnd> Unwinder::leave_stub(Frame& frame, const StackCopy& stack) const {
  Registers& registers = frame.registers;
  const std::uint64_t top = registers.get(processor_.stack_pointer).value_or(0);
  const auto address = processor_.link_register ? registers.get(*processor_.link_register) : stack.word_at(top);
  if (!address) return UnwindEnd::copy_too_short;
  if (!processor_.link_register) registers.set(processor_.stack_pointer, top + 8);
  frame.address = *address;
  frame.is_return_address = true;
  return std::nullopt;
}

// These have no caller, and no rule that says so. The last few are where Go's runtime changes stacks.
bool Unwinder::starts_threads(const Place& place) const {
  constexpr auto starts = std::to_array<std::string_view>(
      {"_start", "_dl_start_user", "__clone", "clone", "__clone3", "clone3", "thread_start", "__start_context",
       "runtime.goexit", "runtime.clone", "runtime.rt0_go", "runtime.mstart", "runtime.mcall", "runtime.morestack"});
  MappedFile& file = *place.mapping->file;
  ElfBinary* binary = mappings_.binary_of(file);
  if (binary == nullptr) return false;
  // The code at an entry point is a few instructions long, and has no symbol in a stripped file.
  constexpr std::uint64_t size_of_entry_code = 64;
  const std::uint64_t offset = place.mapping->offset_of(place.instruction());
  const std::optional<ElfSymbol> symbol = binary->symbol_at(offset);
  if (!symbol) return binary->address_of(offset).value_or(0) - binary->entry_point() < size_of_entry_code;
  std::string_view name = symbol->name;
  if (name.ends_with(".abi0")) name.remove_suffix(std::string_view(".abi0").size());
  return std::find(starts.begin(), starts.end(), name) != starts.end();
}

std::optional<std::uint64_t> Unwinder::skipped_caller(const SampleRecord& sample, const EventAttribute& event,
                                                      const Place& leaf) {
  ElfBinary* binary =
      processor_.link_register && leaf.mapping != nullptr ? mappings_.binary_of(*leaf.mapping->file) : nullptr;
  const UnwindRule* rule =
      binary != nullptr ? tables_.rule_at(*binary, leaf.mapping->offset_of(leaf.address)) : nullptr;
  if (rule == nullptr || rule->is_outermost) return std::nullopt;
  const auto is_return_address = [&](const UnwindRule::Saved& saved) { return saved.number == rule->return_register; };
  if (std::any_of(rule->saved.begin(), rule->saved.end(), is_return_address)) return std::nullopt;
  const std::optional<std::uint64_t> address = registers_of(sample, event).get(rule->return_register);
  return address ? std::optional(*address & processor_.address_bits) : std::nullopt;
}

}  // namespace t2s::perf
