// The application's functions that hold the running time, each with the libraries that it calls.
#include <algorithm>
#include <map>

#include "blame.hpp"
#include "findings.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

FunctionId function_at(const StackSource& source, StackId stack) {
  return source.frames.function_of(source.stacks[stack].frame);
}

using WeighedStacks = std::vector<std::pair<StackId, Weight>>;

// The running stacks whose innermost own function is the culprit's.
WeighedStacks stacks_of(const Evidence& evidence, const Culprit& culprit) {
  const FunctionId function = evidence.source.frames.function_of(culprit.frame);
  WeighedStacks stacks;
  for (const Spent& spent : evidence.work()) {
    const StackId own = evidence.own.innermost(spent.stack);
    if (spent.activity == Activity::running && own != StackId::root && function_at(evidence.source, own) == function)
      stacks.emplace_back(spent.stack, spent.weight);
  }
  return stacks;
}

// Sums weight by function, whatever the line.
class FunctionWeights {
 public:
  explicit FunctionWeights(const FrameTable& frames) : frames_(frames) {}

  void add(FrameId frame, Weight weight) {
    weights_.try_emplace(frames_.function_of(frame), frame, 0).first->second.second += weight;
  }
  [[nodiscard]] std::pair<FrameId, Weight> heaviest() const {
    std::pair<FrameId, Weight> best{FrameId::invalid, 0};
    for (const auto& [function, entry] : weights_) {
      const bool wins_tie = entry.second == best.second && frames_[entry.first].name < frames_[best.first].name;
      if (entry.second > best.second || wins_tie) best = entry;
    }
    return best;
  }

 private:
  const FrameTable& frames_;
  std::map<FunctionId, std::pair<FrameId, Weight>> weights_;
};

std::string describe_hot_function(const Evidence& evidence, const Culprit& culprit, Weight running) {
  constexpr double worth_naming = 0.25;
  std::string text =
      formatted("{} in {}", format_share(culprit.weight, running), name_and_line(evidence, culprit.frame));
  FunctionWeights calls(evidence.source.frames);
  for (const auto& [stack, weight] : stacks_of(evidence, culprit)) {
    if (const FrameId call = evidence.own.library_call(stack); call != FrameId::invalid) calls.add(call, weight);
  }
  const auto [call, weight] = calls.heaviest();
  if (ratio(weight, culprit.weight) < worth_naming) return text;
  return text + formatted(" ({} of that in {})", format_share(weight, culprit.weight), name_in_text(evidence, call));
}

// Goes up from the hottest function, each time to the own caller that has most of its weight.
std::vector<std::string> hot_path_to(const Evidence& evidence, const Culprit& culprit) {
  // Each step visits every stack, and deep recursion has as many stacks as steps. Past this only the heaviest is
  // followed.
  constexpr std::size_t most_shared_steps = 1000;
  const auto is_lighter = [](const auto& a, const auto& b) { return a.second < b.second; };
  const StackSource& source = evidence.source;
  WeighedStacks stacks = stacks_of(evidence, culprit);
  for (auto& entry : stacks) entry.first = evidence.own.innermost(entry.first);
  std::vector<std::string> path;
  FrameId request = FrameId::invalid;
  std::size_t steps = 0;
  for (FrameId frame = culprit.frame; frame != FrameId::invalid;) {
    const FunctionId function = source.frames.function_of(frame);
    std::erase_if(stacks, [&](const auto& entry) {
      return entry.first == StackId::root || function_at(source, entry.first) != function;
    });
    if (++steps == most_shared_steps) stacks = {*std::max_element(stacks.begin(), stacks.end(), is_lighter)};
    if (path.empty() || path.back() != source.frames[frame].name) path.emplace_back(source.frames[frame].name);
    FunctionWeights callers(source.frames);
    FunctionWeights requests(source.frames);
    Weight all = 0;
    for (auto& [stack, weight] : stacks) {
      if (evidence.own.request_of(stack) != FrameId::invalid) requests.add(evidence.own.request_of(stack), weight);
      stack = evidence.own.innermost(source.stacks[stack].parent);
      if (stack != StackId::root) callers.add(source.stacks[stack].frame, weight);
      all += weight;
    }
    const auto often = [all](std::pair<FrameId, Weight> best) {
      return ratio(best.second, all) >= threshold::culprit ? best.first : FrameId::invalid;
    };
    request = often(requests.heaviest());
    frame = often(callers.heaviest());
  }
  if (request != FrameId::invalid) path.emplace_back(source.frames[request].name);
  std::reverse(path.begin(), path.end());
  return path;
}

std::vector<TopRow> own_functions(const Evidence& evidence) {
  const StackSource& source = evidence.source;
  Blame work(evidence);
  std::vector<Weight> weights(source.stacks.size());
  for (const Spent& spent : evidence.work()) {
    if (!is_work(spent.activity) || !evidence.own.has_own_frame(spent.stack)) continue;
    work.add(spent.stack, spent.weight);
    weights[index_of(evidence.own.innermost(spent.stack))] += spent.weight;
  }
  const std::vector<Weight> totals = totals_across_lines(source, std::move(weights));
  std::vector<TopRow> rows;
  for (const Culprit& culprit : work.all()) {
    const Weight total = totals[index_of(source.frames.function_of(culprit.frame))];
    rows.push_back(row_of(source.frames[culprit.frame], {culprit.weight, total}));
  }
  return rows;
}

// What the weight that is being shared out is called.
std::string describe_running(const Evidence& evidence, const Metric& metric, Weight running) {
  if (metric.role != MetricRole::wall && metric.role != MetricRole::cpu) return metric.format_with_name(running);
  // Many profilers of wall time do not see whether a thread has a CPU.
  const bool sees_cpu =
      evidence.metric_for(MetricRole::cpu) || evidence.came_from(InputKind::perf) || evidence.came_from(InputKind::etl);
  const bool is_unproven = evidence.is_sampled_wall ? evidence.source.events.managed_times.empty() : !sees_cpu;
  return formatted("{} {}", metric.format(running), is_unproven ? "outside known waits" : "of running time");
}

// In a program that only computes, the code is the whole explanation, however evenly its time is spread and however
// long it had to queue for a CPU. Elsewhere the finding weighs as much as the functions that it names.
double share_of_hot_code(const Evidence& evidence, double named_part) {
  const Weight running = evidence.time_in(Activity::running);
  const double computing = evidence.share_of(running + evidence.time_in(Activity::preempted));
  return computing >= threshold::only_computes ? computing : evidence.share_of(running) * named_part;
}

}  // namespace

void report_hot_code(const Evidence& evidence, Report& report) {
  for (const Spent& spent : evidence.work()) report.running += is_work(spent.activity) ? spent.weight : 0;
  report.functions = own_functions(evidence);
  const Blame running(evidence, evidence.work(), Activity::running);
  const std::vector<Culprit> culprits = running.chief();
  if (culprits.empty()) return;

  constexpr double half = 0.5;
  std::vector<std::string> items;
  Weight explained = 0;
  for (const Culprit& culprit : culprits) {
    items.push_back(describe_hot_function(evidence, culprit, running.total()));
    explained += culprit.weight;
  }
  std::string text = formatted("Of {}: {}.", describe_running(evidence, report.metric, running.total()),
                               list_in_words(std::move(items)));
  if (ratio(running.own_total(), running.total()) < half && culprits.front().is_own) {
    text += formatted(" {} is in libraries, with no function of the application on the stack.",
                      format_share(running.total() - running.own_total(), running.total()));
  }
  if (culprits.front().is_own) {
    report.hot_path = hot_path_to(evidence, culprits.front());
  } else {
    text += " Next to none is in the application's own code.";
  }
  const double share = share_of_hot_code(evidence, ratio(explained, running.total()));
  std::vector<std::string> options;
  if (culprits.front().is_own && evidence.source.frames.has_lines()) options.emplace_back("--by line");
  if (report.metric.role == MetricRole::wall) options.emplace_back("--no-waits");
  report.findings.push_back({Finding::Kind::hot_code, std::move(text), share, running.own_names(),
                             with_metric_option(evidence, std::move(options)), running.other_name()});
}

}  // namespace t2s
