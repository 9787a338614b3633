#include "blame.hpp"

#include <algorithm>
#include <tuple>

#include "trace2speedscope/analysis/shell_word.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

constexpr std::size_t longest_name_in_text = 100;

// Where calls that were inlined have no frames, a function has lines in its libraries' headers. Its own say more.
bool is_in_header(const Frame& frame) {
  const std::string_view file = base_name(frame.file_of_line());
  return !contains(file, ".") || file.ends_with(".h") || file.ends_with(".hpp") || file.ends_with(".tcc");
}

}  // namespace

Blame::Blame(const Recording& recording, const std::vector<Spent>& times, Activity activity) : recording_(recording) {
  for (const Spent& spent : times) {
    if (spent.activity == activity) add(spent.stack, spent.weight);
  }
}

void Blame::add(StackId stack, Weight weight) {
  if (weight <= 0) return;
  const OwnCode& own = recording_.own;
  const bool is_own = own.has_own_frame(stack);
  FrameId frame = is_own ? recording_.source.stacks[own.innermost(stack)].frame : own.request_of(stack);
  if (frame == FrameId::invalid) frame = recording_.source.stacks[own.without_markers(stack)].frame;
  Line& line = lines_[frame];
  line.is_own = is_own;
  line.weight += weight;
  if (weight > line.stack_weight) std::tie(line.stack, line.stack_weight) = std::pair(stack, weight);
  total_ += weight;
  own_total_ += is_own ? weight : 0;
}

void Blame::add_metric(std::optional<MetricId> metric) {
  for (const Track* track : recording_.tracks_of(metric)) {
    for (const Run& run : track->runs) add(run.stack, run.weight);
  }
}

std::vector<Culprit> Blame::all() const {
  const FrameTable& frames = recording_.source.frames;
  const auto heavier = [&](const Culprit& a, const Culprit& b) {
    if (a.weight != b.weight) return a.weight > b.weight;
    const Frame first = frames[a.frame];
    const Frame second = frames[b.frame];
    return std::tie(first.name, first.module, first.line) < std::tie(second.name, second.module, second.line);
  };
  std::vector<Culprit> lines;
  lines.reserve(lines_.size());
  for (const auto& [frame, line] : lines_) lines.push_back({frame, line.stack, line.weight, line.is_own});
  std::sort(lines.begin(), lines.end(), heavier);
  std::stable_partition(lines.begin(), lines.end(),
                        [&](const Culprit& line) { return !is_in_header(frames[line.frame]); });

  std::map<FunctionId, std::size_t> places;
  std::vector<Culprit> functions;
  for (const Culprit& line : lines) {
    const auto [place, is_new] = places.try_emplace(frames.function_of(line.frame), functions.size());
    if (is_new) {
      functions.push_back(line);
    } else {
      functions[place->second].weight += line.weight;
    }
  }
  std::sort(functions.begin(), functions.end(), heavier);
  return functions;
}

std::vector<Culprit> Blame::chief() const {
  const bool names_own = ratio(own_total_, total_) >= threshold::culprit;
  std::vector<Culprit> culprits;
  for (const Culprit& culprit : all()) {
    if (culprit.is_own != names_own) continue;
    if (!culprits.empty() && ratio(culprit.weight, total_) < threshold::culprit) break;
    culprits.push_back(culprit);
    if (culprits.size() == threshold::most_culprits) break;
  }
  return culprits;
}

std::vector<std::string> Blame::own_names() const {
  std::vector<std::string> names;
  for (const Culprit& culprit : chief()) {
    if (culprit.is_own) names.emplace_back(recording_.source.frames[culprit.frame].name);
  }
  return names;
}

std::string Blame::other_name() const {
  const std::vector<Culprit> culprits = chief();
  if (culprits.empty() || culprits.front().is_own) return {};
  return std::string(recording_.source.frames[culprits.front().frame].name);
}

std::string Blame::describe() const {
  std::vector<std::string> items;
  for (const Culprit& culprit : chief())
    items.push_back(
        formatted("{} in {}", format_share(culprit.weight, total_), name_and_line(recording_, culprit.frame)));
  return list_in_words(std::move(items));
}

std::string name_in_text(const Recording& recording, FrameId frame) {
  return clip_back(recording.source.frames[frame].name, longest_name_in_text);
}

std::string name_and_line(const Recording& recording, FrameId frame) {
  const Frame facts = recording.source.frames[frame];
  const std::uint32_t line = facts.line != 0 ? facts.line : facts.first_line;
  const std::string_view file = base_name(facts.file_of_line());
  const std::string name = name_in_text(recording, frame);
  return line == 0 || file.empty() ? name : formatted("{} ({}:{})", name, clip_back(file, longest_name_in_text), line);
}

std::string list_in_words(std::vector<std::string> items) {
  if (items.size() < 2) return join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

std::string quoted_pattern(const Recording& recording, FrameId frame) {
  Frame facts = recording.source.frames[frame];
  std::string_view name = facts.name_without_module().substr(0, longest_name_in_text);
  // Full names have their parameters after them, which the pattern can do without.
  if (facts.name_has_module) name = take_until(name, '(');
  std::string pattern = name.starts_with('-') ? "." : "";
  remove_prefix(name, "-");
  for (const char c : name) {
    const bool continues_a_character = (static_cast<unsigned char>(c) & 0xC0) == 0x80;
    if (continues_a_character) continue;
    pattern += is_letter(c) || is_digit(c) || contains("_:<>,/ -", {&c, 1}) ? c : '.';
  }
  return "'" + pattern + "'";
}

std::string with_metric_option(const Recording& recording, std::vector<std::string> options) {
  const std::vector<Metric>& metrics = recording.source.metrics;
  const auto may_be_default = [](const Metric& metric) { return !metric.only_on_request; };
  if (!may_be_default(metrics.front()) || std::any_of(metrics.begin() + 1, metrics.end(), may_be_default))
    options.insert(options.begin(), formatted("--metric {}", shell_word(metrics.front().name)));
  return join(options, " ");
}

}  // namespace t2s
