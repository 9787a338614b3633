// Applies --process, --thread, --from and --to to each input in turn, and says what came of them and of --cpu.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/views/inventory.hpp"

namespace t2s {

class SelectionStage {
 public:
  SelectionStage(const Selection& selection, const std::set<std::uint32_t>& cpus)
      : selection_(selection), cpus_(cpus), selector_(selection) {}

  // The track builder has selected by CPU already. Throws if the trace has samples, but no CPU numbers.
  void note_cpus(const CpusSeen& seen, bool has_samples);
  // Throws if a window is wanted of samples that have no clock.
  void apply(StackSource& source);

  // Whether any input had samples to select from.
  [[nodiscard]] bool had_samples() const { return !choices_.empty() || !cpus_seen_.empty(); }
  void warn_of_unmatched(Diagnostics& diagnostics) const;
  // Says what there was to choose from.
  [[nodiscard]] std::string why_empty() const;
  // The options of the selection, and the share of the first metric that they dropped.
  [[nodiscard]] std::vector<AppliedOption> applied(const MetricView& kept) const;

 private:
  const Selection& selection_;
  const std::set<std::uint32_t>& cpus_;
  Selector selector_;
  std::set<std::uint32_t> cpus_seen_;
  // What there was before the selection.
  std::vector<ProcessAmount> choices_;
  // In whole units of the metric, since inputs may differ in their decimals.
  double weight_before_ = 0;
};

}  // namespace t2s
