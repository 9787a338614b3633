#include "html_data.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "about_text.hpp"
#include "palette.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/model/stored_names.hpp"
#include "trace2speedscope/views/time_slices.hpp"

namespace t2s {
namespace {

std::string_view role_name(const Frame& frame) {
  switch (frame.marker) {
    case Marker::process: return "process";
    case Marker::thread: return "thread";
    case Marker::request: return "request";
    case Marker::type: return "type";
    default: return frame.has_name ? "" : "unnamed";
  }
}

// In columns, since like numbers side by side compress best.
void write_cells(const std::vector<Run>& runs, const std::vector<std::uint32_t>& stack_numbers, Nanos slice_length,
                 ByteWriter& block) {
  block.varint(runs.size());
  Nanos slice = 0;
  for (const Run& run : runs) {
    const Nanos before = std::exchange(slice, slice_length == 0 ? 0 : run.start / slice_length);
    block.varint(static_cast<std::uint64_t>(slice - before));
  }
  const Run* previous = nullptr;
  for (const Run& run : runs) {
    const bool shares_slice = previous != nullptr && previous->start == run.start;
    block.varint(stack_numbers[index_of(run.stack)] - (shares_slice ? stack_numbers[index_of(previous->stack)] : 0));
    previous = &run;
  }
  for (const Run& run : runs) block.varint(static_cast<std::uint64_t>(run.weight));
}

}  // namespace

std::size_t PageData::number_of(const Frame& frame) {
  const Origin origin = origin_of(frame);
  const auto [function, is_new] = function_numbers_.try_emplace(
      FunctionKey(frame.name, frame.module, frame.file, frame.first_line, frame.column, origin), functions_.size());
  if (is_new) {
    functions_.push_back(Json::array({frame.name, frame.module, static_cast<int>(origin), colour_of(frame),
                                      role_name(frame), frame.file, frame.first_line}));
  }
  const std::string_view file = frame.line == 0 ? std::string_view() : frame.file_of_line();
  const auto [location, is_new_location] =
      location_numbers_.try_emplace({function->second, std::string(file), frame.line}, locations_.size());
  if (is_new_location) locations_.push_back(Json::array({function->second, file, frame.line}));
  return location->second;
}

std::size_t PageData::number_of(const Process& process, const Thread& thread) {
  // The raw view calls a process after its host, and the readable one after its application.
  const std::string& name = process.application.empty() ? process.name : process.application;
  const auto [owner, is_new_process] =
      process_numbers_.try_emplace({process.repetition, process.pid, name}, processes_.size());
  if (is_new_process) processes_.push_back(process.label());
  const auto [entry, is_new] = thread_numbers_.try_emplace({owner->second, thread.tid, thread.name}, threads_.size());
  if (is_new) threads_.push_back({{"process", owner->second}, {"name", thread.label()}});
  return entry->second;
}

std::string PageData::add_block(const StackSource& source, Tracks& tracks, Nanos slice_length) {
  std::vector<bool> is_sampled(source.stacks.size());
  std::size_t cell_count = 0;
  for (auto& [key, runs] : tracks) {
    sum_in_slices(runs, slice_length);
    cell_count += runs.size();
    for (const Run& run : runs) is_sampled[index_of(run.stack)] = true;
    if (slice_length == 0) continue;
    first_slice_ = std::min(first_slice_, runs.front().start);
    last_slice_ = std::max(last_slice_, runs.back().start);
  }
  std::vector<std::size_t> locations(source.frames.size());
  for (std::size_t id = 0; id < locations.size(); ++id) locations[id] = number_of(source.frames[id_at<FrameId>(id)]);

  ByteWriter block;
  block.varint(source.stacks.size());
  for (std::size_t id = 1; id < source.stacks.size(); ++id)
    block.varint(locations[index_of(source.stacks[id_at<StackId>(id)].frame)]);
  const std::vector<std::uint32_t> depths = source.stacks.depths();
  std::vector<std::uint32_t> stack_numbers(depths.size());
  std::uint32_t sampled = 0;
  for (std::size_t id = 1; id < depths.size(); ++id) {
    block.varint(2 * std::uint64_t{depths[id - 1] + 1 - depths[id]} + (is_sampled[id] ? 1 : 0));
    if (is_sampled[id]) stack_numbers[id] = sampled++;
  }
  block.varint(tracks.size()).varint(cell_count);
  for (const auto& [key, runs] : tracks) {
    block.varint(2 * key.first + (key.second ? 1 : 0));
    write_cells(runs, stack_numbers, slice_length, block);
  }

  const Metric& metric = source.metrics.front();
  profiles_.push_back({{"view", stored_name(source.view)},
                       {"metric", metric.name},
                       {"unit", metric.unit_name()},
                       {"decimals", metric.decimals},
                       {"meaning", meaning_of(metric)},
                       {"hasThreads", metric.role != MetricRole::latency && !source.threads_summed},
                       {"timed", slice_length > 0}});
  return block.str();
}

std::string PageData::add_profile(const StackSource& source, Nanos slice_length) {
  const bool is_latency = source.metrics.front().role == MetricRole::latency;
  Tracks tracks;
  bool is_timed = true;
  for (const Track& track : source.tracks) {
    // The tracks of latency are only rows in which requests do not overlap.
    const std::size_t thread = number_of(source.process_of(track), is_latency ? Thread() : source.thread_of(track));
    std::vector<Run>& runs = tracks[{thread, holds_waits(source, track)}];
    runs.insert(runs.end(), track.runs.begin(), track.runs.end());
    is_timed = is_timed && track.timed;
  }
  return add_block(source, tracks, is_timed ? slice_length : 0);
}

std::string PageData::add_comparison(const Comparison& comparison) {
  Tracks sides;
  for (const Track& track : comparison.source.tracks) {
    std::vector<Run>& runs = sides[{index_of(track.thread) < comparison.old_thread_count ? 0 : 1, false}];
    runs.insert(runs.end(), track.runs.begin(), track.runs.end());
  }
  return add_block(comparison.source, sides, 0);
}

void PageData::add_events(const Page& page) {
  if (first_slice_ > last_slice_) return;
  const Nanos length = page.slice_length;
  const auto count = static_cast<std::size_t>((last_slice_ - first_slice_) / length) + 1;
  const auto add = [&](const auto& event, std::vector<Nanos>& slices) {
    const Nanos start = std::max(event.start, first_slice_);
    const Nanos end = std::min(event.start + event.duration, last_slice_ + length);
    slices.resize(count);
    if (start >= end) return;
    for_each_slice(start, end - start, length, [&](Nanos slice, Nanos part) {
      slices[static_cast<std::size_t>((slice - first_slice_) / length)] += part;
    });
  };
  std::vector<Nanos> paused;
  for (const Pause& pause : page.pauses) add(pause, paused);

  // A server whose routes are not known has a name for each address.
  constexpr std::size_t most_names = 100;
  std::vector<std::pair<double, std::size_t>> order(page.request_names.size());
  for (std::size_t name = 0; name < order.size(); ++name) order[name].second = name;
  for (const Request& request : page.requests) order[request.name].first += static_cast<double>(request.duration);
  std::sort(order.begin(), order.end(), std::greater());
  std::map<std::size_t, std::vector<Nanos>> in_progress;
  for (const auto& [time, name] : order) {
    if (time > 0 && in_progress.size() < most_names) in_progress.try_emplace(name);
  }
  for (const Request& request : page.requests) {
    if (const auto found = in_progress.find(request.name); found != in_progress.end()) add(request, found->second);
  }
  Json requests = Json::array();
  for (const auto& [name, slices] : in_progress)
    requests.push_back({{"name", page.request_names[name]}, {"slices", slices}});
  time_ = {{"length", length},
           {"first", first_slice_ / length},
           {"count", count},
           {"paused", paused},
           {"requests", requests}};
}

Json PageData::index() const {
  Json origins = Json::array();
  for (const LegendEntry& entry : legend_of_all_origins()) origins.push_back(Json::array({entry.label, entry.colour}));
  return {{"functions", functions_}, {"locations", locations_}, {"origins", origins}, {"processes", processes_},
          {"threads", threads_},     {"profiles", profiles_},   {"time", time_}};
}

}  // namespace t2s
