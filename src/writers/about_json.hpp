// What a profile says of itself, for the outputs that are JSON. The reader of speedscope files takes it back in.
#pragma once

#include "report_json.hpp"
#include "trace2speedscope/model/about.hpp"

namespace t2s {

// Leaves out what is not known:
//   {"inputs": [{"name", "format"}], "input_count", "runs", "failed_status", "recorder", "runtime", "date", "span_ns",
//    "options": [{"option", "dropped"}], "damage": [text], "title", "notes": [text]}
// "input_count" is there only if the list of inputs is not whole.
Json about_json(const About& about);

}  // namespace t2s
