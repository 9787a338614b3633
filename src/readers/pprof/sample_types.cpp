#include "sample_types.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::pprof {
namespace {

struct KnownUnit {
  std::string_view name;
  std::string_view symbol;
  Unit unit;
  std::int64_t factor;
};

// pprof's kilobyte has 1,024 bytes.
constexpr std::array known_units{
    KnownUnit{"nanosecond", "ns", Unit::nanoseconds, 1},
    KnownUnit{"microsecond", "us", Unit::nanoseconds, 1000},
    KnownUnit{"millisecond", "ms", Unit::nanoseconds, 1'000'000},
    KnownUnit{"second", "s", Unit::nanoseconds, 1'000'000'000},
    KnownUnit{"byte", "b", Unit::bytes, 1},
    KnownUnit{"kilobyte", "kb", Unit::bytes, 1 << 10},
    KnownUnit{"megabyte", "mb", Unit::bytes, 1 << 20},
    KnownUnit{"gigabyte", "gb", Unit::bytes, 1 << 30},
};

KnownUnit unit_named(std::string_view text) {
  std::string_view singular = text;
  remove_suffix_any_case(singular, "s");
  for (const KnownUnit& known : known_units) {
    if (equal_any_case(singular, known.name) || equal_any_case(text, known.symbol)) return known;
  }
  return {{}, {}, Unit::count, 1};
}

// fgprof calls its wall time "time", and says what it is only in the period's type.
MetricRole role_of(const std::string& name, Unit unit, std::string_view period_type) {
  if (unit == Unit::count) return name == "samples" || name == "sample" ? MetricRole::samples : MetricRole::other;
  if (unit != Unit::nanoseconds) return MetricRole::other;
  const std::string kind = to_lower(name == "time" ? period_type : name);
  if (kind.starts_with("cpu")) return MetricRole::cpu;
  return kind.starts_with("wall") ? MetricRole::wall : MetricRole::other;
}

MetricId add_distinct_metric(StackSource& source, Metric metric) {
  const auto has_its_name = [&](const Metric& other) { return equal_any_case(other.name, metric.name); };
  while (std::any_of(source.metrics.begin(), source.metrics.end(), has_its_name))
    metric.name += formatted("-{}", source.metrics.size() + 1);
  return source.metric_id(metric);
}

std::string metric_name_of(std::string_view type) {
  constexpr std::size_t longest = 200;
  return type.empty() ? "value" : valid_utf8(type.substr(0, longest));
}

}  // namespace

SampleTypes::SampleTypes(const Tables& tables, ReadContext& context) : context_(context) {
  for (const ValueType& type : tables.sample_types) {
    const KnownUnit unit = unit_named(tables.text(type.unit));
    Metric metric{.name = metric_name_of(tables.text(type.type)), .unit = unit.unit};
    metric.role = role_of(metric.name, metric.unit, tables.text(tables.period_type.type));
    const ValueRange range = tables.ranges[columns_.size()];
    const bool counts = metric.role == MetricRole::samples || metric.name == "contentions";
    if (counts && !counts_ && range.lowest == 0 && range.highest <= UINT32_MAX) counts_ = columns_.size();
    columns_.push_back({add_distinct_metric(context.source, std::move(metric)), unit.factor});
  }
  if (!counts_) context.source.sample_counts = SampleCounts::none;
  add_negative_metrics(tables);
  rank(tables);
}

void SampleTypes::add_negative_metrics(const Tables& tables) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (tables.ranges[index].lowest == 0) continue;
    const Metric positive = context_.source.metrics[index_of(columns_[index].metric)];
    columns_[index].negative_metric = add_distinct_metric(
        context_.source,
        {.name = formatted("{}-negative", positive.name), .unit = positive.unit, .only_on_request = true});
    context_.tracks.rank_metric(columns_[index].negative_metric, 2);
    names.push_back(context_.source.metrics.back().name);
  }
  if (names.empty()) return;
  context_.diagnostics.warn(
      formatted("has negative values, as a difference of two profiles does. They are not subtracted, but kept apart in "
                "--metric {}; to compare two profiles, give `diff` both",
                list_some(names, 4)));
}

// Without a default, pprof shows the last type.
void SampleTypes::rank(const Tables& tables) {
  std::size_t usual = columns_.size() - 1;
  for (std::size_t index = columns_.size(); tables.default_sample_type != 0 && index-- > 0;) {
    if (tables.text(tables.sample_types[index].type) == tables.text(tables.default_sample_type)) usual = index;
  }
  // A program that has freed all it allocated has nothing in use, and its allocations come nearest.
  const auto metric_at = [&](std::size_t index) -> const Metric& {
    return context_.source.metrics[index_of(columns_[index].metric)];
  };
  std::size_t shown = usual;
  for (std::size_t index = 0; tables.ranges[usual].highest == 0 && index < columns_.size(); ++index) {
    if (tables.ranges[index].highest > 0 && (shown == usual || metric_at(index).unit == metric_at(usual).unit))
      shown = index;
  }
  if (shown != usual) {
    context_.diagnostics.warn(formatted("its default metric, {}, has no weight, so {} takes its place",
                                        metric_at(usual).name, metric_at(shown).name));
  }
  for (std::size_t index = 0; index < columns_.size(); ++index)
    context_.tracks.rank_metric(columns_[index].metric, index == shown ? 0 : 1);
}

void SampleTypes::add(ThreadId thread, StackId stack, std::span<const std::int64_t> values) {
  const auto count = counts_ ? static_cast<std::uint32_t>(values[*counts_]) : 1;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const std::int64_t value = values[index];
    if (value == 0) continue;
    const Column& column = columns_[index];
    const std::int64_t most = limits::magnitude / column.factor;
    if (value >= most || value <= -most) fail_too_heavy();
    context_.tracks.add({.thread = thread,
                         .metric = value > 0 ? column.metric : column.negative_metric,
                         .time = std::nullopt,
                         .weight = (value > 0 ? value : -value) * column.factor,
                         .stack = stack,
                         .count = count});
  }
}

}  // namespace t2s::pprof
