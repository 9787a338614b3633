// Each of these has a file of its name. It adds its finding to the report if the evidence reaches the threshold, and
// its section of figures if the trace has the events.
#pragma once

#include "evidence.hpp"
#include "trace2speedscope/analysis/report.hpp"

namespace t2s {

void report_hot_code(const Evidence& evidence, Report& report);
void report_gc(const Evidence& evidence, Report& report);
void report_jit(const Evidence& evidence, Report& report);
void report_locks(const Evidence& evidence, Report& report);
void report_exceptions(const Evidence& evidence, Report& report);
void report_spinning(const Evidence& evidence, Report& report);
void report_preempted(const Evidence& evidence, Report& report);
void report_awaiting(const Evidence& evidence, Report& report);
// Returns whether it found starvation, which then explains the waits of the pool's threads.
bool report_starvation(const Evidence& evidence, Report& report);
void report_blocked(const Evidence& evidence, bool pool_is_starved, Report& report);

void report_requests(const Evidence& evidence, Report& report);
void report_processes(const Evidence& evidence, Report& report);
void judge_recording(const Evidence& evidence, Report& report);

}  // namespace t2s
