#include "trace2speedscope/symbols/name_addresses.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "node_set.hpp"
#include "site_names.hpp"

namespace t2s {
namespace {

class Namer {
 public:
  Namer(StackSource& source, const UnnamedStacks& unnamed, NativeSymbols* native_symbols)
      : source_(source),
        unnamed_(unnamed),
        tree_(unnamed.stacks.tree()),
        names_(source.frames, unnamed, native_symbols),
        nodes_(tree_.size()),
        site_used_(unnamed.stacks.sites().size()),
        named_(tree_.size(), StackId::root) {
    for (Track& track : source.tracks) tracks_[source.thread_of(track).process].push_back(&track);
  }

  std::set<PdbIdentity> wanted_pdbs() {
    std::set<PdbIdentity> wanted;
    for (const auto& [process, tracks] : tracks_) {
      find_used(tracks);
      names_.add_wanted_pdbs(process, sites_, wanted);
    }
    return wanted;
  }

  void name_all() {
    for (const auto& [process, tracks] : tracks_) {
      process_ = &source_.processes[index_of(process)];
      find_used(tracks);
      names_.resolve(process, sites_);
      nodes_.for_each([this](StackId id) {
        const StackNode node = tree_[id];
        const StackId parent = named_[index_of(node.parent)];
        const FrameId frame = names_.lasting_frame(node.frame);
        named_[index_of(id)] = parent == varies || frame == FrameId::invalid ? varies : call(parent, frame);
      });
      for (Track* track : tracks) rename_runs(*track);
    }
  }

 private:
  // Stands for a stack that passes through a reused address, and so has to be named for each run.
  static constexpr StackId varies = StackId::dropped;

  // Finds the nodes that the tracks use, and lists their sites by address.
  void find_used(const std::vector<Track*>& tracks) {
    for (const FrameId site : sites_) site_used_[index_of(site)] = false;
    nodes_.clear();
    sites_.clear();
    for (const Track* track : tracks) {
      for (const Run& run : track->runs) nodes_.insert(run.stack);
    }
    nodes_.add_callers(tree_);
    nodes_.for_each([this](StackId node) {
      const FrameId site = tree_[node].frame;
      if (site_used_[index_of(site)]) return;
      site_used_[index_of(site)] = true;
      sites_.push_back(site);
    });
    const InternTable<Site>& sites = unnamed_.stacks.sites();
    std::sort(sites_.begin(), sites_.end(), [&](FrameId a, FrameId b) {
      return std::pair(sites[index_of(a)].value, a) < std::pair(sites[index_of(b)].value, b);
    });
  }

  StackId call(StackId parent, FrameId frame) {
    return source_.stacks.child(parent == StackId::root ? root_for(frame) : parent, frame);
  }

  StackId root_for(FrameId frame) {
    const Frame outermost = source_.frames[frame];
    const bool is_whole = !unnamed_.is_thread_start || outermost.kind == FrameKind::marker ||
                          unnamed_.is_thread_start(*process_, outermost);
    return is_whole ? StackId::root : source_.stacks.child(StackId::root, source_.frames.marker(markers::truncated));
  }

  void rename_runs(Track& track) {
    std::vector<StackId> varying;
    for (Run& run : track.runs) {
      StackId node = run.stack;
      for (; named_[index_of(node)] == varies; node = tree_[node].parent) varying.push_back(node);
      run.stack = named_[index_of(node)];
      for (; !varying.empty(); varying.pop_back())
        run.stack = call(run.stack, names_.frame_at(tree_[varying.back()].frame, run.start));
    }
    track.merge_runs();
  }

  StackSource& source_;
  const UnnamedStacks& unnamed_;
  const StackTable& tree_;
  SiteNames names_;
  std::map<ProcessId, std::vector<Track*>> tracks_;
  const Process* process_ = nullptr;
  NodeSet nodes_;
  std::vector<bool> site_used_;
  std::vector<FrameId> sites_;
  std::vector<StackId> named_;
};

}  // namespace

void name_addresses(StackSource& source, UnnamedStacks& unnamed, NativeSymbols* native_symbols) {
  unnamed.code.sort();
  unnamed.stacks.drop_index();
  Namer namer(source, unnamed, native_symbols);
  if (native_symbols != nullptr && !unnamed.code.images.empty()) native_symbols->load(namer.wanted_pdbs());
  namer.name_all();
}

}  // namespace t2s
