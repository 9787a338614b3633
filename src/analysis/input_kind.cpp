#include "input_kind.hpp"

#include <algorithm>

namespace t2s {
namespace {

// Stored profiles name their inputs' formats as --input-format does.
InputKind kind_of_input(const InputFile& input) {
  if (input.format == "nettrace") return InputKind::nettrace;
  if (input.format == "etl") return InputKind::etl;
  if (input.format == "perf") return InputKind::perf;
  if (input.format == "jfr") return InputKind::jfr;
  return input.format == "bcc" || input.format == "bpftrace" ? InputKind::bpf : InputKind::other;
}

}  // namespace

bool any_input_is(const About& about, InputKind kind) {
  return std::any_of(about.inputs.begin(), about.inputs.end(),
                     [kind](const InputFile& input) { return kind_of_input(input) == kind; });
}

bool every_input_is(const About& about, InputKind kind) {
  return !about.inputs.empty() && std::all_of(about.inputs.begin(), about.inputs.end(),
                                              [kind](const InputFile& input) { return kind_of_input(input) == kind; });
}

}  // namespace t2s
