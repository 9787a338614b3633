#include "trace2speedscope/writers/chromium.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "about_json.hpp"
#include "chromium_events.hpp"
#include "escape.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/views/timeline.hpp"

namespace t2s {
namespace {

// Viewers know a process or thread only by its number, so one that is missing or taken gets a spare one.
class Numbers {
 public:
  std::int64_t assign(std::optional<std::int64_t> wanted) {
    if (wanted && taken_.insert(*wanted).second) return *wanted;
    while (!taken_.insert(next_spare_).second) ++next_spare_;
    return next_spare_;
  }

 private:
  std::set<std::int64_t> taken_;
  std::int64_t next_spare_ = 1'000'000'000;
};

// For weights that have no time.
std::vector<Run> end_to_end(std::vector<Run> runs) {
  Nanos now = 0;
  for (Run& run : runs) {
    run.start = now;
    run.duration = run.weight;
    now = run.end();
  }
  return runs;
}

class ChromiumWriter {
 public:
  ChromiumWriter(const MetricView& profile, const WriteOptions& options, Output& out)
      : profile_(profile), options_(options), out_(out), last_closed_(profile.frames.size()) {
    TextTable names;
    heads_ = label_frames(profile.frames.size(), [&](FrameId id) {
      const Frame frame = profile.frames[id];
      name_ids_.push_back(names.intern(frame.name));
      return formatted(",\n{{\"name\":{},\"cat\":{},\"ph\":", json_string(frame.name),
                       json_string(frame.module.empty() ? "sample" : frame.module));
    });
  }

  void write() {
    out_ << R"({"displayTimeUnit":"ms","otherData":{"name":)" << json_string(options_.title) << R"(,"exporter":)"
         << json_string(options_.exporter) << R"(,"metric":)" << json_string(profile_.metric.name);
    write_unit();
    out_ << R"(,"about":)" << compact_json(about_json(profile_.source.about)) << R"(},"traceEvents":[)";
    if (options_.all_threads) {
      write_name("process_name", 1, 0, options_.title);
      write_thread(1, 1, "all threads", end_to_end(profile_.stack_totals()), false);
    } else {
      write_tracks();
    }
    out_ << "\n]}\n";
  }

 private:
  // Viewers take every weight for a time. This lets us read the others back.
  void write_unit() {
    const Metric& metric = profile_.metric;
    if (metric.role == MetricRole::cpu || metric.role == MetricRole::wall) return;
    out_ << R"(,"unit":")" << metric.unit_name() << '"';
    if (metric.decimals > 0) out_ << R"(,"decimals":)" << std::int64_t{metric.decimals};
  }

  void write_tracks() {
    for (const Track& track : profile_.tracks) {
      const Thread& thread = profile_.source.thread_of(track);
      const Process& process = profile_.source.process_of(track);
      const bool is_new_process = !process_numbers_.contains(thread.process);
      const std::int64_t pid = number_of(thread.process);
      if (is_new_process && !process.name.empty()) write_name("process_name", pid, 0, process.name);
      const std::int64_t tid = tids_.assign(thread.tid);
      owners_.try_emplace(track.thread, owner_keys(pid, tid));
      const std::string name = thread.name.empty() ? thread.label() : thread.name;
      const bool has_clock = profile_.source.is_timeline(track);
      write_thread(pid, tid, name.empty() ? "Thread" : name, has_clock ? track.runs : end_to_end(track.runs),
                   has_clock);
    }
    // Weights that are laid end to end have no clock to put events on.
    const auto has_clock = [this](const Track& track) { return profile_.source.is_timeline(track); };
    if (profile_.tracks.empty() || !std::all_of(profile_.tracks.begin(), profile_.tracks.end(), has_clock)) return;
    write_chromium_events(
        profile_.source.events, [this](ThreadId thread) -> const std::string& { return owner_of(thread); }, out_);
  }

  std::int64_t number_of(ProcessId process) {
    const auto [entry, is_new] = process_numbers_.try_emplace(process);
    if (is_new) entry->second = pids_.assign(profile_.source.processes[index_of(process)].pid);
    return entry->second;
  }

  static std::string owner_keys(std::int64_t pid, std::int64_t tid) {
    return formatted(R"(,"pid":{},"tid":{})", pid, tid);
  }

  // A thread may have events and no samples.
  const std::string& owner_of(ThreadId id) {
    const Thread& thread = profile_.source.threads[index_of(id)];
    const auto [entry, is_new] = owners_.try_emplace(id);
    if (is_new) entry->second = owner_keys(number_of(thread.process), tids_.assign(thread.tid));
    return entry->second;
  }

  void write_name(std::string_view kind, std::int64_t pid, std::int64_t tid, std::string_view name) {
    out_ << (std::exchange(first_event_, false) ? "\n" : ",\n") << R"({"name":")" << kind << R"(","ph":"M","pid":)"
         << pid << R"(,"tid":)" << tid << R"(,"args":{"name":)" << json_string(name) << "}}";
  }

  void write_thread(std::int64_t pid, std::int64_t tid, const std::string& name, const std::vector<Run>& runs,
                    bool has_clock) {
    write_name("thread_name", pid, tid, options_.remark.empty() ? name : name + " · " + options_.remark);
    const std::string owner = owner_keys(pid, tid) + R"(,"ts":)";
    Timeline timeline(profile_.stacks, runs);
    const auto write_events = [&](const auto& frames, std::string_view phase, Nanos time) {
      const std::string at = format_decimal(time, 3);
      for (const FrameId frame : frames) out_ << heads_[index_of(frame)] << phase << owner << at << '}';
    };
    const bool is_count = !has_clock && profile_.metric.unit == Unit::count;
    std::vector<FrameId> open;
    Nanos delay = 0;
    while (const Transition* transition = timeline.next()) {
      // The gap normally comes out of the sample before it, so that the clock does not drift. A count can be as small
      // as the gap, so there the callers pause too, and all that follows moves on.
      const Nanos gap = reopens_a_name(*transition) ? 1 : 0;
      const bool pauses = is_count && gap != 0;
      if (pauses) ++delay;
      const Nanos begin = transition->time + delay;
      write_events(transition->closed, "\"E\"", begin - gap);
      open.resize(open.size() - transition->closed.size());
      if (pauses) {
        write_events(std::vector<FrameId>(open.rbegin(), open.rend()), "\"E\"", begin - gap);
        write_events(open, "\"B\"", begin);
      }
      write_events(transition->opened, "\"B\"", begin);
      open.insert(open.end(), transition->opened.begin(), transition->opened.end());
    }
  }

  // Where a begin and an end share their time and name, speedscope takes the begin first and its totals go wrong.
  // A gap of a nanosecond avoids that.
  bool reopens_a_name(const Transition& transition) {
    ++transitions_;
    for (const FrameId frame : transition.closed) last_closed_[name_ids_[index_of(frame)]] = transitions_;
    return std::any_of(transition.opened.begin(), transition.opened.end(),
                       [this](FrameId frame) { return last_closed_[name_ids_[index_of(frame)]] == transitions_; });
  }

  const MetricView& profile_;
  const WriteOptions& options_;
  Output& out_;
  Numbers pids_;
  Numbers tids_;
  std::map<ProcessId, std::int64_t> process_numbers_;
  std::map<ThreadId, std::string> owners_;
  std::vector<std::string> heads_;
  std::vector<std::uint32_t> name_ids_;
  std::vector<std::uint64_t> last_closed_;
  std::uint64_t transitions_ = 0;
  bool first_event_ = true;
};

}  // namespace

void write_chromium(const MetricView& profile, const WriteOptions& options, Output& out) {
  ChromiumWriter(profile, options, out).write();
}

}  // namespace t2s
