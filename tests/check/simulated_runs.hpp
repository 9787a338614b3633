// Runs of a made-up program, with the noise of a real machine from a seeded generator.
#pragma once

#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <string>
#include <string_view>

#include "support/in_memory.hpp"
#include "trace2speedscope/analysis/check.hpp"

namespace t2s::test {

// Milliseconds by stack, as in "main;parse".
using Program = std::map<std::string, double>;

inline Program changed(Program program, const Program& changes) {
  for (const auto& [stack, time] : changes) program[stack] = time;
  return program;
}

inline Program scaled(Program program, double factor) {
  for (auto& entry : program) entry.second *= factor;
  return program;
}

// Standard deviations, as fractions.
struct Machine {
  double speed_spread = 0.02;       // of a whole run
  double stack_spread = 0.01;       // of each stack within it, beyond what sampling adds
  std::string_view steady_stack{};  // has none of the second
};

class Simulation {
 public:
  explicit Simulation(Machine machine = {}, unsigned seed = 1) : machine_(machine), generator_(seed) {}

  Check check(const Program& before, const Program& after, std::uint32_t old_runs = 5, std::uint32_t new_runs = 5,
              double tolerance = 5) {
    StackSource source;
    source.metrics.push_back(cpu_time());
    add_runs(source, before, old_runs);
    add_runs(source, after, new_runs);
    return make_check(Comparison(std::move(source), old_runs), old_runs, new_runs, tolerance);
  }

  // How many of so many checks pass the test.
  template <class Test>
  int count(int trials, const Program& before, const Program& after, Test test) {
    int passed = 0;
    for (int trial = 0; trial < trials; ++trial) passed += test(check(before, after)) ? 1 : 0;
    return passed;
  }

 private:
  // The standard library's distributions differ between its makers, and its generator does not.
  double normal() {
    const auto uniform = [this] { return (static_cast<double>(generator_()) + 0.5) / 4294967296.0; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  // A sampler counts the whole exactly, and shares it out by chance.
  void add_runs(StackSource& source, const Program& program, std::uint32_t count) {
    for (std::uint32_t repetition = 0; repetition < count; ++repetition) {
      const double slowness = std::exp(machine_.speed_spread * normal());
      Program drawn;
      double total = 0;
      double drawn_total = 0;
      for (const auto& [stack, usual] : program) {
        const double spread = stack == machine_.steady_stack ? 0 : machine_.stack_spread;
        const double time = usual * slowness * std::exp(spread * normal());
        total += time;
        drawn_total += drawn[stack] = std::max(0.0, time + std::sqrt(time) * normal());
      }
      Track track;
      track.thread = source.add_thread(
          {source.add_process({.pid = {}, .name = {}, .command_line = {}, .repetition = repetition}), {}, {}});
      for (const auto& [stack, time] : drawn) {
        const auto samples = static_cast<std::uint32_t>(std::lround(time * total / drawn_total));
        if (samples > 0) track.runs.push_back({0, 0, samples * ms, add_stack(source, stack), samples});
      }
      source.tracks.push_back(std::move(track));
    }
  }

  Machine machine_;
  std::mt19937 generator_;
};

}  // namespace t2s::test
