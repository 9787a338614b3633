#include "page_budget.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "size_budget.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/owner_frames.hpp"
#include "trace2speedscope/transforms/projection.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"
#include "trace2speedscope/views/time_slices.hpp"

namespace t2s {
namespace {

// After a transform has made some stacks equal.
void sum_again(StackSource& source, Nanos slice_length) {
  canonicalize(source);
  for (Track& track : source.tracks) sum_in_slices(track.runs, track.timed ? slice_length : 0);
}

bool drop_page_lines(StackSource& source, Nanos slice_length) {
  if (!source.frames.has_lines()) return false;
  aggregate(source, Granularity::function);
  sum_again(source, slice_length);
  return true;
}

std::size_t run_count(const StackSource& source) {
  std::size_t count = 0;
  for (const Track& track : source.tracks) count += track.runs.size();
  return count;
}

// Longer slices are of no help where nearly every sample has a stack of its own.
bool gains_from_longer_slices(const StackSource& source, Nanos length, std::size_t most_runs) {
  if (run_count(source) <= most_runs) return false;
  std::size_t count = 0;
  for (Track track : source.tracks) {
    sum_in_slices(track.runs, length);
    count += track.runs.size();
  }
  return count < run_count(source) * 3 / 4;
}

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
  sum_again(source, 0);
}

class PageFitter {
 public:
  PageFitter(Page& page, std::uint64_t limit, const std::function<std::uint64_t(const Page&)>& measure)
      : page_(page), limit_(limit), measure_(measure), earlier_remarks_(page.remarks) {}

  // The least valuable goes first. The samples of the view and metric that were asked for go last.
  bool fit() {
    if (fits()) return true;
    page_.packs_script = true;
    return fits() || without_other_view() || with_longer_slices() || without_lines() || without_time() ||
           without_other_metrics() || with_fewer_threads() || with_shorter_stacks() || without_script();
  }

  [[nodiscard]] std::string remark() const {
    std::vector<std::string> losses = losses_;
    std::erase(losses, "");
    return losses.empty() ? "" : formatted("To fit {}: {}.", format_size(limit_), join(losses, ", "));
  }

 private:
  std::uint64_t size() {
    page_.remarks = earlier_remarks_;
    if (!remark().empty()) page_.remarks.push_back(remark());
    return measure_(page_);
  }
  bool fits() { return size() <= limit_; }
  bool fits_with(std::string loss) {
    losses_.push_back(std::move(loss));
    return fits();
  }

  bool without_other_view() {
    const View kept = page_.profiles.front().view;
    if (std::erase_if(page_.profiles, [kept](const StackSource& source) { return source.view != kept; }) == 0)
      return false;
    const std::string view = kept == View::raw ? "readable view" : "raw view";
    std::erase_if(earlier_remarks_, [&](const std::string& remark) { return contains(remark, view + " of "); });
    return fits_with(formatted("no {}", view));
  }

  bool with_longer_slices() {
    if (page_.slice_length == 0) return false;
    const auto fits_when_longer = [&](Nanos factor) {
      page_.slice_length *= factor;
      losses_.back() = formatted("time only in slices of {}", format_duration(page_.slice_length));
      return fits();
    };
    losses_.emplace_back();
    return fits_when_longer(5) || fits_when_longer(2);
  }

  bool without_lines() {
    bool had_lines = false;
    for (StackSource& source : page_.profiles) had_lines = drop_page_lines(source, page_.slice_length) || had_lines;
    page_.source_text.clear();
    return had_lines && fits_with("no source lines");
  }

  bool without_time() {
    if (std::exchange(page_.slice_length, 0) == 0) return false;
    std::erase_if(losses_, [](const std::string& loss) { return loss.starts_with("time "); });
    for (StackSource& source : page_.profiles) sum_again(source, 0);
    return fits_with("no time order");
  }

  bool without_other_metrics() {
    if (page_.profiles.size() == 1) return false;
    page_.profiles.resize(1);
    return fits_with("no other metrics");
  }

  // Some threads stay for as long as light stacks can go instead.
  bool with_fewer_threads() {
    losses_.emplace_back();
    constexpr std::array counts{1000U, 300U, 100U, 30U, 10U};
    return std::any_of(counts.begin(), counts.end(), [&](unsigned kept) { return keep_threads(kept) && fits(); });
  }

  // It describes what is lost in the last entry of `losses_`, which the caller has added.
  bool keep_threads(std::size_t kept) {
    StackSource& source = page_.profiles.front();
    std::set<std::size_t> threads;
    for (const Track& track : source.tracks) threads.insert(thread_behind(source, track));
    if (threads.size() < kept + 2 || source.metrics.front().role == MetricRole::latency) return false;
    rename_light_threads(source, kept);
    losses_.back() = formatted("the {} lightest threads shown as [small]", format_count(threads.size() - kept));
    return true;
  }

  bool with_shorter_stacks() {
    const auto size_with = [&](Reduced candidate) {
      sum_again(page_.profiles.front() = std::move(candidate.source), 0);
      losses_.back() = std::move(candidate.remark);
      return size();
    };
    for (int attempt = 0; attempt < 2; ++attempt) {
      const StackSource whole = page_.profiles.front();
      losses_.emplace_back();
      if (auto reduced = shorten_to_size({whole, {}}, limit_, size_with))
        return size_with(std::move(*reduced)) <= limit_;
      losses_.pop_back();
      page_.profiles.front() = whole;
      if (!keep_threads(0)) break;
    }
    return false;
  }

  bool without_script() {
    losses_ = {"no graphs, and only the heaviest functions"};
    constexpr std::array counts{100U, 50U, 20U, 10U, 5U};
    return std::any_of(counts.begin(), counts.end(), [&](unsigned rows) {
      page_.only_rows = rows;
      return fits();
    });
  }

  Page& page_;
  std::uint64_t limit_;
  const std::function<std::uint64_t(const Page&)>& measure_;
  std::vector<std::string> earlier_remarks_;
  std::vector<std::string> losses_;
};

}  // namespace

void keep_page_quick(Page& page, const PageBounds& bounds, Diagnostics& diagnostics) {
  const auto say = [&](const std::string& loss) {
    diagnostics.note(page.remarks.emplace_back(formatted("To keep the page quick: {}.", loss)));
  };
  for (StackSource& source : page.profiles) {
    std::vector<std::string> losses;
    if (source.stacks.size() > bounds.nodes && drop_page_lines(source, page.slice_length))
      losses.emplace_back("no source lines");
    if (source.stacks.size() > bounds.nodes) {
      const auto count_nodes = [](const Reduced& candidate) {
        const std::vector<bool> used = used_stacks(candidate.source);
        return static_cast<std::uint64_t>(std::count(used.begin(), used.end(), true));
      };
      if (auto reduced = shorten_to_size({source, {}}, bounds.nodes, count_nodes)) {
        sum_again(source = std::move(reduced->source), page.slice_length);
        losses.push_back(std::move(reduced->remark));
      }
    }
    if (losses.empty()) continue;
    say(formatted("{}, in the {} view of {}", join(losses, ", "), source.view == View::raw ? "raw" : "readable",
                  source.metrics.front().name));
  }
  constexpr Nanos factor = 5;
  const auto gains = [&](const StackSource& source) {
    return gains_from_longer_slices(source, factor * page.slice_length, bounds.runs);
  };
  if (page.slice_length == 0 || std::none_of(page.profiles.begin(), page.profiles.end(), gains)) return;
  page.slice_length *= factor;
  say(formatted("time only in slices of {}", format_duration(page.slice_length)));
}

bool fit_page_to_size(Page& page, std::uint64_t limit, const std::function<std::uint64_t(const Page&)>& measure,
                      Diagnostics& diagnostics) {
  PageFitter fitter(page, limit, measure);
  if (!fitter.fit()) return false;
  if (!fitter.remark().empty()) diagnostics.note(fitter.remark());
  return true;
}

}  // namespace t2s
