// From a profile's sample types to metrics, and from a sample's values to their weights.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tables.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::pprof {

class SampleTypes {
 public:
  SampleTypes(const Tables& tables, ReadContext& context);

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  // There must be a value for each type.
  void add(ThreadId thread, StackId stack, std::span<const std::int64_t> values);

 private:
  struct Column {
    MetricId metric{};
    std::int64_t factor = 1;  // from the file's unit to the metric's
    // A weight is never negative, so the negative values of a difference have a metric of their own.
    MetricId negative_metric{};
  };

  void rank(const Tables& tables);
  void add_negative_metrics(const Tables& tables);

  ReadContext& context_;
  std::vector<Column> columns_;
  // The type that says how many samples each record stands for.
  std::optional<std::size_t> counts_;
};

}  // namespace t2s::pprof
