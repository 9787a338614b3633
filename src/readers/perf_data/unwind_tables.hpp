// The unwinding rules of the binaries, which libdw reads from .eh_frame and .debug_frame.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>

#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/symbols/elf_binary.hpp"
#include "unwind_rule.hpp"

struct Dwarf_CFI_s;

namespace t2s::perf {

class UnwindTables {
 public:
#ifdef T2S_HAS_DWARF
  static constexpr bool are_available = true;
#else
  static constexpr bool are_available = false;
#endif

  // Null if the binary has no rule for that offset. Each is looked up once, and lasts as long as this object.
  const UnwindRule* rule_at(ElfBinary& binary, std::uint64_t offset) {
    return found_.find_or_make({reinterpret_cast<std::uintptr_t>(&binary), offset},
                               [&] { return read_rule(binary, offset); });
  }

 private:
  const UnwindRule* read_rule(ElfBinary& binary, std::uint64_t offset);

  PairMap<const UnwindRule*> found_;
  std::deque<UnwindRule> rules_;
  std::map<const ElfBinary*, std::shared_ptr<Dwarf_CFI_s>> exception_tables_;
};

}  // namespace t2s::perf
