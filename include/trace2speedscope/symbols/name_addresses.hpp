// Turns the address stacks in a source's runs into stacks of frames.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s {

// Names from outside the trace.
class NativeSymbols {
 public:
  virtual ~NativeSymbols() = default;
  // Called once, with every PDB that a sample needs.
  virtual void load(const std::set<PdbIdentity>& wanted) = 0;
  // `offset` is from the image's base. The views last until the next call, and the module is left empty.
  virtual std::optional<Frame> function_at(const PdbIdentity& pdb, std::uint32_t offset, bool is_return_address) = 0;
};

struct UnnamedStacks {
  AddressStacks stacks;
  CodeMap code;
  // If set, a stack whose outermost frame fails this test gets a [truncated] root.
  std::function<bool(const Process&, const Frame&)> is_thread_start;
};

// Each address is named once for each process, or once for each of its owners if it was reused.
void name_addresses(StackSource& source, UnnamedStacks& unnamed, NativeSymbols* native_symbols);

}  // namespace t2s
