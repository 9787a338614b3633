// The verdict and the culprit, on simulated runs.
#include "analysis/mean_difference.hpp"
#include "simulated_runs.hpp"
#include "support/catch.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

constexpr Machine quiet_machine{0.02, 0.01};
constexpr Machine busy_machine{0.07, 0.03};

// A second in all.
Program shop() {
  Program program{{"main", 10},
                  {"main;serve", 30},
                  {"main;serve;parse", 60},
                  {"main;serve;hash", 300},
                  {"main;serve;parse;scan", 140},
                  {"main;serve;sort", 220}};
  for (int leaf = 1; leaf <= 8; ++leaf) program[formatted("main;serve;render;field{}", leaf)] = 30;
  return program;
}

Program with_validation() {
  Program program = shop();
  for (int leaf = 1; leaf <= 8; ++leaf) program[formatted("main;serve;validate;field{}", leaf)] = 150.0 / 8;
  return program;
}

bool is_regression(const Check& check) { return check.verdict == CheckVerdict::regression; }

std::vector<std::string> culprits_of(const Check& check) {
  std::vector<std::string> names;
  for (const CheckRow& row : check.rows) {
    if (row.standing == CheckRow::Standing::culprit) names.push_back(row.name);
  }
  return names;
}

auto blames(const std::string& name) {
  return [name](const Check& check) {
    return is_regression(check) && !check.grew_alike && check.rows.front().name == name;
  };
}

}  // namespace

TEST_CASE("the quantiles of t are those of the tables", "[check]") {
  CHECK(std::abs(t_quantile(0.005, 1) - 63.657) < 0.001);
  CHECK(std::abs(t_quantile(0.025, 2) - 4.303) < 0.001);
  CHECK(std::abs(t_quantile(0.05, 3) - 2.353) < 0.001);
  CHECK(std::abs(t_quantile(0.005, 8) - 3.355) < 0.001);
  CHECK(std::abs(t_quantile(0.0005, 15) - 4.073) < 0.001);
  CHECK(std::abs(t_quantile(0.025, 120) - 1.980) < 0.001);
}

TEST_CASE("the margin of a difference comes from the pooled spread, and never from less than the floor", "[check]") {
  const std::vector<double> before{9, 10, 11};
  const std::vector<double> after{12, 14};
  // The squares add up to 2 + 2, with three degrees of freedom.
  const MeanDifference difference(before, after, 0.1);
  CHECK(difference.change() == 3);
  CHECK(std::abs(difference.margin(0.05) - 2.353 * std::sqrt(4.0 / 3) * std::sqrt(1.0 / 3 + 1.0 / 2)) < 0.001);
  CHECK(MeanDifference(before, after, 5).deviation == 5);
}

TEST_CASE("identical work is called a regression at most once in a hundred checks", "[check]") {
  // The last has functions whose speed varies by themselves, which is the worst case for the test of shares.
  for (const Machine machine : {quiet_machine, busy_machine, Machine{0.2, 0.03}, Machine{0.05, 0.2}}) {
    CAPTURE(machine.speed_spread, machine.stack_spread);
    CHECK(Simulation(machine).count(1000, shop(), shop(), is_regression) <= 10);
  }
  const auto is_unsure = [](const Check& check) { return check.verdict == CheckVerdict::unsure; };
  CHECK(Simulation(quiet_machine).count(200, shop(), shop(), is_unsure) < 40);
}

TEST_CASE("a regression of 15% is caught, with its culprit first", "[check]") {
  const auto is_alike = [](const Check& check) { return check.grew_alike; };
  const Program hot = changed(shop(), {{"main;serve;sort", 370}});
  CHECK(Simulation(quiet_machine).count(200, shop(), hot, blames("sort")) >= 190);
  CHECK(Simulation(quiet_machine).count(200, shop(), with_validation(), blames("validate")) >= 190);
  CHECK(Simulation(quiet_machine).count(200, shop(), scaled(shop(), 1.15), is_alike) >= 190);
  CHECK(Simulation(busy_machine).count(200, shop(), hot, blames("sort")) >= 160);
  CHECK(Simulation(busy_machine).count(200, shop(), with_validation(), blames("validate")) >= 160);
}

TEST_CASE("a culprit is found though part of its growth lost its callers", "[check]") {
  const Program before{{"main;serve;hash", 600}, {"main;serve;index", 85}, {"std::allocate", 70}};
  const Program after = changed(before, {{"main;serve;index", 2600}, {"std::allocate", 1900}});
  CHECK(Simulation().count(50, before, after, blames("index")) == 50);
}

TEST_CASE("where everything grew, a steady function shows it though the total is noisy", "[check]") {
  const Program program{{"main;compute", 4000}, {"main;allocate", 6000}};
  const Machine machine{0.01, 0.1, "main;compute"};
  CHECK(Simulation(machine).count(200, program, scaled(program, 1.15), is_regression) >= 190);
  CHECK(Simulation(machine).count(1000, program, program, is_regression) <= 10);
}

TEST_CASE("no speed-up fails, though it raises every other share", "[check]") {
  for (const Machine machine : {quiet_machine, busy_machine}) {
    CHECK(Simulation(machine).count(200, shop(), changed(shop(), {{"main;serve;hash", 150}}), is_regression) == 0);
    CHECK(Simulation(machine).count(200, shop(), scaled(shop(), 0.85), is_regression) == 0);
  }
}

TEST_CASE("the culprit is the deepest function that has most of the growth", "[check]") {
  using Names = std::vector<std::string>;
  Simulation simulation;
  CHECK(culprits_of(simulation.check(shop(), changed(shop(), {{"main;serve;parse;scan", 340}}))) == Names{"scan"});
  const Program both = changed(shop(), {{"main;serve;parse", 200}, {"main;serve;parse;scan", 280}});
  CHECK(culprits_of(simulation.check(shop(), both)) == Names{"parse"});
  const Program two = changed(shop(), {{"main;serve;hash", 600}, {"main;serve;sort", 420}});
  const Check of_two = simulation.check(shop(), two);
  CHECK(Names{of_two.rows[0].name, of_two.rows[1].name} == Names{"hash", "sort"});
  CHECK(of_two.rows[1].standing != CheckRow::Standing::other);
  CHECK(of_two.rows[2].standing == CheckRow::Standing::other);
  // The leaves grew too, but only under their new caller.
  CHECK(simulation.check(scaled(shop(), 10), scaled(with_validation(), 10)).rows[1].standing ==
        CheckRow::Standing::other);
  // Library code counts for its caller, and a recursive call once.
  const Program library = changed(shop(), {{"main;serve;sort;sort;std::swap", 200}});
  const Check check = simulation.check(shop(), library);
  CHECK(culprits_of(check) == Names{"sort"});
  CHECK(std::abs(check.rows.front().change.after / ms - 420) < 25);

  const Program dominated{{"main;hash", 930}, {"main;sort", 70}};
  CHECK(culprits_of(simulation.check(dominated, changed(dominated, {{"main;hash", 1200}}))) == Names{"hash"});
  // Start-up does not keep pace, and main is still no culprit.
  const Program started = changed(scaled(shop(), 1.2), {{"[runtime]", 80}});
  CHECK(simulation.check(changed(shop(), {{"[runtime]", 80}}), started).grew_alike);
  const Check outside = simulation.check(shop(), changed(shop(), {{"std::collect", 500}}));
  CHECK((is_regression(outside) && !outside.grew_alike && culprits_of(outside).empty()));
  // A program that is all library still has a culprit.
  const Program foreign{{"std::run;std::sort", 500}, {"std::run;std::find", 500}};
  CHECK(culprits_of(simulation.check(foreign, changed(foreign, {{"std::run;std::find", 800}}))) == Names{"std::find"});
}

TEST_CASE("a function that was renamed, moved, inlined or split out is no regression and no culprit", "[check]") {
  const std::map<std::string, Program> changes{
      {"renamed", {{"main;serve;hash", 0}, {"main;serve;digest", 300}}},
      {"renamed with its callee",
       {{"main;serve;parse", 0}, {"main;serve;parse;scan", 0}, {"main;serve;read", 60}, {"main;serve;read;lex", 140}}},
      {"moved", {{"main;serve;hash", 0}, {"main;serve;parse;hash", 300}}},
      {"wrapped", {{"main;serve;hash", 0}, {"main;serve;seal;hash", 300}}},
      {"inlined", {{"main;serve;hash", 0}, {"main;serve", 330}}},
      {"split out", {{"main;serve;hash", 130}, {"main;serve;hash;mix", 170}}},
  };
  int false_alarms = 0;
  unsigned seed = 0;
  for (const auto& [name, change] : changes) {
    INFO(name);
    const Program same_work = changed(shop(), change);
    false_alarms += Simulation(busy_machine, ++seed).count(200, shop(), same_work, is_regression);
    const Program slower = changed(same_work, {{"main;serve;sort", 370}});
    CHECK(Simulation(quiet_machine).count(40, shop(), slower, blames("sort")) >= 38);
  }
  CHECK(false_alarms <= 12);  // of 1,200
  const Check check = Simulation().check(shop(), changed(shop(), {{"main;serve;hash", 0}, {"main;serve;digest", 480}}));
  CHECK(check.rows.front().name == "digest");
  CHECK(check.rows.front().old_name == "hash");
}

TEST_CASE("in a run of fixed length, a function that takes time from all the others is a regression", "[check]") {
  const Program split{{"main;sixty", 600}, {"main;thirty", 300}, {"main;ten", 100}};
  Simulation simulation({0.002, 0.01});
  CHECK(simulation.count(50, split, scaled(changed(split, {{"main;ten", 300}}), 1 / 1.2), blames("ten")) == 50);
  const Program faster = scaled(changed(split, {{"main;sixty", 300}}), 1 / 0.7);
  CHECK(simulation.count(50, split, faster, is_regression) == 0);
  // Of two functions, nothing says which one changed.
  const Check of_two = simulation.check({{"main;a", 500}, {"main;b", 500}}, {{"main;a", 650}, {"main;b", 350}});
  CHECK(of_two.verdict == CheckVerdict::unsure);
  CHECK(of_two.took_from_others);
}

TEST_CASE("growth within the tolerance passes", "[check]") {
  const Program slower = scaled(shop(), 1.15);
  CHECK(Simulation().check(shop(), slower, 5, 5, 25).verdict == CheckVerdict::pass);
  CHECK(Simulation().check(shop(), slower, 5, 5, 10).verdict == CheckVerdict::regression);
}

TEST_CASE("the runs that an unsure check asks for settle it more often than not", "[check]") {
  Simulation simulation({0.08, 0.01});
  int unsure = 0;
  int settled = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Check first = simulation.check(shop(), shop());
    if (first.verdict != CheckVerdict::unsure || first.repetitions_needed == 0) continue;
    ++unsure;
    CHECK(first.repetitions_needed > 5);
    const Check second = simulation.check(shop(), shop(), first.repetitions_needed, first.repetitions_needed);
    settled += second.verdict == CheckVerdict::pass ? 1 : 0;
  }
  CHECK(unsure > 20);
  CHECK(2 * settled > unsure);
}

TEST_CASE("a few samples prove nothing, even if every run has the same", "[check]") {
  StackSource source;
  source.metrics.push_back(cpu_time());
  for (std::uint32_t index = 0; index < 6; ++index) {
    const ProcessId process = source.add_process({.pid = {}, .name = {}, .command_line = {}, .repetition = index % 3});
    const std::uint32_t samples = index < 3 ? 5 : 6;
    source.tracks.push_back(
        {source.add_thread({process, {}, {}}), {}, false, {{0, 0, samples * ms, add_stack(source, "main"), samples}}});
  }
  const Comparison sides(std::move(source), 3);
  CHECK(make_check(sides, 3, 3, 5).verdict == CheckVerdict::unsure);
}

TEST_CASE("one long wait in each run is measured, and is judged by its spread alone", "[check]") {
  StackSource source;
  source.metrics.push_back(wall_time());
  for (std::uint32_t index = 0; index < 10; ++index) {
    const ProcessId process = source.add_process({.pid = {}, .name = {}, .command_line = {}, .repetition = index % 5});
    const Nanos wait = (index < 5 ? 100 : 130) * ms + index;
    source.tracks.push_back(
        {source.add_thread({process, {}, {}}), {}, false, {{0, 0, wait, add_stack(source, "main"), 1}}});
  }
  const Comparison sides(std::move(source), 5);
  CHECK(is_regression(make_check(sides, 5, 5, 5)));
}

TEST_CASE("with one run on each side only a gross change is settled", "[check]") {
  Simulation simulation;
  const Check slower = simulation.check(shop(), with_validation(), 1, 1);
  CHECK(slower.verdict == CheckVerdict::unsure);
  CHECK(slower.assumed_spread == 20);
  CHECK(culprits_of(slower) == std::vector<std::string>{"validate"});
  CHECK(simulation.check(shop(), scaled(shop(), 3), 1, 1).verdict == CheckVerdict::regression);
  CHECK(simulation.check(shop(), scaled(shop(), 0.3), 1, 1).verdict == CheckVerdict::pass);
  CHECK(blames("validate")(simulation.check(shop(), with_validation(), 1, 8)));
}

}  // namespace t2s::test
