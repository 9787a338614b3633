#include "trace_parser.hpp"

#include <algorithm>
#include <utility>

#include "readers/json/json_reader.hpp"
#include "readers/v8/profile_parser.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"

namespace t2s::chromium {
namespace {

constexpr std::size_t most_trace_threads = 1'000'000;

// The keys of an event or a sample that matter, whatever their order.
struct EventFields {
  char phase = 0;
  ThreadTracker::SystemId pid{};
  ThreadTracker::SystemId tid{};
  std::optional<Nanos> time{};
  std::optional<Nanos> length{};
  std::optional<Nanos> thread_length{};
  v8::NodeId stack_frame = v8::no_node;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool is_script = false;
  bool is_average = false;
  bool has_data = false;
};

// These keep their memory from one event to the next.
struct EventTexts {
  std::string name;
  std::string category;
  std::string id;
  std::string given_name;
  std::string detail;
  std::string url;

  void clear() {
    for (std::string* text : {&name, &category, &id, &given_name, &detail, &url}) text->clear();
  }
};

class TraceParser {
 public:
  TraceParser(Input& input, ReadContext& context, Trace& trace)
      : input_(input),
        json_(input),
        trace_(trace),
        frames_(context.source.frames),
        threads_(context.source),
        profiles_(context.source.frames, context.options.needs.lines) {
    handle_events();
    handle_samples();
    handle_top();
  }

  void parse() {
    while (!input_.peek(1).empty() && is_blank(input_.peek(1).front())) input_.consume(1);
    const bool is_array = input_.peek(1).starts_with('[');
    const std::optional<JsonFault> fault = json_.read(is_array ? events_ : top_);
    trace_.async_events += open_includes_.size();
    if (!fault) return;
    // A program that appends events as it runs may leave out the last bracket, or write a comma before it.
    const bool ends_between_events = !in_event_ && (fault->is_cut || trim(input_.peek(limits::kibibyte)) == "]");
    if (!is_array || !ends_between_events) trace_.fault = fault->message;
  }

 private:
  void handle_top() {
    top_.open = [this](std::string_view key, JsonShape) -> const JsonHandler* {
      if (key == "traceEvents") return &events_;
      if (key == "samples") return &samples_;
      if (key == "stackFrames") return &stack_frames_;
      return key == "otherData" || key == "metadata" ? &metadata_ : nullptr;
    };
    metadata_.value = [this](std::string_view key, const JsonValue& value) {
      if (key == "exporter") trace_.own.exporter = value.string();
      if (key == "metric") trace_.own.metric = valid_utf8(value.string());
      if (key == "unit") trace_.own.unit = value.string();
      if (key == "decimals") trace_.own.decimals = value.scaled().value_or(0);
      if (key == "product-version" || (key == "source" && trace_.recorder.empty()))
        trace_.recorder = valid_utf8(value.string());
      // "2026-03-01T10:00:00.123Z"
      if (key == "startTime" && value.string().size() >= 20 && value.text.ends_with('Z'))
        trace_.date = valid_utf8(value.text.substr(0, 19)).append("Z");
    };
  }

  void handle_events() {
    events_.open = [this](std::string_view, JsonShape) { return start_event(event_); };
    event_.value = [this](std::string_view key, const JsonValue& value) { take_field(key, value); };
    event_.open = [this](std::string_view key, JsonShape) { return key == "args" ? &args_ : nullptr; };
    event_.close = [this] { end_event(); };
    args_.value = [this](std::string_view key, const JsonValue& value) { take_argument(key, value); };
    args_.open = [this](std::string_view key, JsonShape) -> const JsonHandler* {
      // The name may still be to come, and other events may have anything in their data.
      if (key != "data" || !(texts_.name.empty() || is_profile_event())) return nullptr;
      fields_.has_data = true;
      return &data_;
    };
    data_.value = profiles_.handler().value;
    data_.open = [this](std::string_view key, JsonShape shape) {
      return key == "cpuProfile" || key == "timeDeltas" || key == "lines" ? profiles_.handler().open(key, shape)
                                                                          : nullptr;
    };
  }

  // Hermes lists samples beside the events, and a tree of frames for them.
  void handle_samples() {
    samples_.open = [this](std::string_view, JsonShape) { return start_event(sample_); };
    sample_.value = event_.value;
    sample_.close = [this] {
      if (!fields_.time) return complain("a sample has no valid \"ts\"");
      v8::Samples& samples = events_of(thread()).samples;
      samples.nodes.push_back(fields_.stack_frame);
      samples.times.push_back(*fields_.time);
    };
    stack_frames_.open = [this](std::string_view id, JsonShape) {
      check_count(trace_.stack_frames.size(), limits::listed_frames, "stack frames");
      call_ = {};
      node_ = {.id = parse_integer<v8::NodeId>(id).value_or(v8::no_node)};
      return &stack_frame_;
    };
    stack_frame_.value = [this](std::string_view key, const JsonValue& value) {
      if (key == "name") call_.name = value.string();
      if (key == "funcLine") call_.line = v8::position_in(value, 1);
      if (key == "funcColumn") call_.column = v8::position_in(value, 1);
      if (key == "parent") node_.parent = v8::node_id_in(value);
    };
    stack_frame_.close = [this] {
      node_.frame = v8::hermes_frame(call_, frames_);
      trace_.stack_frames.push_back(node_);
    };
  }

  const JsonHandler* start_event(const JsonHandler& handler) {
    fields_ = {};
    texts_.clear();
    in_event_ = true;
    return &handler;
  }

  void take_field(std::string_view key, const JsonValue& value) {
    if (key == "ph") {
      fields_.phase = value.string().size() == 1 ? value.text.front() : '?';
    } else if (key == "ts") {
      fields_.time = v8::microseconds_in(value);
    } else if (key == "pid") {
      fields_.pid = system_id(value);
    } else if (key == "tid") {
      fields_.tid = system_id(value);
    } else if (key == "name") {
      texts_.name = value.text;
    } else if (key == "cat") {
      texts_.category = value.text;
    } else if (key == "dur") {
      fields_.length = v8::microseconds_in(value);
    } else if (key == "tdur") {
      fields_.thread_length = v8::microseconds_in(value);
    } else if (key == "id") {
      texts_.id = value.text;
    } else if (key == "sf") {
      fields_.stack_frame = v8::node_id_in(value);
    }
  }

  void take_argument(std::string_view key, const JsonValue& value) {
    if (key == "name") texts_.given_name = value.text;
    if (key == "detail") texts_.detail = value.string();
    if (key == "avg ms") fields_.is_average = true;
    if (key == "allocatedName") fields_.is_script = true;
    if (key == "url") texts_.url = value.string();
    if (key == "funcLine") fields_.line = v8::position_in(value, 1);
    if (key == "funcColumn") fields_.column = v8::position_in(value, 1);
  }

  // PyTorch and others put a name in the place of an id. It gets a number that no system gives out.
  ThreadTracker::SystemId system_id(const JsonValue& value) {
    if (value.kind == JsonValue::Kind::integer && !is_name(value.integer)) return value.integer;
    if (value.text.empty()) return std::nullopt;
    if (const auto id = value.scaled()) return id;
    return INT64_MIN + trace_.texts.intern(value.text);
  }
  static bool is_name(ThreadTracker::SystemId id) { return id && *id <= INT64_MIN + UINT32_MAX; }
  void turn_into_name(ThreadTracker::SystemId& id, std::string& name) const {
    if (!id || !is_name(id)) return;
    name = valid_utf8(trace_.texts[static_cast<std::size_t>(*id - INT64_MIN)]);
    id.reset();
  }

  Process& process() {
    Process& found = threads_[threads_.process(fields_.pid)];
    turn_into_name(found.pid, found.name);
    return found;
  }

  ThreadId thread() {
    const ThreadId id = threads_.thread(fields_.pid, fields_.tid);
    if (index_of(id) == trace_.threads.size()) {
      check_count(trace_.threads.size(), most_trace_threads, "threads");
      trace_.threads.emplace_back();
      process();
      turn_into_name(threads_[id].tid, threads_[id].name);
    }
    return id;
  }

  ThreadEvents& events_of(ThreadId id) { return trace_.threads[index_of(id)]; }

  void check_count(std::size_t count, std::size_t limit, std::string_view what) const {
    if (count >= limit)
      throw Error::at_offset(json_.offset(), formatted("there are more {} than the limit of {}", what, limit));
  }

  void complain(std::string_view fault) {
    trace_.bad_events.add(trace_.bad_events.count == 0 ? formatted("at byte {}: {}", json_.offset(), fault) : "");
  }

  [[nodiscard]] bool is_profile_event() const {
    return texts_.name == "ProfileChunk" || texts_.name == "Profile" || texts_.name == "CpuProfile";
  }

  void end_event() {
    in_event_ = false;
    v8::Profile profile = fields_.has_data ? profiles_.take() : v8::Profile();
    if ((fields_.phase == 'b' || fields_.phase == 'e') && texts_.category == "Source") return add_include();
    switch (fields_.phase) {
      case 'B':
      case 'E':
      case 'X': return add_slice();
      case 'M': return add_name();
      case 'b':
      case 'S': ++trace_.async_events; return;
      case 0:
      case '?':
        if (fields_.time || !texts_.name.empty()) complain("an event has no valid \"ph\"");
        return;
      default: break;
    }
    if (!fields_.has_data || !is_profile_event()) return;
    trace_.parts.push_back({threads_.process(fields_.pid), texts_.id, thread(), fields_.time.value_or(0),
                            texts_.name == "ProfileChunk", std::move(profile)});
  }

  void add_name() {
    if (texts_.name == "process_name") process().name = valid_utf8(texts_.given_name);
    if (texts_.name == "thread_name") threads_[thread()].name = valid_utf8(texts_.given_name);
  }

  void add_slice() {
    if (!fields_.time) return complain("a slice has no valid \"ts\"");
    // clang ends its trace with a sum for each kind of slice, each on a thread of its own.
    if (fields_.is_average && texts_.name.starts_with("Total ")) return;
    ThreadEvents& events = events_of(thread());
    if (fields_.phase != 'X') return events.edges.push_back({*fields_.time, label(), fields_.phase == 'B'});
    const Nanos length = fields_.length.value_or(fields_.thread_length.value_or(-1));
    if (length < 0) {
      ++trace_.slices_without_length;
    } else if (*fields_.time + length >= limits::magnitude) {
      complain("a slice ends after the limit of 2^61 ns");
    } else {
      events.slices.push_back({*fields_.time, *fields_.time + length, label()});
    }
  }

  // From version 19, clang writes the time in a header as a pair of async events, though it is all on one thread.
  void add_include() {
    if (!fields_.time) return complain("a slice has no valid \"ts\"");
    if (fields_.phase == 'b') {
      open_includes_.emplace_back(*fields_.time, label());
      return;
    }
    if (open_includes_.empty() || open_includes_.back().first > *fields_.time)
      return complain("a slice ends that has not begun");
    events_of(thread()).slices.push_back({open_includes_.back().first, *fields_.time, open_includes_.back().second});
    open_includes_.pop_back();
  }

  std::uint32_t label() {
    const auto text = [this](const std::string& value) { return value.empty() ? 0 : trace_.texts.intern(value); };
    Label label{.name = text(texts_.name), .category = text(texts_.category), .detail = text(texts_.detail)};
    if (fields_.is_script)
      label = {.name = label.name,
               .is_script = true,
               .url = text(texts_.url),
               .line = fields_.line,
               .column = fields_.column};
    check_count(trace_.labels.size(), limits::listed_frames, "distinct slices");
    return trace_.labels.intern(label);
  }

  Input& input_;
  JsonReader json_;
  Trace& trace_;
  FrameTable& frames_;
  ThreadTracker threads_;
  v8::ProfileParser profiles_;
  bool in_event_ = false;
  std::vector<std::pair<Nanos, std::uint32_t>> open_includes_;  // their starts and labels
  EventFields fields_;
  EventTexts texts_;
  v8::CallFrame call_;
  v8::Node node_;
  JsonHandler top_, metadata_, events_, event_, args_, data_, samples_, sample_, stack_frames_, stack_frame_;
};

}  // namespace

Trace parse_trace(Input& input, ReadContext& context) {
  Trace trace;
  TraceParser(input, context, trace).parse();
  return trace;
}

}  // namespace t2s::chromium
