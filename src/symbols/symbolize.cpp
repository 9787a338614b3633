#include "trace2speedscope/symbols/symbolize.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "address_locations.hpp"
#include "node_set.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

// An address means something else in each process, so this works through the processes one by one.
class StackTranslator {
 public:
  StackTranslator(StackSource& source, const UnnamedStacks& unnamed, Symbolizer& symbolizer)
      : source_(source),
        unnamed_(unnamed),
        stacks_(unnamed.stacks),
        locations_(source.frames, unnamed, symbolizer),
        nodes_(stacks_.stack_count()),
        address_used_(stacks_.address_count()),
        plain_frames_(stacks_.address_count(), FrameId::invalid),
        translated_(stacks_.stack_count(), StackId::root) {
    for (Track& track : source.tracks) tracks_[source.thread_of(track).process].push_back(&track);
  }

  std::vector<const CodeModule*> sampled_modules() {
    std::vector<const CodeModule*> modules;
    for (const auto& [process, tracks] : tracks_) {
      find_used(tracks);
      locations_.append_modules(process, addresses_, modules);
    }
    return modules;
  }

  void translate_all() {
    const StackTranslation translation{stacks_.tree(), plain_frames_, translated_,
                                       [this](StackId node) { return translate(from_run_stack(node)); }};
    for (const auto& [process, tracks] : tracks_) {
      process_ = &source_.processes[index_of(process)];
      find_used(tracks);
      locations_.resolve(process, addresses_);
      for (const AddressId address : addresses_) {
        const LocationChain* chain = locations_.only_chain(address);
        plain_frames_[index_of(address)] =
            chain != nullptr && chain->inlined == 0 ? chain->outermost : FrameId::invalid;
      }
      nodes_.for_each_row(
          [&](std::size_t first, std::size_t last) { source_.stacks.add_translated(translation, first, last); });
      for (Track* track : tracks) translate_runs(*track);
    }
  }

 private:
  // This stands for a stack that passes through a reused address, and so has to be translated for each run.
  static constexpr StackId varies = StackId::dropped;

  // Finds the nodes that the tracks use, and lists their addresses in rising order.
  void find_used(const std::vector<Track*>& tracks) {
    for (const AddressId address : addresses_) address_used_[index_of(address)] = false;
    nodes_.clear();
    addresses_.clear();
    for (const Track* track : tracks) {
      for (const Run& run : track->runs) nodes_.insert(from_run_stack(run.stack));
    }
    nodes_.add_callers(stacks_);
    nodes_.for_each_row([this](std::size_t first, std::size_t last) {
      for (std::size_t id = first; id < last; ++id) {
        const AddressId address = stacks_.leaf_of(id_at<AddressStackId>(id));
        if (address_used_[index_of(address)] || link_of(id_at<AddressStackId>(id)) != nullptr) continue;
        address_used_[index_of(address)] = true;
        addresses_.push_back(address);
      }
    });
    std::sort(addresses_.begin(), addresses_.end(), [this](AddressId a, AddressId b) {
      return std::pair(stacks_[a].value, a) < std::pair(stacks_[b].value, b);
    });
  }

  StackId translate(AddressStackId node) {
    const StackId parent = translated_[index_of(stacks_.parent_of(node))];
    if (const StackLink* link = link_of(node)) {
      const StackId origin = translated_[index_of(link->origin)];
      return parent == varies || origin == varies ? varies : join(parent, origin, *link);
    }
    const LocationChain* chain = locations_.only_chain(stacks_.leaf_of(node));
    return parent == varies || chain == nullptr ? varies : call(parent, *chain);
  }

  StackId call(StackId parent, LocationChain chain) {
    const StackId stack =
        source_.stacks.child(parent == StackId::root ? root_for(chain.outermost) : parent, chain.outermost);
    return chain.inlined == 0 ? stack : source_.stacks.extend(stack, locations_.inlined_calls(chain));
  }

  StackId root_for(FrameId outermost) {
    if (!unnamed_.is_thread_start) return StackId::root;
    const Frame frame = source_.frames[outermost];
    if (frame.kind == FrameKind::marker || unnamed_.is_thread_start(*process_, frame)) return StackId::root;
    return source_.stacks.child(StackId::root, source_.frames.marker(Marker::truncated));
  }

  [[nodiscard]] const StackLink* link_of(AddressStackId node) const {
    return stacks_.has_links() ? stacks_.link_of(node) : nullptr;
  }

  [[nodiscard]] StackId join(StackId stack, StackId origin, const StackLink& link) const {
    return unnamed_.join(stack, origin, translated_[index_of(link.activity)], link.kind, link.otherwise);
  }

  // This recurses only into the origins of links, and readers bound the length of those chains.
  StackId translate_at(AddressStackId node, Nanos time) {  // NOLINT(misc-no-recursion)
    const std::size_t outer_nodes = varying_.size();
    for (; translated_[index_of(node)] == varies; node = stacks_.parent_of(node)) varying_.push_back(node);
    StackId stack = translated_[index_of(node)];
    for (; varying_.size() > outer_nodes; varying_.pop_back()) {
      const StackLink* link = link_of(varying_.back());
      stack = link != nullptr ? join(stack, translate_at(link->origin, time), *link)
                              : call(stack, locations_.chain_at(stacks_.leaf_of(varying_.back()), time));
    }
    return stack;
  }

  void translate_runs(Track& track) {
    for (Run& run : track.runs) {
      const StackId stack = translated_[index_of(run.stack)];
      run.stack = stack == varies ? translate_at(from_run_stack(run.stack), run.start) : stack;
    }
    track.merge_runs();
  }

  StackSource& source_;
  const UnnamedStacks& unnamed_;
  const AddressStacks& stacks_;
  AddressLocations locations_;
  std::map<ProcessId, std::vector<Track*>> tracks_;
  // The rest is about the current process.
  const Process* process_ = nullptr;
  NodeSet nodes_;
  std::vector<bool> address_used_;
  std::vector<AddressId> addresses_;
  std::vector<FrameId> plain_frames_;    // by address; invalid unless it always stood for one frame
  std::vector<StackId> translated_;      // by node
  std::vector<AddressStackId> varying_;  // those still to translate for one run, innermost first
};

// Only the first metric is counted, since one sample can stand in two of them.
void warn_of_truncated_stacks(const StackSource& source, std::string_view advice, Diagnostics& diagnostics) {
  std::vector<bool> is_truncated(source.stacks.size());
  for (std::size_t id = 1; id < is_truncated.size(); ++id) {
    const StackNode& node = source.stacks[id_at<StackId>(id)];
    is_truncated[id] = node.parent == StackId::root ? source.frames.marker_of(node.frame) == Marker::truncated
                                                    : is_truncated[index_of(node.parent)];
  }
  std::uint64_t all = 0;
  std::uint64_t truncated = 0;
  for (const Track& track : source.tracks) {
    if (track.metric != MetricId{}) continue;
    for (const Run& run : track.runs) {
      all += run.samples;
      if (is_truncated[index_of(run.stack)]) truncated += run.samples;
    }
  }
  if (truncated == 0) return;
  diagnostics.warn(formatted("{} of {} lost their outer callers, shown by a [truncated] root; {}",
                             format_count(truncated), format_count(all, "sample"), advice));
}

}  // namespace

void symbolize(StackSource& source, UnnamedStacks& unnamed, Symbolizer& symbolizer, Diagnostics& diagnostics) {
  unnamed.code.sort();
  unnamed.stacks.drop_index();
  StackTranslator translator(source, unnamed, symbolizer);
  if (unnamed.code.has_images() || unnamed.code.has_mappings() || unnamed.code.wants_lines())
    symbolizer.load(translator.sampled_modules());
  translator.translate_all();
  if (!unnamed.truncation_advice.empty()) warn_of_truncated_stacks(source, unnamed.truncation_advice, diagnostics);
}

}  // namespace t2s
