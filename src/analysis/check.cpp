#include "trace2speedscope/analysis/check.hpp"

#include <algorithm>
#include <cmath>

#include "culprit.hpp"

namespace t2s {
namespace {

// No number of runs tells a growth just under the tolerance from one just over it. So a pass need only rule out this
// many times the tolerance.
constexpr double ruled_out_by_a_pass = 2;

// On a busy machine a function's share can show a regression that the total alone cannot. The total must still have
// grown, since a share also grows when the rest gets faster.
bool has_grown_function(const FunctionTests& tests, double tolerance) {
  if (!tests.total.grew(chance::of_its_total)) return false;
  for (std::size_t index = 0; index < tests.functions.size(); ++index) {
    const FunctionTest& test = tests.functions[index];
    if (test.relative.is_certain && test.relative.estimate > tolerance && test.weight.grew(chance::of_its_weight) &&
        is_new_work(tests, index))
      return true;
  }
  return false;
}

// Neighbours on a machine slow code that waits for memory far more than code that computes. So where everything grew,
// a steady function shows it more sharply than the total does. It must have kept its share, as work that only moved
// into it would not.
bool has_grown_in_step(const FunctionTests& tests, double tolerance) {
  constexpr double least_share = 0.1;
  if (!tests.total.grew(chance::of_its_total)) return false;
  const double tail = chance::of_a_steady_function / static_cast<double>(tests.functions.size());
  return std::any_of(tests.functions.begin(), tests.functions.end(), [&](const FunctionTest& test) {
    const MeanDifference& weight = test.weight;
    return weight.before > least_share * tests.total.before && weight.change() > tolerance * weight.before &&
           weight.grew(tail) && !test.relative.is_certain;
  });
}

// A program that runs for a fixed time keeps its total, and a function that got slower takes its time from all the
// others. If it takes from only some, those may as well have got faster.
CheckVerdict verdict_at_fixed_total(const FunctionTests& tests, double tolerance) {
  const double allowed = tolerance * tests.total.before;
  CheckVerdict verdict = CheckVerdict::pass;
  for (std::size_t index = 0; tests.total.change() >= -allowed && index < tests.functions.size(); ++index) {
    const FunctionTest& test = tests.functions[index];
    if (!test.relative.is_certain || test.weight.change() <= std::max(allowed, test.margin)) continue;
    if (crowds_out_all_others(tests, index)) return CheckVerdict::regression;
    if (is_new_work(tests, index)) verdict = CheckVerdict::unsure;
  }
  return verdict;
}

CheckVerdict verdict_on_total(const FunctionTests& tests, double tolerance) {
  const MeanDifference& total = tests.total;
  const double allowed = tolerance * total.before;
  if (total.change() > allowed) {
    const bool is_sure =
        total.grew(chance::of_total) || has_grown_function(tests, tolerance) || has_grown_in_step(tests, tolerance);
    return is_sure ? CheckVerdict::regression : CheckVerdict::unsure;
  }
  const bool is_ruled_out = total.change() + total.margin(chance::of_a_miss) <= ruled_out_by_a_pass * allowed;
  return is_ruled_out || total.after == 0 ? CheckVerdict::pass : CheckVerdict::unsure;
}

// Further runs will not give just the same change and spread, so this leaves some room.
std::uint32_t repetitions_to_settle(const FunctionTests& tests, double tolerance) {
  constexpr std::uint32_t usual = 5;
  constexpr std::uint32_t most = 100;
  constexpr double room = 1.3;
  if (tests.assumed_spread > 0) return usual;
  const MeanDifference& total = tests.total;
  const double allowed = tolerance * total.before;
  const bool is_over = total.change() > allowed;
  const double distance = is_over ? total.change() : ruled_out_by_a_pass * allowed - total.change();
  for (auto count = static_cast<std::uint32_t>(std::min(total.old_count, total.new_count)) + 1; count <= most;
       ++count) {
    if (room * total.margin_with(count, is_over ? chance::of_total : chance::of_a_miss) < distance) return count;
  }
  return 0;
}

Change change_within(const MeanDifference& difference, double margin) {
  return {difference.before, difference.after, difference.change() - margin, difference.change() + margin};
}

// Where the machine's changing speed drowns a culprit's growth, the bounds are those of its share, widened to take in
// the measured change.
Change change_of_culprit(const FunctionTest& test, double old_total) {
  // The culprit is named for the total's growth, and needs no allowance for the other functions.
  Change change = change_within(test.weight, std::min(test.margin, test.weight.margin(chance::of_total)));
  if (change.low > 0 || !test.relative.is_certain) return change;
  change.low = std::min(test.relative.low * old_total, test.weight.change());
  change.high = std::clamp(test.relative.high * old_total, test.weight.change(), change.high);
  return change;
}

CheckRow row_for(const RepeatedWeights::Function& function, const FunctionTest& test, const Check& check,
                 const FrameTable& frames) {
  const Frame frame = frames[function.frame];
  CheckRow row{.name = std::string(frame.name),
               .old_name = function.old_frame == FrameId::invalid ? "" : std::string(frames[function.old_frame].name),
               .module = std::string(frame.module),
               .file = std::string(frame.line == 0 ? frame.file : frame.file_of_line()),
               .line = frame.line == 0 ? frame.first_line : frame.line,
               .change = change_within(test.weight, test.margin)};
  // If the verdict is a pass, a function that grew has only taken over work from another.
  const bool is_over = test.weight.change() > check.tolerance / 100 * check.total.before;
  if (is_over && check.verdict != CheckVerdict::pass && !function.traded_with_caller)
    row.verdict = row.change.low > 0 ? check.verdict : CheckVerdict::unsure;
  return row;
}

// The growth may also be in samples that have no tested function, such as a runtime's own threads or [no stack].
bool is_in_the_functions(const FunctionTests& tests) { return growth_in_functions(tests) > tests.total.change() / 4; }

void add_rows(const FunctionTests& tests, const FrameTable& frames, Check& check) {
  std::vector<CheckRow> rows;
  rows.reserve(tests.functions.size());
  for (std::size_t index = 0; index < tests.functions.size(); ++index)
    rows.push_back(row_for(tests.weights.functions()[index], tests.functions[index], check, frames));

  const double tolerance = check.tolerance / 100;
  std::vector<std::size_t> culprits;
  if (check.took_from_others || tests.total.change() > tolerance * tests.total.before)
    culprits = find_culprits(tests, tolerance);
  // Without a regression, only a sure change of a share is worth a suspicion.
  if (check.verdict != CheckVerdict::regression)
    std::erase_if(culprits, [&](std::size_t index) { return !tests.functions[index].relative.is_certain; });
  check.grew_alike = check.verdict == CheckVerdict::regression && culprits.empty() && is_in_the_functions(tests);
  for (const std::size_t index : culprits) {
    rows[index].standing = CheckRow::Standing::culprit;
    rows[index].verdict = check.verdict;
    rows[index].change = change_of_culprit(tests.functions[index], tests.total.before);
    check.rows.push_back(rows[index]);
  }
  const std::vector<std::size_t> others =
      check.grew_alike ? std::vector<std::size_t>() : find_other_changes(tests, culprits);
  for (const std::size_t index : others) {
    rows[index].standing = CheckRow::Standing::changed;
    check.rows.push_back(rows[index]);
  }
  std::stable_sort(rows.begin(), rows.end(), [](const CheckRow& a, const CheckRow& b) {
    return a.change.after - a.change.before > b.change.after - b.change.before;
  });
  for (CheckRow& row : rows) {
    if (row.standing == CheckRow::Standing::other) check.rows.push_back(std::move(row));
  }
}

}  // namespace

Check make_check(const Comparison& sides, std::uint32_t old_repetitions, std::uint32_t new_repetitions,
                 double tolerance) {
  const RepeatedWeights weights(sides, {old_repetitions, new_repetitions});
  const FunctionTests tests(weights, sides.source.metrics.front());
  Check check;
  const CheckVerdict on_total = verdict_on_total(tests, tolerance / 100);
  check.verdict = std::max(on_total, verdict_at_fixed_total(tests, tolerance / 100));
  check.took_from_others = check.verdict != on_total;
  check.metric = sides.source.metrics.front();
  check.tolerance = tolerance;
  check.old_repetitions = old_repetitions;
  check.new_repetitions = new_repetitions;
  check.total = change_within(tests.total, tests.total.margin(chance::of_total));
  check.assumed_spread = 100 * tests.assumed_spread;
  if (check.verdict == CheckVerdict::unsure && !check.took_from_others)
    check.repetitions_needed = repetitions_to_settle(tests, tolerance / 100);
  if (const std::optional<std::size_t> side = weights.side_without_names())
    check.side_without_names = *side == 0 ? "old" : "new";
  add_rows(tests, sides.source.frames, check);
  return check;
}

}  // namespace t2s
