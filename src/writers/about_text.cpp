#include "about_text.hpp"

#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

std::string describe_inputs(const About& about) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> names;
  for (const InputFile& input : about.inputs) {
    if (names.size() == most_named) break;
    names.push_back(input.name.empty() ? input.format + " input" : formatted("{} ({})", input.name, input.format));
  }
  std::string text = "From " + join(names, ", ");
  if (about.input_count > names.size()) text += formatted(" and {} more", about.input_count - names.size());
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

std::vector<std::string> about_lines(const About& about) {
  std::vector<std::string> lines;
  if (!about.inputs.empty()) lines.push_back(describe_inputs(about));
  if (about.repetitions > 1) lines.push_back(formatted("It is the sum of {} runs.", about.repetitions));
  if (!about.options.empty()) lines.push_back(describe_options(about.options));
  for (const std::string& damage : about.damage) lines.push_back(formatted("Damage: {}.", damage));
  lines.insert(lines.end(), about.notes.begin(), about.notes.end());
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
