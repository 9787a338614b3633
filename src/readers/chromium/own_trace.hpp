// Undoes what our own writer of trace events does for the sake of viewers, so that its files give back their profile.
#pragma once

#include "trace.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::chromium {

Metric own_metric(const OwnData& own);
// The writer ends slices a nanosecond early where one of the same name begins next. This gives the nanosecond back.
void close_own_gaps(Trace& trace);
// The writer makes up an id and a name where there is none.
void forget_made_up_names(StackSource& source);

}  // namespace t2s::chromium
