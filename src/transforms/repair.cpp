#include "trace2speedscope/transforms/repair.hpp"

#include <algorithm>
#include <set>

namespace t2s {
namespace {

class Repairer {
 public:
  explicit Repairer(StackSource& source) : table_(source.frames), stacks_(source.stacks), cut_(source.stacks.size()) {
    for (std::size_t id = 1; id < cut_.size(); ++id) {
      const StackNode& node = stacks_[id_at<StackId>(id)];
      cut_[id] = node.parent == StackId::root ? table_.marker_of(node.frame) == Marker::truncated
                                              : cut_[index_of(node.parent)];
    }
  }

  std::uint64_t repair(Track& track) {
    std::uint64_t repaired = 0;
    StackId before = StackId::root;
    const auto is_whole = [this](const Run& run) { return !cut_[index_of(run.stack)]; };
    for (auto run = track.runs.begin(); run != track.runs.end();) {
      const auto next_whole = std::find_if(run, track.runs.end(), is_whole);
      const StackId after = next_whole == track.runs.end() ? StackId::root : next_whole->stack;
      for (; run != next_whole; ++run) {
        const StackId cut = run->stack;
        const PairKey key{index_of(cut), std::uint64_t{index_of(before)} << 32 | index_of(after)};
        run->stack = known_.find_or_make(key, [&] { return restored(cut, before, after); });
        if (run->stack != cut) repaired += run->samples;
      }
      if (run != track.runs.end()) before = (run++)->stack;
    }
    track.merge_runs();
    return repaired;
  }

 private:
  // A fit is a stack in a neighbour that calls the outermost function that was kept.
  StackId restored(StackId cut, StackId before, StackId after) {
    stacks_.frames_of(cut, frames_);
    frames_.erase(frames_.begin());
    // Under recursion nothing says how many rounds were cut off, and one unnamed frame is like any other.
    if (frames_.empty() || !table_[frames_.front()].has_name) return cut;
    const auto is_outermost = [this](FrameId frame) {
      return table_.function_of(frame) == table_.function_of(frames_.front());
    };
    if (std::count_if(frames_.begin(), frames_.end(), is_outermost) > 1) return cut;
    std::set<StackId> fits;
    for (StackId node : {before, after}) {
      for (; node != StackId::root; node = stacks_[node].parent) {
        if (is_outermost(stacks_[node].frame)) fits.insert(stacks_[node].parent);
      }
    }
    return fits.size() == 1 ? stacks_.extend(*fits.begin(), frames_) : cut;
  }

  const FrameTable& table_;
  StackTable& stacks_;
  std::vector<bool> cut_;
  std::vector<FrameId> frames_;
  PairMap<StackId> known_;
};

}  // namespace

std::uint64_t repair_truncated_stacks(StackSource& source) {
  Repairer repairer(source);
  std::uint64_t repaired = 0;
  for (Track& track : source.tracks) {
    if (track.timed) repaired += repairer.repair(track);
  }
  return repaired;
}

}  // namespace t2s
