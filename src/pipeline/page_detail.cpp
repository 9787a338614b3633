#include "page_detail.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/model/stored_names.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/owner_frames.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/reduce.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"
#include "trace2speedscope/views/time_slices.hpp"
#include "trace2speedscope/writers/html.hpp"

namespace t2s {
namespace {

// By thread: whether it is among the heaviest.
std::vector<bool> heaviest_threads(const StackSource& source, std::size_t most) {
  // Each thread has a twin for its waits, in the second half of the table. Work counts first, as in the page's list.
  std::vector<std::tuple<Weight, Weight, std::size_t>> order(source.threads.size() / 2);
  for (std::size_t thread = 0; thread < order.size(); ++thread) std::get<2>(order[thread]) = thread;
  for (const Track& track : source.tracks) {
    auto& [running, waiting, thread] = order[thread_behind(source, track)];
    (holds_waits(source, track) ? waiting : running) -= track.weight();
  }
  std::sort(order.begin(), order.end());
  std::vector<bool> kept(order.size());
  for (std::size_t rank = 0; rank < std::min(most, order.size()); ++rank) kept[std::get<2>(order[rank])] = true;
  return kept;
}

}  // namespace

std::string name_in_page(const StackSource& source) {
  return formatted("the {} view of {}", stored_name(source.view), source.metrics.front().name);
}

void sum_for_page(StackSource& source, Nanos slice_length) {
  canonicalize(source);
  for (Track& track : source.tracks) sum_in_slices(track.runs, track.timed ? slice_length : 0);
}

void drop_page_lines(StackSource& source, std::size_t kept_functions, Nanos slice_length) {
  if (!source.frames.has_lines()) return;
  keep_lines_of_heaviest(source, kept_functions);
  sum_for_page(source, slice_length);
}

void drop_page_time(StackSource& source) {
  for (Track& track : source.tracks) track.timed = false;
  sum_for_page(source, 0);
}

// A page takes threads of one name and id for one, so the light ones need only lose theirs. So do the processes that
// keep no thread, and the frames that stand for those.
void rename_light_threads(StackSource& source, std::size_t most) {
  const std::vector<bool> kept = heaviest_threads(source, most);
  const std::string name(marker_name(Marker::small));
  std::vector<bool> keeps_process(source.processes.size(), source.processes.size() == 1);
  for (std::size_t id = 0; id < source.threads.size(); ++id) {
    Thread& thread = source.threads[id];
    if (kept[id % kept.size()]) {
      keeps_process[index_of(thread.process)] = true;
    } else {
      thread = {thread.process, std::nullopt, name};
    }
  }
  std::set<std::string, std::less<>> kept_roots;
  for (std::size_t id = 0; id < keeps_process.size(); ++id) {
    if (!keeps_process[id]) source.processes[id] = {.pid = {}, .name = name, .command_line = {}};
    kept_roots.insert(process_frame_name(source.processes[id].name));
  }
  map_frames(source, [&](FrameId /*id*/, Frame frame, std::string& buffer) {
    if (frame.marker == Marker::process && !kept_roots.contains(frame.name))
      frame.name = buffer = process_frame_name(name);
    return frame;
  });
  sum_for_page(source, 0);
}

}  // namespace t2s
