// Runs the pipeline on bytes, with no file and no process.
#pragma once

#include <string>

#include "speedscope_check.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::test {

constexpr Weight ms = 1'000'000;

struct Loaded {
  StackSource source;
  Diagnostics diagnostics;

  [[nodiscard]] MetricView view() const { return MetricView(source); }
  // With full names.
  [[nodiscard]] Stacks stacks() const;
  // All diagnostics, one on each line.
  [[nodiscard]] std::string messages() const;
  [[nodiscard]] bool damaged() const { return diagnostics.first_damage() != nullptr; }
};

// Reads and symbolizes, with source lines if the options ask for a report by line,
// and throws std::logic_error if the model is not valid.
Loaded load_bytes(std::string bytes, const Options& options = {});
Loaded load_file(const std::string& path, const Options& options = {});
Options with_metric(std::string metric);
// The message of the error that loading throws; empty if it does not.
std::string load_error(std::string bytes, const Options& options = {});

// The whole conversion, to the format that the options name.
std::string convert_bytes(std::string bytes, Options options = {});

Stacks stacks_of(const StackSource& source);
// "a;b;c"
StackId add_stack(StackSource& source, std::string_view frames);

}  // namespace t2s::test
