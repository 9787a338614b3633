// How to get from the registers of a function at one instruction to those of its caller, as DWARF's call frame
// information says. Registers have DWARF's numbers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace t2s::perf {

class Registers {
 public:
  static constexpr std::size_t count = 33;

  [[nodiscard]] std::optional<std::uint64_t> get(std::uint64_t number) const {
    return number < count && (known_ >> number & 1U) != 0 ? std::optional(values_[number]) : std::nullopt;
  }
  void set(std::size_t number, std::optional<std::uint64_t> value) {
    values_[number] = value.value_or(0);
    known_ = value ? known_ | std::uint64_t{1} << number : known_ & ~(std::uint64_t{1} << number);
  }

 private:
  std::array<std::uint64_t, count> values_{};
  std::uint64_t known_ = 0;
};

// The part of a thread's stack that the kernel copied into a sample.
struct StackCopy {
  std::uint64_t start = 0;
  std::string_view bytes;

  [[nodiscard]] std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    std::uint64_t word = 0;
    if (bytes.size() < sizeof word || address - start > bytes.size() - sizeof word) return std::nullopt;
    std::memcpy(&word, bytes.data() + (address - start), sizeof word);
    return word;
  }
};

// One step of a DWARF expression.
struct Operation {
  std::uint8_t code = 0;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

struct UnwindRule {
  struct Saved {
    std::size_t number = 0;
    std::vector<Operation> expression;
    bool is_address = true;  // else the expression gives the value itself
  };
  // The canonical frame address, which is the caller's stack pointer just before its call.
  std::vector<Operation> frame_address;
  std::vector<Saved> saved;  // any other register keeps its value
  std::size_t return_register = 0;
  bool is_outermost = false;
  // The "caller" of a signal's trampoline was interrupted, so its address is not past a call.
  bool is_signal_frame = false;
};

// Nothing if it needs a value that is not known, or an operation that compilers do not put in unwinding tables.
std::optional<std::uint64_t> evaluate(std::span<const Operation> expression, const Registers& registers,
                                      const StackCopy& stack, std::optional<std::uint64_t> frame_address);

}  // namespace t2s::perf
