#include "profile_names.hpp"

#include <array>
#include <map>
#include <set>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "units.hpp"

namespace t2s::speedscope {
namespace {

struct MetricWord {
  std::string_view word;
  Unit unit;
  std::string_view metric;
};

// A word that is part of another comes after it.
constexpr std::array metric_words{
    MetricWord{"cpu", Unit::nanoseconds, "cpu"},   MetricWord{"wall", Unit::nanoseconds, "wall"},
    MetricWord{"dealloc", Unit::bytes, "dealloc"}, MetricWord{"release", Unit::bytes, "dealloc"},
    MetricWord{"inuse", Unit::bytes, "inuse"},     MetricWord{"alloc", Unit::bytes, "alloc"}};

struct NamedMetric {
  std::string metric;
  // What is left of the profile's name, which is the same for all the profiles of one thread.
  std::string rest;
};

NamedMetric metric_in_name(const ProfileEntry& profile, Unit unit) {
  // speedscope names a callgrind file's profiles "file -- event".
  constexpr std::string_view dashes = " -- ";
  if (const std::size_t at = profile.name.rfind(dashes); at != npos && unit == Unit::count)
    return {profile.name.substr(at + dashes.size()), profile.name.substr(0, at)};
  std::string name = to_lower(profile.name);
  for (const MetricWord& entry : metric_words) {
    const std::size_t start = entry.unit == unit ? name.find(entry.word) : npos;
    if (start == npos) continue;
    std::size_t end = start + entry.word.size();
    while (end < name.size() && is_letter(name[end])) ++end;
    return {std::string(entry.metric), name.erase(start, end - start)};
  }
  return {};
}

}  // namespace

Label parse_label(std::string_view text, std::string_view placeholder) {
  constexpr std::string_view opening = " (";
  std::string_view inside = text;
  const std::size_t open = text.rfind(opening);
  if (open == npos || !remove_suffix(inside, ")")) return {std::string(text), std::nullopt};
  const auto id = parse_integer<std::int64_t>(inside.substr(open + opening.size()));
  if (!id) return {std::string(text), std::nullopt};
  const std::string_view name = text.substr(0, open);
  return {std::string(name == placeholder ? "" : name), id};
}

OwnName parse_own_name(std::string_view name) {
  constexpr std::string_view dot = " · ";
  // The amount is the last part, or the one before it if something was given up. It starts with a digit.
  std::string_view amount;
  for (int tries = 0; tries < 2 && (amount.empty() || !is_digit(amount.front())); ++tries) {
    const std::size_t last = name.rfind(dot);
    amount = name.substr(last == npos ? 0 : last + dot.size());
    name = name.substr(0, last == npos ? 0 : last);
  }
  const std::size_t first = name.find(dot);
  const std::string_view process = name.substr(0, first == npos ? 0 : first);
  const std::string_view thread = name.substr(first == npos ? 0 : first + dot.size());
  return {parse_label(process, "Process"), parse_label(thread == "all threads" ? "" : thread, "Thread"),
          std::string(amount.substr(amount.rfind(' ') + 1))};
}

std::vector<std::string> rival_metric_names(const Document& document) {
  std::vector<std::string> names;
  names.reserve(document.profiles.size());
  std::map<std::pair<Unit, std::string>, std::string> metric_of_thread;
  std::set<Unit> units_with_rivals;
  for (const ProfileEntry& profile : document.profiles) {
    const Unit unit = metric_of_unit(profile.unit, 0).unit;
    const NamedMetric named = metric_in_name(profile, unit);
    names.push_back(named.metric);
    if (named.metric.empty()) continue;
    const std::string& earlier = metric_of_thread.try_emplace({unit, named.rest}, named.metric).first->second;
    if (earlier != named.metric) units_with_rivals.insert(unit);
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!units_with_rivals.contains(metric_of_unit(document.profiles[index].unit, 0).unit)) names[index].clear();
  }
  return names;
}

}  // namespace t2s::speedscope
