#include "stored_meaning.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "units.hpp"

namespace t2s::speedscope {
namespace {

Frame stored_frame(const FrameEntry& entry, const StoredFacts& facts, bool needs_lines) {
  const std::string_view module = facts.module ? *facts.module : entry.file;
  // The name may have been edited since.
  std::string_view function = entry.name;
  const bool starts_with_module = remove_prefix(function, module) && function.starts_with('!');
  Frame frame{.name = entry.name,
              .module = module,
              .kind = facts.kind,
              .marker = facts.marker,
              .has_name = facts.has_name,
              .name_has_module = facts.name_has_module && starts_with_module,
              .file = facts.file_is_module ? entry.file : facts.file,
              .first_line = entry.line,
              .column = entry.column,
              .origin = facts.origin};
  // The trace would open no PDB for this answer, and the stored profile has to give the same one.
  if (!needs_lines && facts.kind == FrameKind::managed && facts.module) {
    frame.file = {};
    frame.first_line = 0;
  }
  return frame;
}

std::vector<FrameMeaning> stored_frames(const OwnKey& key, const Document& document,
                                        const std::vector<ProcessId>& processes, bool needs_lines, FrameTable& table) {
  std::vector<std::optional<ProcessId>> process_of_frame(document.frames.size());
  for (std::size_t index = 0; index < processes.size(); ++index) {
    if (const auto frame = key.processes[index].frame) process_of_frame[*frame] = processes[index];
  }
  std::vector<bool> is_left_out(document.frames.size());
  for (const std::size_t frame : key.process_frames) is_left_out[frame] = true;
  const auto meaning_of = [&](std::size_t index, std::string_view line_file, std::uint32_t line) -> FrameMeaning {
    if (process_of_frame[index]) return {FrameId::invalid, process_of_frame[index]};
    if (is_left_out[index]) return {};
    Frame frame = stored_frame(document.frames[index], key.facts[key.frame_facts[index]], needs_lines);
    if (needs_lines) {
      frame.line_file = line_file;
      frame.line = line;
    }
    return {table.intern(frame)};
  };
  std::vector<FrameMeaning> frames;
  frames.reserve(key.lines ? key.lines->locations.size() : document.frames.size());
  if (key.lines) {
    for (const StoredLocation& location : key.lines->locations)
      frames.push_back(meaning_of(location.frame, key.lines->files[location.file], location.line));
  } else {
    for (std::size_t index = 0; index < document.frames.size(); ++index) frames.push_back(meaning_of(index, {}, 0));
  }
  return frames;
}

void use_lines(StoredLines lines, Document& document) {
  document.stacks = std::move(lines.stacks);
  // Repetitions have a profile for each thread, where the viewer has their sum.
  ProfileEntry further;
  further.unit = document.profiles.front().unit;
  document.profiles.resize(lines.profiles.size(), further);
  for (std::size_t index = 0; index < document.profiles.size(); ++index) {
    ProfileEntry& profile = document.profiles[index];
    profile.spans = std::move(lines.profiles[index].spans);
    profile.samples = std::move(lines.profiles[index].samples);
    profile.weights = std::move(lines.profiles[index].weights);
  }
}

}  // namespace

Meaning stored_meaning(OwnKey key, Document& document, bool needs_lines, StackSource& source) {
  std::vector<ProcessId> processes;
  processes.reserve(key.processes.size());
  for (const StoredProcess& stored : key.processes) processes.push_back(source.add_process(stored.process));
  Meaning meaning;
  meaning.frames = stored_frames(key, document, processes, needs_lines, source.frames);
  if (key.lines) use_lines(std::move(*key.lines), document);

  const Metric of_unit = metric_of_unit(document.profiles.front().unit, decimals_of_counts(document));
  key.metric.unit = of_unit.unit;
  key.metric.decimals = of_unit.decimals;
  const MetricId metric = source.metric_id(key.metric);
  for (const StoredThread& thread : key.threads) {
    const ProcessId process = processes[thread.process];
    if (meaning.profiles.empty() || !key.summed)
      meaning.profiles.push_back({{process, thread.tid, thread.name, std::nullopt, thread.cpu_share}, metric});
    if (thread.samples) meaning.profiles.back().samples[process] = *thread.samples;
  }
  const bool has_counts = std::all_of(key.threads.begin(), key.threads.end(),
                                      [](const StoredThread& thread) { return thread.samples.has_value(); });
  source.sample_counts = has_counts ? SampleCounts::per_thread : SampleCounts::none;
  source.threads_summed = key.summed;
  source.view = key.view;
  source.about = std::move(key.about);
  return meaning;
}

}  // namespace t2s::speedscope
