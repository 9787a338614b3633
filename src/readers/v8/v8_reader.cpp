#include "trace2speedscope/readers/v8_reader.hpp"

#include <algorithm>
#include <utility>

#include "call_tree.hpp"
#include "profile_parser.hpp"
#include "readers/json/json_start.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s {
namespace {

// Where nodes are nested, each frame takes an object and an array. V8 keeps at most 255 frames of a stack.
constexpr std::size_t deepest_v8_json = 1024;

}  // namespace

bool looks_like_v8(std::string_view head) {
  if (outermost_json_shape(head) != JsonShape::object) return false;
  const auto has_key = [head](std::string_view key) { return has_json_key(head, key); };
  // With sorted keys, the oldest layout opens all its nodes before it names one.
  const bool has_tree = has_key("head") && (has_key("functionName") || has_key("callUID"));
  return has_tree || (has_key("nodes") && has_key("callFrame")) || has_key("timeDeltas");
}

void read_v8(Bundle& bundle, ReadContext& context) {
  skip_lines_above_json(bundle.content, context.diagnostics);
  v8::ProfileParser parser(context.source.frames, context.options.needs.lines);
  const std::optional<JsonFault> fault = JsonReader(bundle.content.input(), deepest_v8_json).read(parser.handler());
  v8::Profile profile = parser.take();
  const auto has_weight = [](const v8::Node& node) { return node.hits > 0 || node.bytes > 0; };
  const bool has_times = !profile.samples.times.empty() && !profile.samples.nodes.empty();
  if (fault && !has_times && std::none_of(profile.nodes.begin(), profile.nodes.end(), has_weight))
    throw Error(fault->message);
  if (fault) context.diagnostics.damage(formatted("{}; everything before that was read", fault->message));
  context.source.about.recorder = "V8";
  context.advice_if_empty = profile.is_heap ? "V8 sampled no object that was still alive; lower --heap-prof-interval"
                                            : "Record for longer, or lower --cpu-prof-interval";

  v8::Faults faults;
  v8::CallTree tree(std::move(profile.nodes), context, faults);
  const ThreadId thread = ThreadTracker(context.source).thread({}, {});
  if (profile.is_heap) {
    context.source.sample_counts = SampleCounts::none;
    tree.add_bytes(thread);
  } else if (has_times) {
    // The older layout may add the time at which the recording ended.
    if (!profile.has_deltas && profile.samples.times.size() == profile.samples.nodes.size() + 1)
      profile.samples.times.pop_back();
    v8::pair_samples(profile.samples, faults);
    v8::sum_deltas(profile);
    tree.add_samples(profile.samples, thread, profile.samples.times.front());
  } else {
    // The end may be the very number that was cut.
    const bool has_length = profile.start && profile.end && (!fault || !profile.samples.nodes.empty());
    tree.add_hits(thread, has_length ? *profile.end - *profile.start : 0);
  }
  faults.report(context.diagnostics);
}

}  // namespace t2s
