// Weight by function and by call, over all threads. Under recursion, each still counts once for a sample.
#pragma once

#include <string>
#include <vector>

#include "trace2speedscope/model/metric_view.hpp"

namespace t2s {

struct Totals {
  Weight self = 0;
  Weight total = 0;
};

// By frame id. `self_weights` is by stack id.
std::vector<Totals> function_totals(const StackSource& source, std::vector<Weight> self_weights);

// By function id, whatever the line: the weight that passes through each.
std::vector<Weight> totals_across_lines(const StackSource& source, std::vector<Weight> self_weights);

// By frame id, for the frames that call a `callee` and are none themselves: the weight that passes through such a
// call, and the part of it that ends in the callee.
std::vector<Totals> caller_totals(const MetricView& profile, const std::vector<bool>& callees);

struct Call {
  FrameId caller;
  FrameId callee;
  Weight weight = 0;
  bool direct = false;  // at least once with no frame left out between them
};

// The calls between the frames that are `shown`, heaviest first.
std::vector<Call> calls_between(const MetricView& profile, const std::vector<bool>& shown);

}  // namespace t2s
