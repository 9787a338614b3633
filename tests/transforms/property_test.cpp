// Random options on random traces, against the plainest implementation there is: lists of names.
#include <algorithm>
#include <random>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

struct PlainSample {
  std::string thread;
  std::vector<std::string> frames;
  std::int64_t weight;
};

// Each pattern is one name, or empty for none.
struct Plan {
  std::string include, exclude, exclude_leaf, focus, fold, first_member, second_member;
  bool entry = false, collapse = false, invert = false;
  int min_percent = 0;
};

bool holds(const std::vector<std::string>& frames, const std::string& name) {
  return std::count(frames.begin(), frames.end(), name) > 0;
}

std::vector<std::string> grouped_and_folded(const std::vector<std::string>& frames, const Plan& plan) {
  const auto is_member = [&](const std::string& name) {
    return name == plan.first_member || name == plan.second_member;
  };
  const auto shown = [&](const std::string& name) {
    if (!is_member(name)) return name;
    return plan.entry ? "G <<" + name + ">>" : "G";
  };
  std::vector<std::string> result;
  bool in_group = false;
  for (const std::string& name : frames) {
    if (name == plan.fold) continue;
    if (!in_group || !is_member(name)) result.push_back(shown(name));
    in_group = is_member(name);
  }
  return result.empty() ? std::vector{shown(frames.front())} : result;
}

std::vector<std::string> collapsed(const std::vector<std::string>& frames) {
  std::vector<std::string> result;
  for (const std::string& name : frames) {
    result.erase(std::find(result.begin(), result.end(), name), result.end());
    result.push_back(name);
  }
  return result;
}

void fold_light(std::vector<PlainSample>& samples, int percent) {
  std::map<std::vector<std::string>, std::int64_t> inclusive;
  for (const PlainSample& sample : samples) {
    for (auto end = sample.frames.begin();; ++end) {
      inclusive[{sample.frames.begin(), end}] += sample.weight;
      if (end == sample.frames.end()) break;
    }
  }
  for (PlainSample& sample : samples) {
    while (inclusive[sample.frames] * 100 < inclusive[{}] * percent) sample.frames.pop_back();
    if (sample.frames.empty()) sample.frames = {"[small]"};
  }
}

std::map<std::string, Stacks> plain_result(std::vector<PlainSample> samples, const Plan& plan) {
  std::erase_if(samples, [&](const PlainSample& sample) {
    return (!plan.include.empty() && !holds(sample.frames, plan.include)) || holds(sample.frames, plan.exclude) ||
           sample.frames.back() == plan.exclude_leaf || (!plan.focus.empty() && !holds(sample.frames, plan.focus));
  });
  for (PlainSample& sample : samples) {
    std::vector<std::string>& frames = sample.frames;
    if (!plan.focus.empty()) frames.erase(frames.begin(), std::find(frames.begin(), frames.end(), plan.focus));
    frames = grouped_and_folded(frames, plan);
    if (plan.collapse) frames = collapsed(frames);
    if (plan.invert) std::reverse(frames.begin(), frames.end());
  }
  fold_light(samples, plan.min_percent);
  std::map<std::string, Stacks> result;
  for (const PlainSample& sample : samples) result[sample.thread][join(sample.frames, ";")] += sample.weight;
  return result;
}

Options options_for(const Plan& plan) {
  const auto patterns = [](const std::string& name) {
    return name.empty() ? std::vector<Pattern>() : std::vector{Pattern(name)};
  };
  Options options;
  Reshaping& wanted = options.reshaping;
  wanted.include = patterns(plan.include);
  wanted.exclude = patterns(plan.exclude);
  wanted.exclude_leaf = patterns(plan.exclude_leaf);
  wanted.focus = patterns(plan.focus);
  wanted.grouping.folds = patterns(plan.fold);
  for (const std::string& member : {plan.first_member, plan.second_member}) {
    if (!member.empty()) wanted.grouping.rules.push_back({Pattern(member), "G", plan.entry});
  }
  wanted.collapse_recursion = plan.collapse;
  wanted.invert = plan.invert;
  wanted.min_percent = plan.min_percent;
  return options;
}

std::string perf_text(const std::vector<PlainSample>& samples) {
  std::string text;
  int microseconds = 0;
  for (const PlainSample& sample : samples) {
    text += formatted("t {} 1.{:06}: {} cpu-clock:\n", sample.thread, microseconds += 1, sample.weight);
    text += "\t10 " + join({sample.frames.rbegin(), sample.frames.rend()}, "\n\t10 ") + "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("the transforms agree with lists of names, and leave valid timelines", "[transforms]") {
  int compared = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto name = [&] { return "f" + std::to_string(random() % 6); };
    const auto sometimes = [&] { return random() % 3 == 0 ? name() : ""; };
    std::vector<PlainSample> samples(40);
    for (PlainSample& sample : samples) {
      sample = {std::to_string(1 + random() % 3), std::vector<std::string>(1 + random() % 7),
                static_cast<std::int64_t>(500 + random() % 4 * 500)};
      std::generate(sample.frames.begin(), sample.frames.end(), name);
    }
    const Plan plan{sometimes(),
                    sometimes(),
                    sometimes(),
                    sometimes(),
                    sometimes(),
                    sometimes(),
                    sometimes(),
                    random() % 2 == 0,
                    random() % 2 == 0,
                    random() % 3 == 0,
                    random() % 3 == 0 ? 7 : 0};
    const std::map<std::string, Stacks> expected = plain_result(samples, plan);
    if (expected.empty()) {
      REQUIRE_THROWS_WITH(convert_bytes(perf_text(samples), options_for(plan)), has("leave no samples"));
      continue;
    }
    std::map<std::string, Stacks> written;
    for (const ParsedProfile& profile : parse_speedscope(convert_bytes(perf_text(samples), options_for(plan)))) {
      REQUIRE(profile.type == "evented");
      written[profile.name.substr(3, 1)] = profile.stacks;
    }
    REQUIRE(written == expected);
    ++compared;
  }
  CHECK(compared > 500);
}

}  // namespace t2s::test
