#include "rundown_check.hpp"

#include "readers/clr/event.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::nettrace {

void RundownCheck::note_event(std::uint32_t id) {
  if (id == clr::rundown_event::end_rundown_complete) completed_ = true;
  if (id == clr::rundown_event::end_rundown_begins || id == clr::rundown_event::method_at_end) began_ = true;
}

// What is wrong with the rundown; empty if nothing is.
std::string_view RundownCheck::fault(const Evidence& evidence) const {
  if (lost_events_) return "is incomplete, since some of its events were lost";
  if (completed_) return evidence.has_methods ? "" : "was recorded without methods";
  if (!evidence.ended_whole) return "is written last, and was cut off";
  return began_ ? "is incomplete: it starts, but never ends" : "was not recorded";
}

void RundownCheck::report(const Evidence& evidence, Diagnostics& diagnostics) const {
  const std::string_view what_is_wrong = fault(evidence);
  if (what_is_wrong.empty()) {
    if (!evidence.ended_whole) diagnostics.warn("no method names are missing: the rundown that lists them is whole");
    return;
  }
  if (!evidence.has_stacks) return;
  if (suggests_native_aot(evidence)) {
    diagnostics.warn(formatted("it lists no methods, as is usual under NativeAOT, so its frames show as ?!?. {}",
                               native_aot_advice));
    return;
  }
  diagnostics.warn(
      formatted("method names are missing: the rundown that lists them {}. Such frames show as ?!?", what_is_wrong));
}

}  // namespace t2s::nettrace
