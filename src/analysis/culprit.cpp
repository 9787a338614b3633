#include "culprit.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace t2s {
namespace {

// A function that has this much of its caller's change takes the caller's place.
constexpr double most_of_a_change = 2.0 / 3;
constexpr std::size_t most_named_functions = 5;

struct Suspect {
  std::size_t function;
  double change;
  double least_change;  // the smallest size of the change that the noise allows
};

// A callee is lighter than its caller, unless the caller does nothing else.
bool is_deeper(const FunctionTests& tests, std::size_t a, std::size_t b) {
  const auto key = [&](std::size_t index) {
    const RepeatedWeights::Function& function = tests.weights.functions()[index];
    return std::tuple(std::llround(function.inclusive[0] + function.inclusive[1]), -std::int64_t{function.depth});
  };
  return key(a) < key(b);
}

// Takes the surest change and follows it down to the deepest callee that has most of it. Then it does the same for the
// suspects that are neither callers nor callees of that one.
std::vector<std::size_t> deepest_of_each_change(const FunctionTests& tests, std::vector<Suspect> suspects) {
  std::vector<std::size_t> named;
  while (!suspects.empty() && named.size() < most_named_functions) {
    const Suspect surest = *std::max_element(suspects.begin(), suspects.end(), [](const Suspect& a, const Suspect& b) {
      return a.least_change < b.least_change;
    });
    std::vector<bool> nested = tests.weights.nested_with(surest.function);
    std::size_t deepest = surest.function;
    for (const Suspect& suspect : suspects) {
      if (nested[suspect.function] && suspect.change / surest.change >= most_of_a_change &&
          is_deeper(tests, suspect.function, deepest))
        deepest = suspect.function;
    }
    named.push_back(deepest);
    nested = tests.weights.nested_with(deepest);
    std::erase_if(suspects, [&](const Suspect& suspect) { return nested[suspect.function]; });
  }
  return named;
}

std::vector<std::size_t> culprits_by_share(const FunctionTests& tests, double tolerance) {
  if (tests.total.before == 0) return {};
  const double growth = tests.total.change() / tests.total.before;
  const double least_growth = growth - tests.total.margin(chance::of_total) / tests.total.before;
  std::vector<Suspect> suspects;
  for (std::size_t index = 0; index < tests.functions.size(); ++index) {
    const RelativeGrowth& relative = tests.functions[index].relative;
    // The less sure the growth of a share is, the more of the total's growth it has to explain.
    const bool explains = (relative.is_certain && relative.estimate > std::max(least_growth / 4, tolerance / 2)) ||
                          (relative.is_hinted && relative.estimate > std::max(growth * most_of_a_change, tolerance));
    if (explains && is_new_work(tests, index)) suspects.push_back({index, relative.estimate, relative.low});
  }
  return deepest_of_each_change(tests, std::move(suspects));
}

std::optional<std::size_t> deepest_with_nearly_all(const FunctionTests& tests, double growth) {
  constexpr double nearly_all_growth = 0.85;
  const std::vector<RepeatedWeights::Function>& functions = tests.weights.functions();
  std::optional<std::size_t> deepest;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    if (tests.functions[index].weight.change() < nearly_all_growth * growth || functions[index].traded_with_caller)
      continue;
    if (!deepest || is_deeper(tests, index, *deepest)) deepest = index;
  }
  return deepest;
}

// A function that has nearly all the weight can double and hardly change its share. It is the culprit if the growth is
// in no callee of the application's; else it only stands for the whole program.
std::vector<std::size_t> culprit_by_weight(const FunctionTests& tests) {
  const double growth = tests.total.change();
  const std::optional<std::size_t> deepest = deepest_with_nearly_all(tests, growth);
  if (!deepest) return {};
  const RepeatedWeights::Function& function = tests.weights.functions()[*deepest];
  const bool is_its_own = function.self[1] - function.self[0] >= most_of_a_change * growth;
  if (is_its_own || function.inclusive[0] <= most_of_a_change * tests.total.before) return {*deepest};
  return {};
}

// A library without frame pointers loses its callers, so a part of a function's growth may be in stacks that have none
// of the application's functions. This looks only at the stacks that have one.
std::vector<std::size_t> culprit_among_whole_stacks(const FunctionTests& tests) {
  double before = 0;
  for (const RepeatedWeights::Function& function : tests.weights.functions()) before += function.self[0];
  const double growth = growth_in_functions(tests);
  if (growth <= 0 || growth < tests.total.change() / 2) return {};
  const std::optional<std::size_t> deepest = deepest_with_nearly_all(tests, growth);
  if (!deepest || tests.weights.functions()[*deepest].inclusive[0] > most_of_a_change * before) return {};
  return {*deepest};
}

double agreeing_weight(const FunctionTests& tests, std::size_t function,
                       const std::vector<RepeatedWeights::Witness>& witnesses) {
  double weight = 0;
  for (const RepeatedWeights::Witness& witness : witnesses)
    weight += witness.growth > tests.functions[function].relative.estimate / 2 ? witness.weight : 0;
  return weight;
}

}  // namespace

double growth_in_functions(const FunctionTests& tests) {
  double growth = 0;
  for (const RepeatedWeights::Function& function : tests.weights.functions())
    growth += function.self[1] - function.self[0];
  return growth;
}

bool is_new_work(const FunctionTests& tests, std::size_t function) {
  return agreeing_weight(tests, function, tests.weights.witnesses_outside(function)) > 0.5;
}

bool crowds_out_all_others(const FunctionTests& tests, std::size_t function) {
  constexpr double nearly_all = 0.9;
  const std::vector<RepeatedWeights::Witness> witnesses = tests.weights.witnesses_outside(function);
  const auto is_alone = [](const RepeatedWeights::Witness& witness) { return witness.weight > nearly_all; };
  return agreeing_weight(tests, function, witnesses) > nearly_all &&
         std::none_of(witnesses.begin(), witnesses.end(), is_alone);
}

std::vector<std::size_t> find_culprits(const FunctionTests& tests, double tolerance) {
  std::vector<std::size_t> culprits = culprits_by_share(tests, tolerance);
  if (culprits.empty()) culprits = culprit_by_weight(tests);
  return culprits.empty() ? culprit_among_whole_stacks(tests) : culprits;
}

std::vector<std::size_t> find_other_changes(const FunctionTests& tests, const std::vector<std::size_t>& culprits) {
  constexpr double least_shown = 0.02;
  constexpr double whole_program = 0.95;
  std::vector<Suspect> suspects;
  for (std::size_t index = 0; index < tests.functions.size(); ++index) {
    const FunctionTest& test = tests.functions[index];
    const RepeatedWeights::Function& function = tests.weights.functions()[index];
    const double size = std::abs(test.weight.change());
    // The row of such a caller would repeat the total.
    const bool only_calls_all = function.inclusive[0] - function.self[0] > tests.total.before / 2 &&
                                function.inclusive[0] > whole_program * tests.total.before;
    if (size > std::max(test.margin, least_shown * tests.total.before) && !function.traded_with_caller &&
        !only_calls_all)
      suspects.push_back({index, test.weight.change(), size - test.margin});
  }
  for (const std::size_t culprit : culprits) {
    const std::vector<bool> nested = tests.weights.nested_with(culprit);
    std::erase_if(suspects, [&](const Suspect& suspect) { return nested[suspect.function]; });
  }
  return deepest_of_each_change(tests, std::move(suspects));
}

}  // namespace t2s
