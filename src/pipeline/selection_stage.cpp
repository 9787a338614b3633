#include "selection_stage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "summary.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::vector<std::string> numbers_as_text(const std::set<std::uint32_t>& numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const std::uint32_t number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

std::string list_or_none(const std::vector<std::string>& names) {
  return names.empty() ? "none known" : list_some(names, 20);
}

}  // namespace

void SelectionStage::note_cpus(const CpusSeen& seen, bool has_samples) {
  if (!cpus_.empty() && seen.numbers.empty() && (seen.any_sample_without || has_samples))
    throw Error("its samples have no CPU numbers, so --cpu cannot select from them");
  cpus_seen_.insert(seen.numbers.begin(), seen.numbers.end());
}

void SelectionStage::apply(StackSource& source) {
  const MetricView before(source);
  const auto has_clock = [](const Track& track) { return track.timed; };
  if (selection_.has_window() && !std::all_of(before.tracks.begin(), before.tracks.end(), has_clock))
    throw Error("its samples have no clock, so --from and --to cannot select from them");
  for (ProcessAmount& process : process_amounts(before)) {
    weight_before_ +=
        static_cast<double>(process.amount.weight) / static_cast<double>(power_of_ten(before.metric.decimals));
    choices_.push_back(std::move(process));
  }
  selector_.apply(source);
}

void SelectionStage::warn_of_unmatched(Diagnostics& diagnostics) const {
  selector_.warn_of_unmatched(diagnostics);
  for (const std::uint32_t cpu : cpus_) {
    if (!cpus_seen_.contains(cpu)) diagnostics.warn(formatted("--cpu {} matches no sample", cpu));
  }
}

std::string SelectionStage::why_empty() const {
  std::string message = "the selection leaves no samples";
  if (const auto span = selector_.span_outside_windows()) {
    return formatted("{}. The samples end at {} and start at {}, in the threads selected", message,
                     format_duration(span->second), format_duration(span->first));
  }
  std::vector<std::string> processes;
  std::vector<std::string> threads;
  for (const ProcessAmount& entry : choices_) {
    if (!entry.process.label().empty()) processes.push_back(entry.process.label());
    for (const ThreadAmount& thread : entry.threads) {
      if (!thread.thread.label().empty()) threads.push_back(thread.thread.label());
    }
  }
  if (!selection_.processes.empty()) message += ". Processes, busiest first: " + list_or_none(processes);
  if (!selection_.threads.empty() || (!selection_.processes.empty() && processes.empty()))
    message += ". Threads: " + list_or_none(threads);
  if (!cpus_.empty()) message += ". CPUs: " + list_some(numbers_as_text(cpus_seen_), 32);
  return message;
}

std::vector<AppliedOption> SelectionStage::applied(const MetricView& kept) const {
  std::vector<AppliedOption> options;
  if (!cpus_.empty()) options.push_back({"--cpu " + join(numbers_as_text(cpus_), " --cpu ")});
  std::vector<std::string> words;
  for (const std::string& process : selection_.processes) words.push_back(option_text("--process", process));
  for (const Pattern& thread : selection_.threads) words.push_back(option_text("--thread", thread.text()));
  for (const auto& [from, to] : selection_.windows()) {
    if (from > 0) words.push_back(formatted("--from {}s", format_decimal(from, 9)));
    if (to != INT64_MAX) words.push_back(formatted("--to {}s", format_decimal(to, 9)));
  }
  if (words.empty()) return options;
  const double before = std::min(weight_before_ * static_cast<double>(power_of_ten(kept.metric.decimals)),
                                 static_cast<double>(limits::magnitude));
  const Weight total = std::max<Weight>(std::llround(before), kept.total_weight());
  options.push_back({join(words, " "), describe_dropped(kept.metric, total, kept.total_weight())});
  return options;
}

}  // namespace t2s
