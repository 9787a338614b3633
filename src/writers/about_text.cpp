#include "about_text.hpp"

#include <utility>

#include "trace2speedscope/analysis/metric_kind.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

std::string describe_inputs(const About& about) {
  std::string text = "From " + name_inputs(about);
  if (!about.date.empty() || !about.recorder.empty()) text += ", recorded";
  if (!about.date.empty()) text += " " + about.date;
  if (!about.recorder.empty()) text += " by " + about.recorder;
  if (!about.runtime.empty()) text += ", running on " + about.runtime;
  if (about.span > 0) text += "; the samples span " + format_duration(about.span);
  return text + ".";
}

std::string describe_options(const std::vector<AppliedOption>& options) {
  std::vector<std::string> items;
  items.reserve(options.size());
  for (const auto& [option, dropped] : options)
    items.push_back(dropped.empty() ? option : formatted("{} (dropped {})", option, dropped));
  return formatted("Applied: {}.", join(items, "; "));
}

}  // namespace

std::string subtitle_of(const MetricView& profile, const WriteOptions& options) {
  std::string text = profile.metric.format_with_name(profile.total_weight());
  if (profile.has_sample_count()) text += " · " + format_count(profile.total_samples(), "sample");
  if (profile.tracks.size() > 1 && !profile.source.threads_summed)
    text += " · " + format_count(profile.tracks.size(), "thread");
  return options.remark.empty() ? text : text + " · " + options.remark;
}

std::string_view meaning_of(const Metric& metric) {
  switch (metric.role) {
    case MetricRole::cpu: return "the time that threads ran on a CPU";
    case MetricRole::wall: return "the time that threads spent, whether they ran or waited";
    case MetricRole::latency: return "the time from the start to the end of each request or task, its awaits included";
    case MetricRole::samples: return "the number of samples";
    case MetricRole::other: break;
  }
  switch (kind_of(metric)) {
    case MetricKind::allocated: return "the memory that was allocated, whether or not it is still in use";
    case MetricKind::contention: return "the time that threads waited for a lock";
    case MetricKind::exceptions: return "the number of exceptions thrown";
    default: return {};
  }
}

std::string explain_total(const MetricView& profile, std::size_t threads, Weight waiting) {
  const Metric& metric = profile.metric;
  const About& about = profile.source.about;
  const Weight total = profile.total_weight();
  const bool is_latency = metric.role == MetricRole::latency;
  const bool is_time = metric.role == MetricRole::cpu || metric.role == MetricRole::wall;
  std::string text =
      is_time ? formatted("{} of {} time", metric.format(total), metric.role == MetricRole::cpu ? "CPU" : "wall")
              : metric.format_with_name(total);
  if (profile.has_sample_count() && !is_latency) text += " in " + format_count(profile.total_samples(), "sample");
  if (is_latency) {
    text += ", summed over requests or tasks";
  } else if (profile.source.threads_summed) {
    text += ", summed over all threads";
  } else if (threads > 1) {
    text += ", summed over " + format_count(threads, "thread");
  }
  if (about.repetitions > 1) {
    text += formatted(", from {} runs", about.repetitions);
  } else if (about.span > 0) {
    text += ", from a recording of " + format_duration(about.span);
  }
  // CPU time in a function that waits is still work.
  const bool tells_waits = waiting > 0 && metric.role != MetricRole::cpu && metric.unit != Unit::bytes;
  return tells_waits ? formatted("{}. {} of it is waiting.", text, format_share(waiting, total)) : text + ".";
}

std::string name_inputs(const About& about) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (const InputFile& input : about.inputs) {
    if (names.size() == most_named) break;
    names.push_back(input.name.empty() ? input.format + " input" : formatted("{} ({})", input.name, input.format));
  }
  const std::string text = join(names, ", ");
  return about.input_count > names.size() ? formatted("{} and {} more", text, about.input_count - names.size()) : text;
}

std::vector<std::string> about_lines(const About& about) {
  std::vector<std::string> lines;
  if (!about.inputs.empty()) lines.push_back(describe_inputs(about));
  if (about.repetitions > 1) lines.push_back(formatted("It is the sum of {} runs.", about.repetitions));
  if (about.failed_status != 0) lines.push_back(formatted("The command failed with status {}.", about.failed_status));
  if (!about.options.empty()) lines.push_back(describe_options(about.options));
  for (const std::string& damage : about.damage) lines.push_back(formatted("Damage: {}.", damage));
  lines.insert(lines.end(), about.notes.begin(), about.notes.end());
  return lines;
}

std::vector<std::string> first_warnings(const std::vector<std::string>& warnings) {
  constexpr std::size_t most = 3;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < std::min(warnings.size(), most); ++index)
    lines.push_back(formatted("Warning: {}.", warnings[index]));
  if (warnings.size() > most)
    lines.push_back(formatted("And {}.", format_count(warnings.size() - most, "more warning")));
  return lines;
}

std::vector<std::string> wrap_lines(const std::vector<std::string>& lines, std::size_t width) {
  std::vector<std::string> wrapped;
  for (std::string_view rest : lines) {
    std::string line;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      if (!line.empty() && display_width(line) + 1 + display_width(word) > width)
        wrapped.push_back(std::exchange(line, {}));
      line.append(line.empty() ? "" : " ").append(word);
    }
    wrapped.push_back(std::move(line));
  }
  return wrapped;
}

}  // namespace t2s
