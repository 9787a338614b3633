#include "slices.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::chromium {
namespace {

void check_slice_depth(std::size_t depth) {
  if (depth > limits::stack_depth)
    throw Error(formatted("slices are nested deeper than the limit of {}", limits::stack_depth));
}

// By the format's rule an end closes the innermost open slice. But edges of one instant lose their order when a file is
// sorted or merged, so an end that has a name first looks for a slice of that name.
class EdgePairer {
 public:
  EdgePairer(const InternTable<Label>& labels, SliceFaults& faults) : labels_(labels), faults_(faults) {}

  // `edges` are sorted by time. What is still open lasts until `last`.
  std::vector<Slice> pair(std::span<const Edge> edges, Nanos last) {
    slices_.reserve(edges.size() / 2);
    std::vector<std::pair<Edge, std::size_t>> put_off;  // with the number of slices that had begun before each
    for (std::size_t at = 0; at < edges.size(); ++at) {
      const Edge& edge = edges[at];
      if (edge.begins) {
        begin(edge);
      } else if (!(name_of(edge.label) == 0 ? end_innermost(edge) : end_by_name(edge))) {
        put_off.emplace_back(edge, slices_.size());
      }
      if (at + 1 < edges.size() && edges[at + 1].time == edge.time) continue;
      for (const auto& [end, begun] : put_off) {
        if (end_by_name(end)) continue;
        if (open_.empty() || open_.back() >= begun || !end_innermost(end)) ++faults_.never_begun;
      }
      put_off.clear();
    }
    while (end_innermost({.time = last})) ++faults_.never_ended;
    return std::move(slices_);
  }

 private:
  static constexpr Nanos still_open = INT64_MAX;

  [[nodiscard]] std::uint32_t name_of(std::uint32_t label) const { return labels_[label].name; }

  void begin(const Edge& edge) {
    open_.push_back(slices_.size());
    open_by_name_[{name_of(edge.label)}].push_back(slices_.size());
    slices_.push_back({edge.time, still_open, edge.label});
  }

  bool end_by_name(const Edge& edge) {
    std::vector<std::size_t>& namesakes = open_by_name_[{name_of(edge.label)}];
    if (namesakes.empty()) return false;
    slices_[namesakes.back()].end = edge.time;
    namesakes.pop_back();
    while (!open_.empty() && slices_[open_.back()].end != still_open) open_.pop_back();
    return true;
  }

  bool end_innermost(const Edge& edge) {
    return !open_.empty() && end_by_name({edge.time, slices_[open_.back()].label});
  }

  const InternTable<Label>& labels_;
  SliceFaults& faults_;
  std::vector<Slice> slices_;
  // Indexes of slices. The last of `open_` is open, though some before it may have ended.
  std::vector<std::size_t> open_;
  PairMap<std::vector<std::size_t>> open_by_name_;
};

class SliceNester {
 public:
  SliceNester(std::size_t slice_count, StackTable& stacks, const TakeStretch& take)
      : stacks_(stacks), take_(take), moves_left_(moves_for_each_slice * (slice_count + limits::stack_depth)) {}

  [[nodiscard]] Nanos first_end() const { return open_.empty() ? INT64_MAX : open_.back().first_end; }

  void open(FrameId frame, Nanos end) {
    const StackId caller = open_.empty() ? StackId::root : open_.back().stack;
    open_.push_back({end, std::min(end, first_end()), frame, stacks_.child(caller, frame)});
    check_slice_depth(open_.size());
  }

  void advance(Nanos time) {
    while (!open_.empty() && first_end() <= time) {
      pass_time(first_end());
      close_ended();
    }
    pass_time(time);
  }

 private:
  // Every slice that outlasts one around it gets a new stack, so without a bound a small file could ask for very many.
  static constexpr std::size_t moves_for_each_slice = 16;

  struct OpenSlice {
    Nanos end;
    Nanos first_end;  // of this one and all around it
    FrameId frame;
    StackId stack;
  };

  void pass_time(Nanos time) {
    if (!open_.empty() && time > now_) take_(now_, time, open_.back().stack);
    now_ = time;
  }

  // With A, B and C open, the end of B leaves C under A.
  void close_ended() {
    for (; first_end() <= now_; open_.pop_back()) {
      if (open_.back().end > now_) moved_.push_back(open_.back());
    }
    if (moved_.size() > moves_left_)
      throw Error("too many slices of one thread overlap without lying inside each other");
    moves_left_ -= moved_.size();
    for (; !moved_.empty(); moved_.pop_back()) open(moved_.back().frame, moved_.back().end);
  }

  StackTable& stacks_;
  const TakeStretch& take_;
  std::size_t moves_left_;
  std::vector<OpenSlice> open_;
  std::vector<OpenSlice> moved_;
  Nanos now_ = 0;
};

template <class Item, class Less>
void sort_keeping_ties(std::vector<Item>& items, Less less) {
  if (!std::is_sorted(items.begin(), items.end(), less)) std::stable_sort(items.begin(), items.end(), less);
}

}  // namespace

std::vector<Slice> ordered_slices(ThreadEvents& events, const InternTable<Label>& labels, SliceFaults& faults) {
  std::vector<Slice> slices = std::exchange(events.slices, {});
  // Of two slices with the same times the first is the outer one, unless the program writes each slice when it ends.
  const auto starts_earlier = [](const Slice& a, const Slice& b) { return a.start < b.start; };
  const auto ends_earlier = [](const Slice& a, const Slice& b) { return a.end < b.end; };
  // clang rounds a start and a length down separately, so an end can be a microsecond early.
  const auto ends_well_earlier = [](const Slice& a, const Slice& b) { return a.end + 1000 < b.end; };
  if (!std::is_sorted(slices.begin(), slices.end(), starts_earlier) &&
      std::adjacent_find(slices.rbegin(), slices.rend(), ends_well_earlier) == slices.rend())
    std::reverse(slices.begin(), slices.end());

  if (std::vector<Edge> edges = std::exchange(events.edges, {}); !edges.empty()) {
    sort_keeping_ties(edges, [](const Edge& a, const Edge& b) { return a.time < b.time; });
    Nanos last = edges.back().time;
    if (!slices.empty()) last = std::max(last, std::max_element(slices.begin(), slices.end(), ends_earlier)->end);
    std::vector<Slice> paired = EdgePairer(labels, faults).pair(edges, last);
    paired.insert(paired.end(), slices.begin(), slices.end());
    slices = std::move(paired);
  }
  sort_keeping_ties(
      slices, [](const Slice& a, const Slice& b) { return a.start != b.start ? a.start < b.start : a.end > b.end; });
  return slices;
}

void nest_slices(std::span<const Slice> slices, std::span<const FrameId> frames, StackTable& stacks,
                 SliceFaults& faults, const TakeStretch& take) {
  // Less than this comes from rounding to whole microseconds.
  constexpr Nanos least_overlap = 2000;
  SliceNester nester(slices.size(), stacks, take);
  for (const Slice& slice : slices) {
    if (slice.end == slice.start) continue;
    nester.advance(slice.start);
    if (slice.end - least_overlap >= nester.first_end() && slice.start + least_overlap <= nester.first_end())
      ++faults.overlapping;
    nester.open(frames[slice.label], slice.end);
  }
  nester.advance(INT64_MAX);
}

}  // namespace t2s::chromium
