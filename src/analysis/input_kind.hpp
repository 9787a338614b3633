// Where a profile came from, for the findings that depend on how a recorder works and for advice on recording again.
#pragma once

#include <cstdint>

#include "trace2speedscope/model/about.hpp"

namespace t2s {

enum class InputKind : std::uint8_t {
  nettrace,
  etl,
  perf,
  jfr,
  bpf,  // bcc or bpftrace
  other,
};

// A stored profile has the kinds of the inputs that it was made from.
bool any_input_is(const About& about, InputKind kind);
// False if no input is known.
bool every_input_is(const About& about, InputKind kind);

}  // namespace t2s
