#include "site_names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s {

SiteNames::SiteNames(FrameTable& frames, const UnnamedStacks& unnamed, NativeSymbols* native_symbols)
    : frames_(frames), unnamed_(unnamed), native_symbols_(native_symbols), histories_(unnamed.stacks.sites().size()) {}

// Calls visit(site number, owners, whether they are functions, whether they are those of the site before). A function
// outranks the image that it lies in.
template <class Visit>
void SiteNames::sweep(ProcessId process, std::span<const FrameId> sites, Visit visit) const {
  std::array sweeps{RangeSweep(unnamed_.code.space(process).functions), RangeSweep(unnamed_.code.space(process).images),
                    RangeSweep(unnamed_.code.space(CodeMap::kernel).images)};
  std::pair<const RangeSweep*, std::uint64_t> last_answer;
  for (const FrameId id : sites) {
    const Site& site = unnamed_.stacks.sites()[index_of(id)];
    if (site.role == Site::Role::frame) continue;
    RangeSweep& sweep = *std::find_if(sweeps.begin(), sweeps.end() - 1,
                                      [&](RangeSweep& candidate) { return !candidate.owners_of(site.value).empty(); });
    const std::vector<Ownership>& owners = sweep.owners_of(site.value);
    const decltype(last_answer) answer{&sweep, sweep.changes()};
    visit(id, owners, &sweep == sweeps.data(), std::exchange(last_answer, answer) == answer);
  }
}

void SiteNames::add_wanted_pdbs(ProcessId process, std::span<const FrameId> sites,
                                std::set<PdbIdentity>& wanted) const {
  sweep(process, sites, [&](FrameId, const std::vector<Ownership>& owners, bool are_functions, bool repeated) {
    if (are_functions || repeated) return;
    for (const Ownership& owner : owners) {
      if (owner.range == nullptr) continue;
      if (const auto& pdb = unnamed_.code.images[owner.range->owner].pdb) wanted.insert(*pdb);
    }
  });
}

void SiteNames::resolve(ProcessId process, std::span<const FrameId> sites) {
  const AddressSpace& space = unnamed_.code.space(process);
  const FrameId unknown = frames_.unnamed({}, FrameKind::native);
  periods_.clear();
  for (const FrameId id : sites) {
    const Site& site = unnamed_.stacks.sites()[index_of(id)];
    if (site.role != Site::Role::frame) continue;
    histories_[index_of(id)] = {periods_.size(), 1};
    periods_.push_back({INT64_MIN, id_at<FrameId>(site.value)});
  }
  // Addresses with the same owners share one history, unless a PDB tells them apart.
  History history;
  bool shareable = false;
  sweep(process, sites, [&](FrameId id, const std::vector<Ownership>& owners, bool are_functions, bool repeated) {
    if (!repeated || !shareable) {
      const std::size_t first = periods_.size();
      shareable = true;
      for (const Ownership& owner : owners) {
        FrameId frame = unknown;
        if (owner.range != nullptr && are_functions) frame = function_frame(space, *owner.range);
        if (owner.range != nullptr && !are_functions) {
          frame = image_frame(unnamed_.stacks.sites()[index_of(id)], *owner.range);
          shareable = shareable && !unnamed_.code.images[owner.range->owner].pdb;
        }
        if (periods_.size() == first || periods_.back().frame != frame) periods_.push_back({owner.from, frame});
      }
      if (owners.empty()) periods_.push_back({INT64_MIN, unknown});
      history = {first, periods_.size() - first};
    }
    histories_[index_of(id)] = history;
  });
}

FrameId SiteNames::frame_at(FrameId site, Nanos time) const {
  const History& history = histories_[index_of(site)];
  const auto periods = std::span(periods_).subspan(history.first, history.count);
  const auto later = std::upper_bound(periods.begin() + 1, periods.end(), time,
                                      [](Nanos when, const Period& period) { return when < period.from; });
  return (later - 1)->frame;
}

FrameId SiteNames::function_frame(const AddressSpace& space, const CodeRange& range) {
  return function_frames_.find_or_make({range.owner, 0}, [&] {
    Frame frame = unnamed_.code.frame_of(space, range);
    frame.module = one_spelling_of(frame.module);
    return frames_.intern(frame);
  });
}

FrameId SiteNames::image_frame(const Site& site, const CodeRange& range) {
  const CodeImage& image = unnamed_.code.images[range.owner];
  const std::string_view module = one_spelling_of(image.module);
  std::optional<Frame> frame;
  if (image.pdb && native_symbols_ != nullptr && site.value - range.start <= UINT32_MAX) {
    frame = native_symbols_->function_at(*image.pdb, static_cast<std::uint32_t>(site.value - range.start),
                                         site.role == Site::Role::return_address);
  }
  if (!frame) return frames_.unnamed(module, image.kind);
  frame->module = module;
  if (frame->kind == FrameKind::native) frame->kind = image.kind;
  return frames_.intern(*frame);
}

// Traces spell one module in several letter cases; the first that we meet stands for all.
std::string_view SiteNames::one_spelling_of(std::string_view module) {
  return module_spellings_.try_emplace(to_lower(module), module).first->second;
}

}  // namespace t2s
