#include "unwind_rule.hpp"

namespace t2s::perf {
namespace {

// The DW_OP_ numbers, from section 7.7.1 of DWARF 5.
enum OperationCode : std::uint8_t {
  op_deref = 0x06,
  op_const1u = 0x08,
  op_consts = 0x11,
  op_dup = 0x12,
  op_drop = 0x13,
  op_and = 0x1A,
  op_minus = 0x1C,
  op_mul = 0x1E,
  op_or = 0x21,
  op_plus = 0x22,
  op_plus_uconst = 0x23,
  op_shl = 0x24,
  op_shr = 0x25,
  op_ge = 0x2A,
  op_lt = 0x2D,
  op_lit0 = 0x30,
  op_lit31 = 0x4F,
  op_breg0 = 0x70,
  op_breg31 = 0x8F,
  op_regx = 0x90,
  op_bregx = 0x92,
  op_call_frame_cfa = 0x9C,
};

std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
  switch (code) {
    case op_and: return left & right;
    case op_or: return left | right;
    case op_plus: return left + right;
    case op_minus: return left - right;
    case op_mul: return left * right;
    case op_shl: return right < 64 ? left << right : 0;
    case op_shr: return right < 64 ? left >> right : 0;
    case op_ge: return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    case op_lt: return static_cast<std::int64_t>(left) < static_cast<std::int64_t>(right) ? 1 : 0;
    default: return std::nullopt;
  }
}

std::optional<std::uint64_t> with_offset(std::optional<std::uint64_t> value, std::uint64_t offset) {
  return value ? std::optional(*value + offset) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> evaluate(std::span<const Operation> expression, const Registers& registers,
                                      const StackCopy& stack, std::optional<std::uint64_t> frame_address) {
  std::array<std::uint64_t, 8> values{};
  std::size_t depth = 0;
  for (const auto& [code, first, second] : expression) {
    std::optional<std::uint64_t> result;
    if (code == op_call_frame_cfa) {
      result = frame_address;
    } else if (code == op_bregx || code == op_regx) {
      result = with_offset(registers.get(first), code == op_bregx ? second : 0);
    } else if (code >= op_breg0 && code <= op_breg31) {
      result = with_offset(registers.get(std::uint64_t{code} - op_breg0), first);
    } else if (code >= op_lit0 && code <= op_lit31) {
      result = std::uint64_t{code} - op_lit0;
    } else if (code >= op_const1u && code <= op_consts) {
      result = first;
    } else if (depth == 0) {
      return std::nullopt;
    } else if (code == op_plus_uconst) {
      result = values[--depth] + first;
    } else if (code == op_deref) {
      result = stack.word_at(values[--depth]);
    } else if (code == op_dup) {
      result = values[depth - 1];
    } else if (code == op_drop) {
      --depth;
      continue;
    } else if (depth >= 2) {
      depth -= 2;
      result = combine(code, values[depth], values[depth + 1]);
    }
    if (!result || depth == values.size()) return std::nullopt;
    values[depth++] = *result;
  }
  return depth > 0 ? std::optional(values[depth - 1]) : std::nullopt;
}

}  // namespace t2s::perf
