#include "trace2speedscope/transforms/owner_frames.hpp"

#include <map>

#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

// The brackets also keep a name that ends in digits from passing for a count in folded stacks.
std::string thread_frame_name(const Thread& thread) {
  const std::string tid = thread.tid ? std::to_string(*thread.tid) : "";
  if (tid.empty() && thread.name.empty()) return "Thread (?)";
  return formatted("Thread ({}{}{})", tid, tid.empty() || thread.name.empty() ? "" : ", ", thread.name);
}

// Copies stacks to below one node of another table, at the cost of the nodes that are new there.
class Grafter {
 public:
  Grafter(const StackTable& from, StackTable& to) : from_(from), to_(to), copies_(from.size(), StackId::dropped) {}

  void start_at(StackId base) {
    for (const StackId node : copied_) copies_[index_of(node)] = StackId::dropped;
    copied_.clear();
    copies_[0] = base;
  }

  StackId copy(StackId node) {
    const std::size_t known = copied_.size();
    for (; copies_[index_of(node)] == StackId::dropped; node = from_[node].parent) copied_.push_back(node);
    StackId copy = copies_[index_of(node)];
    for (std::size_t index = copied_.size(); index-- > known;) {
      copy = copies_[index_of(copied_[index])] = to_.child(copy, from_[copied_[index]].frame);
    }
    return copy;
  }

 private:
  const StackTable& from_;
  StackTable& to_;
  std::vector<StackId> copies_;
  std::vector<StackId> copied_;
};

}  // namespace

std::string process_frame_name(std::string_view name) { return formatted("Process {}", name.empty() ? "?" : name); }

std::set<std::string_view> process_names(const StackSource& source) {
  std::set<std::string_view> names;
  for (const Track& track : source.tracks) names.insert(source.process_of(track).name);
  names.erase("");
  return names;
}

void add_owner_frames(StackSource& source, bool process_roots, ThreadFrames thread_frames) {
  if (!process_roots && thread_frames == ThreadFrames::none) return;
  const auto thread_frame = [&](const Track& track, ThreadFrames end) {
    return thread_frames == end ? source.frames.marker(Marker::thread, thread_frame_name(source.thread_of(track)))
                                : FrameId::invalid;
  };

  StackTable labelled;
  std::map<StackId, std::vector<Track*>> by_base;
  for (Track& track : source.tracks) {
    const std::string& name = source.process_of(track).name;
    const FrameId process =
        process_roots ? source.frames.marker(Marker::process, process_frame_name(name)) : FrameId::invalid;
    const StackId base =
        labelled.child(labelled.child(StackId::root, process), thread_frame(track, ThreadFrames::root));
    by_base[base].push_back(&track);
  }
  Grafter grafter(source.stacks, labelled);
  for (const auto& [base, tracks] : by_base) {
    grafter.start_at(base);
    for (Track* track : tracks) {
      const FrameId leaf = thread_frame(*track, ThreadFrames::leaf);
      for (Run& run : track->runs) run.stack = labelled.child(grafter.copy(run.stack), leaf);
    }
  }
  source.stacks = std::move(labelled);
}

}  // namespace t2s
