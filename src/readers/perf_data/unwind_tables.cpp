#include "unwind_tables.hpp"

#ifdef T2S_HAS_DWARF
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <array>
#include <cstdlib>
#include <utility>
#endif

namespace t2s::perf {

#ifdef T2S_HAS_DWARF
namespace {

using FrameState = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

FrameState frame_state_at(Dwarf_CFI* table, std::uint64_t address) {
  Dwarf_Frame* state = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &state) != 0) state = nullptr;
  return {state, std::free};
}

// An expression that is too long to be a compiler's becomes an empty one, which has no value.
std::vector<Operation> copy_of(const Dwarf_Op* operations, std::size_t count) {
  constexpr std::size_t longest = 32;
  std::vector<Operation> expression;
  for (const Dwarf_Op& operation : std::span(operations, count <= longest ? count : 0))
    expression.push_back({operation.atom, operation.number, operation.number2});
  return expression;
}

std::optional<UnwindRule> rule_of(Dwarf_Frame* state) {
  UnwindRule rule;
  const int return_register = dwarf_frame_info(state, nullptr, nullptr, &rule.is_signal_frame);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (return_register < 0 || std::cmp_greater_equal(return_register, Registers::count) ||
      dwarf_frame_cfa(state, &operations, &count) != 0)
    return std::nullopt;
  rule.return_register = static_cast<std::size_t>(return_register);
  rule.frame_address = copy_of(operations, count);
  // Those after the return address are vector registers, except for AArch64's stack pointer.
  for (std::size_t number = 0; number <= rule.return_register; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(state, static_cast<int>(number), room.data(), &operations, &count) != 0) continue;
    if (count == 0) {
      // libdw calls every register undefined that the table does not mention, though the function has left it alone.
      if (number == rule.return_register && operations != nullptr) rule.is_outermost = true;
      continue;
    }
    const std::uint8_t last = operations[count - 1].atom;
    rule.saved.push_back({number, copy_of(operations, last == DW_OP_stack_value ? count - 1 : count),
                          last != DW_OP_stack_value && last != DW_OP_regx});
  }
  return rule;
}

}  // namespace

const UnwindRule* UnwindTables::read_rule(ElfBinary& binary, std::uint64_t offset) {
  const std::optional<std::uint64_t> address = binary.address_of(offset);
  if (!address) return nullptr;
  const auto [table, is_new] = exception_tables_.try_emplace(&binary);
  if (is_new && binary.elf() != nullptr) table->second = {dwarf_getcfi_elf(binary.elf()), dwarf_cfi_end};
  FrameState state = frame_state_at(table->second.get(), *address);
  if (!state && binary.dwarf() != nullptr) state = frame_state_at(dwarf_getcfi(binary.dwarf()), *address);
  std::optional<UnwindRule> rule = state ? rule_of(state.get()) : std::nullopt;
  return rule ? &rules_.emplace_back(std::move(*rule)) : nullptr;
}
#else
const UnwindRule* UnwindTables::read_rule(ElfBinary& /*binary*/, std::uint64_t /*offset*/) { return nullptr; }
#endif

}  // namespace t2s::perf
