#include "speedscope_key.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "about_json.hpp"
#include "speedscope_lines.hpp"
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s {
namespace {

Json stored_metric(const Metric& metric) {
  Json json{{"name", metric.name}, {"role", stored_name(metric.role)}};
  if (!metric.event.empty()) json["event"] = metric.event;
  return json;
}

// What many frames have in common. A profile has few distinct ones.
struct SharedFacts {
  FrameKind kind;
  Marker marker;
  Origin origin;
  bool has_name;
  bool name_has_module;
  bool file_is_module;
  std::string_view other_file;
  std::optional<std::string_view> hidden_module;

  [[nodiscard]] auto tied() const {
    return std::tie(kind, marker, origin, has_name, name_has_module, file_is_module, other_file, hidden_module);
  }
  bool operator<(const SharedFacts& other) const { return tied() < other.tied(); }
};

SharedFacts shared_facts_of(const Frame& frame, View view) {
  const bool file_is_module = !frame.file.empty() && frame.file == frame.module;
  return {frame.kind,
          frame.marker,
          origin_of(frame),
          frame.has_name,
          frame.name_has_module,
          file_is_module,
          file_is_module ? std::string_view() : frame.file,
          shows_source_file(frame, view) ? std::optional(frame.module) : std::nullopt};
}

Json stored_facts(const SharedFacts& facts) {
  Json json{{"kind", stored_name(facts.kind)}, {"origin", stored_name(facts.origin)}};
  if (facts.marker != Marker::none) json["marker"] = stored_name(facts.marker);
  if (!facts.has_name) json["unnamed"] = true;
  if (facts.name_has_module) json["name_has_module"] = true;
  if (facts.file_is_module) json["file_is_module"] = true;
  if (!facts.other_file.empty()) json["file"] = facts.other_file;
  if (facts.hidden_module) json["module"] = *facts.hidden_module;
  return json;
}

void add_frame_facts(const FrameTable& frames, View view, Json& key) {
  std::map<SharedFacts, std::size_t> indexes;
  Json facts = Json::array();
  Json frame_facts = Json::array();
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const auto [entry, is_new] = indexes.try_emplace(shared_facts_of(frames[id_at<FrameId>(id)], view), indexes.size());
    if (is_new) facts.push_back(stored_facts(entry->first));
    frame_facts.push_back(entry->second);
  }
  key["facts"] = std::move(facts);
  key["frame_facts"] = std::move(frame_facts);
}

Json stored_process(const Process& process) {
  Json json = Json::object();
  if (process.pid) json["pid"] = *process.pid;
  if (!process.name.empty()) json["name"] = process.name;
  if (!process.command_line.empty()) json["command_line"] = process.command_line;
  return json;
}

Json stored_thread(const MetricView& profile, std::size_t process, const Thread& thread, std::uint64_t samples) {
  return Json::array({process, thread.tid ? Json(*thread.tid) : Json(), thread.name,
                      profile.source.sample_counts == SampleCounts::none ? Json() : Json(samples)});
}

void add_threads(const MetricView& profile, Json& key) {
  std::map<ProcessId, std::size_t> indexes;
  Json processes = Json::array();
  Json threads = Json::array();
  for (const Track& track : profile.tracks) {
    if (track.weight() == 0) continue;
    const Thread& thread = profile.source.thread_of(track);
    const auto [entry, is_new] = indexes.try_emplace(thread.process, indexes.size());
    if (is_new) processes.push_back(stored_process(profile.source.process_of(track)));
    threads.push_back(stored_thread(profile, entry->second, thread, track.samples()));
  }
  key["processes"] = std::move(processes);
  key["threads"] = std::move(threads);
}

// By track: the root frame that stands for its process. They are all FrameId::invalid unless the processes have several
// names and each track lies wholly under such a frame, since an imported stack may start with "Process x" by itself.
std::vector<FrameId> process_frames(const MetricView& profile) {
  std::vector<FrameId> none(profile.tracks.size(), FrameId::invalid);
  std::set<std::string_view> names;
  for (const Track& track : profile.tracks) names.insert(profile.source.process_of(track).name);
  names.erase("");
  if (names.size() < 2) return none;

  std::vector<FrameId> roots(profile.stacks.size(), FrameId::invalid);
  for (std::size_t id = 1; id < roots.size(); ++id) {
    const StackNode& node = profile.stacks[id_at<StackId>(id)];
    roots[id] = node.parent == StackId::root ? node.frame : roots[index_of(node.parent)];
  }
  std::vector<FrameId> frames;
  frames.reserve(profile.tracks.size());
  for (const Track& track : profile.tracks) {
    const FrameId root = roots[index_of(track.runs.front().stack)];
    const auto is_under_it = [&](const Run& run) { return roots[index_of(run.stack)] == root; };
    if (profile.frames.marker_of(root) != Marker::process ||
        !std::all_of(track.runs.begin(), track.runs.end(), is_under_it))
      return none;
    frames.push_back(root);
  }
  return frames;
}

// Processes that share a root frame, or have none, cannot be told apart again. They keep what they have in common.
void add_summed_threads(const MetricView& profile, Json& key) {
  struct Summed {
    Process process;
    std::uint64_t samples = 0;
  };
  const std::vector<FrameId> frames = process_frames(profile);
  std::map<FrameId, Summed> by_frame;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Track& track = profile.tracks[index];
    const Process& process = profile.source.process_of(track);
    Summed& summed = by_frame.try_emplace(frames[index], Summed{process}).first->second;
    if (summed.process.pid != process.pid) summed.process.pid.reset();
    if (summed.process.name != process.name) summed.process.name.clear();
    if (summed.process.command_line != process.command_line) summed.process.command_line.clear();
    summed.samples += track.samples();
  }
  Json processes = Json::array();
  Json threads = Json::array();
  for (const auto& [frame, summed] : by_frame) {
    threads.push_back(stored_thread(profile, processes.size(), {}, summed.samples));
    processes.push_back(stored_process(summed.process));
    if (frame != FrameId::invalid) processes.back()["frame"] = index_of(frame);
  }
  key["processes"] = std::move(processes);
  key["threads"] = std::move(threads);
  key["summed"] = true;
}

// `tracks` are those of the profile, with or without lines.
void add_repeated_threads(const MetricView& profile, const MetricView& tracks, Json& key) {
  add_threads(tracks, key);
  std::size_t index = 0;
  for (const Track& track : tracks.tracks) {
    if (track.weight() == 0) continue;
    Json& thread = key["threads"][index++];
    key["processes"][thread.front().get<std::size_t>()]["run"] = tracks.source.process_of(track).repetition;
    if (const std::optional<double> share = tracks.source.thread_of(track).cpu_share)
      thread.push_back(std::llround(*share * cpu_share_steps));
  }
  const std::vector<FrameId> frames = process_frames(profile);
  for (const FrameId frame : std::set(frames.begin(), frames.end())) {
    if (frame != FrameId::invalid) key["process_frames"].push_back(index_of(frame));
  }
}

}  // namespace

void write_speedscope_key(const MetricView& profile, const WriteOptions& options, Output& out) {
  Json key{{"version", own_key_version}, {"metric", stored_metric(profile.metric)}};
  if (profile.source.view != View::raw) key["view"] = stored_name(profile.source.view);
  key["about"] = about_json(profile.source.about);
  add_frame_facts(profile.frames, profile.source.view, key);
  // The frames that had lines may all have been unused.
  const bool has_lines = options.lines != nullptr && options.lines->frames.has_lines();
  const MetricView& detailed = has_lines ? *options.lines : profile;
  const bool is_repeated = profile.source.about.repetitions > 0;
  if (is_repeated) {
    add_repeated_threads(profile, detailed, key);
  } else if (options.all_threads) {
    add_summed_threads(profile, key);
  } else {
    add_threads(profile, key);
  }
  std::string members = compact_json(key);
  // The lines can be as long as the profile, so they are written as a stream, inside the closing brace.
  members.pop_back();
  out << members;
  if (has_lines || is_repeated) {
    out << ",\n\"lines\":";
    write_speedscope_lines(detailed, profile.frames, options.all_threads && !is_repeated, out);
  }
  out << '}';
}

}  // namespace t2s
