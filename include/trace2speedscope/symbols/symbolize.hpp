// Turns the stacks of addresses in a source's runs into stacks of frames.
#pragma once

#include <functional>
#include <string>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"
#include "trace2speedscope/symbols/code_map.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

// What a binary reader leaves behind, beside the runs.
struct UnnamedStacks {
  AddressStacks stacks;
  CodeMap code;
  // If this is set, a stack whose outermost frame fails the test gets a [truncated] root.
  std::function<bool(const Process&, const Frame&)> is_thread_start;
  // If this is set too, a warning counts the samples with such a stack, and ends in these words.
  std::string truncation_advice;
  // Resolves a link, given the frames of the stacks that it names. It must be set if any run has a link.
  std::function<StackId(StackId stack, StackId origin, StackId activity, LinkKind, Unlinked)> join;
};

// The code map names what it can, and `symbolizer` is asked about the addresses that lie in images and mappings. Where
// an address was reused, each run gets the owner at its time.
void symbolize(StackSource& source, UnnamedStacks& unnamed, Symbolizer& symbolizer, Diagnostics& diagnostics);

}  // namespace t2s
