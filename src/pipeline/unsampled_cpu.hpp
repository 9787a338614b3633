// The CPU time that perf's clock misses. It counts for each thread by itself, so one that runs for less than a period
// gives no sample, however many such threads there are. The system still counts their time for the command.
#pragma once

#include "trace2speedscope/model/stack_source.hpp"
#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s {

// Both do nothing unless the source is all the CPU time of a command that the perf recorder ran.
void warn_of_unsampled_cpu_time(const StackSource& source, const record::Outcome& outcome, Job& job);
// Adds that time as [no stack], so that `check` judges the whole.
void add_unsampled_cpu_time(StackSource& source, const record::Outcome& outcome, const Options& options);

}  // namespace t2s
