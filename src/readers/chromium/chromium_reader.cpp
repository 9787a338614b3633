// Weighs a file of trace events: its CPU profiles, its list of samples, and its slices.
#include "trace2speedscope/readers/chromium_reader.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "own_trace.hpp"
#include "readers/json/json_start.hpp"
#include "readers/v8/call_tree.hpp"
#include "slices.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace_parser.hpp"

namespace t2s {
namespace chromium {
namespace {

template <class Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
  from = std::vector<Item>();
}

void append_chunk(v8::Profile& chunk, v8::Profile& profile) {
  if (!chunk.samples.lines.empty()) profile.samples.lines.resize(profile.samples.nodes.size());
  if (chunk.start) profile.start = chunk.start;
  move_to_end(chunk.nodes, profile.nodes);
  move_to_end(chunk.samples.nodes, profile.samples.nodes);
  move_to_end(chunk.samples.times, profile.samples.times);
  move_to_end(chunk.samples.lines, profile.samples.lines);
}

// Returns the parts that start a profile, each with its chunks added and with times in the place of deltas.
std::vector<ProfilePart> whole_profiles(std::vector<ProfilePart> parts, v8::Faults& faults) {
  std::stable_sort(parts.begin(), parts.end(), [](const ProfilePart& a, const ProfilePart& b) {
    return std::pair(a.time, a.is_chunk) < std::pair(b.time, b.is_chunk);
  });
  std::vector<ProfilePart> whole;
  std::map<std::pair<ProcessId, std::string>, std::size_t> latest;
  for (ProfilePart& part : parts) {
    v8::pair_samples(part.profile.samples, faults);
    const auto [entry, is_new] = latest.try_emplace({part.process, part.id});
    if (part.is_chunk && !is_new) {
      append_chunk(part.profile, whole[entry->second].profile);
      continue;
    }
    if (!part.profile.start) part.profile.start = part.time;
    entry->second = whole.size();
    whole.push_back(std::move(part));
  }
  std::erase_if(whole, [](const ProfilePart& part) { return part.profile.samples.nodes.empty(); });
  for (ProfilePart& part : whole) v8::sum_deltas(part.profile);
  return whole;
}

class TraceImporter {
 public:
  TraceImporter(Trace& trace, ReadContext& context) : trace_(trace), context_(context), source_(context.source) {}

  void import() {
    std::vector<ProfilePart> profiles = whole_profiles(std::move(trace_.parts), profile_faults_);
    find_origin(profiles);
    for (ProfilePart& part : profiles) {
      v8::CallTree(std::move(part.profile.nodes), context_, profile_faults_)
          .add_samples(std::exchange(part.profile.samples, {}), part.thread, origin_);
    }
    add_listed_samples();
    profile_faults_.report(context_.diagnostics);

    const bool has_samples = !source_.tracks.empty();
    if (!has_samples) source_.sample_counts = SampleCounts::none;
    // Slices and samples cover the same time, so they must not be added together.
    Metric metric =
        has_samples ? Metric{.name = "slices", .unit = Unit::nanoseconds, .only_on_request = true} : wall_time();
    if (trace_.own.is_ours() && !has_samples) {
      metric = own_metric(trace_.own);
      // Between counts the writer pauses all slices, and takes nothing from any.
      if (metric.unit != Unit::count) close_own_gaps(trace_);
      forget_made_up_names(source_);
    }
    add_slices(metric);
    // Chromium cuts off slices at both ends of every recording, which matters little beside its samples.
    if (!has_samples) report_slice_faults();
  }

 private:
  void find_origin(const std::vector<ProfilePart>& profiles) {
    for (const ProfilePart& part : profiles) origin_ = std::min(origin_, part.profile.samples.times.front());
    for (const ThreadEvents& thread : trace_.threads) {
      for (const Nanos time : thread.samples.times) origin_ = std::min(origin_, time);
      for (const Edge& edge : thread.edges) origin_ = std::min(origin_, edge.time);
      for (const Slice& slice : thread.slices) origin_ = std::min(origin_, slice.start);
    }
  }

  void add_listed_samples() {
    v8::CallTree tree(std::move(trace_.stack_frames), context_, profile_faults_);
    for (std::size_t id = 0; id < trace_.threads.size(); ++id)
      tree.add_samples(trace_.threads[id].samples, id_at<ThreadId>(id), origin_);
  }

  FrameId frame_of(const Label& label) {
    const std::string_view name = label.name == 0 ? "(unnamed)" : trace_.texts[label.name];
    if (trace_.own.is_ours()) {
      const std::string_view category = trace_.texts[label.category];
      return source_.frames.intern(imported_frame(name, category == "sample" ? "" : category));
    }
    if (label.is_script)
      return v8::hermes_frame({std::string(name), std::string(trace_.texts[label.url]), label.line, label.column},
                              source_.frames);
    const std::string signature = label.detail == 0 ? "" : formatted("({})", trace_.texts[label.detail]);
    return source_.frames.intern({.name = name, .signature = signature});
  }

  void add_slices(const Metric& metric) {
    const MetricId id = source_.metric_id(metric);
    std::vector<FrameId> frames;
    frames.reserve(trace_.labels.size());
    for (std::size_t label = 0; label < trace_.labels.size(); ++label) frames.push_back(frame_of(trace_.labels[label]));
    for (std::size_t thread = 0; thread < trace_.threads.size(); ++thread) {
      const std::vector<Slice> slices = ordered_slices(trace_.threads[thread], trace_.labels, slice_faults_);
      nest_slices(slices, frames, source_.stacks, slice_faults_, [&](Nanos start, Nanos end, StackId stack) {
        if (end - origin_ >= limits::magnitude) throw Error("the slices span more than the limit of 2^61 ns");
        const auto time = metric.unit == Unit::nanoseconds ? std::optional(start - origin_) : std::nullopt;
        context_.tracks.add({id_at<ThreadId>(thread), id, time, end - start, stack});
      });
    }
  }

  void report_slice_faults() {
    const auto say = [&](std::uint64_t count, std::string_view before, std::string_view noun, std::string_view after) {
      if (count > 0) context_.diagnostics.warn(formatted("{} {} {}", before, format_count(count, noun), after));
    };
    say(slice_faults_.never_ended, "let", "slice", "without an end last until the thread's last event");
    say(slice_faults_.never_begun, "skipped the end of", "slice", "that began before the recording");
    say(trace_.slices_without_length, "skipped", "slice", "without a length");
    say(slice_faults_.overlapping, "found", "slice",
        "that outlasted an enclosing one; shared time counts for the later");
    if (!trace_.own.is_ours() && !source_.tracks.empty())
      say(trace_.async_events, "left out", "async slice", "since such time belongs to no one thread");
  }

  Trace& trace_;
  ReadContext& context_;
  StackSource& source_;
  Nanos origin_ = limits::magnitude;
  v8::Faults profile_faults_;
  SliceFaults slice_faults_;
};

}  // namespace
}  // namespace chromium

bool looks_like_chromium(std::string_view head) {
  const auto has_key = [head](std::string_view key) { return has_json_key(head, key); };
  const std::optional<JsonShape> shape = outermost_json_shape(head);
  if (!shape) return false;
  if (shape == JsonShape::array) return has_key("ph") && (has_key("ts") || has_key("pid"));
  // DevTools writes its metadata first, and source maps can make that longer than the head.
  return has_key("traceEvents") || (has_key("metadata") && has_key("source") && contains(head, "\"DevTools\""));
}

void read_chromium(Bundle& bundle, ReadContext& context) {
  skip_lines_above_json(bundle.content, context.diagnostics);
  chromium::Trace trace = chromium::parse_trace(bundle.content.input(), context);
  if (trace.fault && trace.labels.size() == 0 && trace.parts.empty() && trace.stack_frames.empty())
    throw Error(*trace.fault);
  if (trace.fault) context.diagnostics.damage(formatted("{}; everything before that was read", *trace.fault));
  if (trace.bad_events.count > 0) {
    context.diagnostics.damage(formatted("skipped {}; the first {}",
                                         format_count(trace.bad_events.count, "faulty event"), trace.bad_events.first));
  }
  context.source.about.recorder = trace.recorder;
  context.source.about.date = trace.date;
  context.advice_if_empty =
      R"(Only CPU profiles and slices ("ph": "B", "E" or "X") have stacks; async slices, instants and counters have none)";
  chromium::TraceImporter(trace, context).import();
}

}  // namespace t2s
