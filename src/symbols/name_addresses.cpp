#include "trace2speedscope/symbols/name_addresses.hpp"

#include <algorithm>
#include <map>
#include <utility>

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
        node_used_(tree_.size()),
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
      for (const StackId node : nodes_) {
        const StackId parent = named_[index_of(tree_[node].parent)];
        named_[index_of(node)] = parent == varies || names_.varies(tree_[node].frame) ? varies : call(parent, node, 0);
      }
      for (Track* track : tracks) rename_runs(*track);
    }
  }

 private:
  // Stands for a stack that passes through a reused address, and so has to be named for each run.
  static constexpr StackId varies = StackId::dropped;

  // Lists the nodes that the tracks use, parents first, and their sites by address.
  void find_used(const std::vector<Track*>& tracks) {
    for (const StackId node : nodes_) node_used_[index_of(node)] = false;
    for (const FrameId site : sites_) site_used_[index_of(site)] = false;
    nodes_.clear();
    sites_.clear();
    for (const Track* track : tracks) {
      for (std::size_t place = 0; place < track->runs.size(); ++place) {
        tree_.prefetch(track->runs[std::min(place + 4, track->runs.size() - 1)].stack);
        add_path(track->runs[place].stack);
      }
    }
    const InternTable<Site>& sites = unnamed_.stacks.sites();
    std::sort(sites_.begin(), sites_.end(), [&](FrameId a, FrameId b) {
      return std::pair(sites[index_of(a)].value, a) < std::pair(sites[index_of(b)].value, b);
    });
  }

  void add_path(StackId node) {
    const auto known = static_cast<std::ptrdiff_t>(nodes_.size());
    for (; node != StackId::root && !node_used_[index_of(node)]; node = tree_[node].parent) {
      node_used_[index_of(node)] = true;
      nodes_.push_back(node);
      const FrameId site = tree_[node].frame;
      if (!site_used_[index_of(site)]) sites_.push_back(site);
      site_used_[index_of(site)] = true;
    }
    std::reverse(nodes_.begin() + known, nodes_.end());
  }

  StackId call(StackId parent, StackId node, Nanos time) {
    const FrameId frame = names_.frame_at(tree_[node].frame, time);
    if (parent == StackId::root && unnamed_.is_thread_start) {
      const Frame outermost = source_.frames[frame];
      if (outermost.kind != FrameKind::marker && !unnamed_.is_thread_start(*process_, outermost)) {
        parent = source_.stacks.child(parent, source_.frames.marker(markers::truncated));
      }
    }
    return source_.stacks.child(parent, frame);
  }

  void rename_runs(Track& track) {
    std::vector<StackId> varying;
    for (Run& run : track.runs) {
      StackId node = run.stack;
      for (; named_[index_of(node)] == varies; node = tree_[node].parent) varying.push_back(node);
      run.stack = named_[index_of(node)];
      for (; !varying.empty(); varying.pop_back()) run.stack = call(run.stack, varying.back(), run.start);
    }
    track.merge_runs();
  }

  StackSource& source_;
  const UnnamedStacks& unnamed_;
  const StackTable& tree_;
  SiteNames names_;
  std::map<ProcessId, std::vector<Track*>> tracks_;
  const Process* process_ = nullptr;
  std::vector<bool> node_used_;
  std::vector<bool> site_used_;
  std::vector<StackId> nodes_;
  std::vector<FrameId> sites_;
  std::vector<StackId> named_;
};

}  // namespace

void name_addresses(StackSource& source, UnnamedStacks& unnamed, NativeSymbols* native_symbols) {
  unnamed.code.sort();
  Namer namer(source, unnamed, native_symbols);
  if (native_symbols != nullptr && !unnamed.code.images.empty()) native_symbols->load(namer.wanted_pdbs());
  namer.name_all();
}

}  // namespace t2s
