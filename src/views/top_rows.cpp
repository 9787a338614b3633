#include "trace2speedscope/views/top_rows.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/views/inventory.hpp"

namespace t2s {
namespace {

TopRow owner_row(const std::string& label, Weight weight) {
  return {label.empty() ? "unknown" : label, {}, {weight, weight}};
}

}  // namespace

TopRow row_of(const Frame& frame, Totals weights) {
  return {std::string(frame.name),
          std::string(frame.module),
          weights,
          std::string(frame.file_of_line()),
          frame.line != 0 ? frame.line : frame.first_line,
          frame.name_has_module};
}

std::vector<TopRow> frame_rows(const FrameTable& frames, const std::vector<Totals>& totals) {
  std::vector<TopRow> rows;
  for (std::size_t id = 0; id < totals.size(); ++id) {
    if (totals[id].total > 0) rows.push_back(row_of(frames[id_at<FrameId>(id)], totals[id]));
  }
  return rows;
}

std::vector<TopRow> thread_rows(const MetricView& profile) {
  std::vector<TopRow> rows;
  rows.reserve(profile.tracks.size());
  for (const Track& track : profile.tracks) rows.push_back(owner_row(profile.source.label_of(track), track.weight()));
  return rows;
}

std::vector<TopRow> process_rows(const MetricView& profile) {
  const std::vector<ProcessAmount> processes = process_amounts(profile);
  std::vector<TopRow> rows;
  rows.reserve(processes.size());
  for (const ProcessAmount& entry : processes) rows.push_back(owner_row(entry.process.label(), entry.amount.weight));
  return rows;
}

void sort_rows(std::vector<TopRow>& rows, bool by_total) {
  const auto key = [by_total](const Totals& weights) {
    return by_total ? std::pair(weights.total, weights.self) : std::pair(weights.self, weights.total);
  };
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const TopRow& a, const TopRow& b) { return key(a.weights) > key(b.weights); });
}

}  // namespace t2s
