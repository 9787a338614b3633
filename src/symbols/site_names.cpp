#include "site_names.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s {

SiteNames::SiteNames(FrameTable& frames, const UnnamedStacks& unnamed, NativeSymbols* native_symbols)
    : frames_(frames), unnamed_(unnamed), native_symbols_(native_symbols), histories_(unnamed.stacks.sites().size()) {}

// Calls visit(site number, owners, whether they are functions). A function outranks the image that it lies in.
template <class Visit>
void SiteNames::sweep(ProcessId process, std::span<const FrameId> sites, Visit visit) const {
  RangeSweep functions(unnamed_.code.space(process).functions);
  RangeSweep images(unnamed_.code.space(process).images);
  RangeSweep kernel_images(unnamed_.code.space(CodeMap::kernel).images);
  for (const FrameId id : sites) {
    const Site& site = unnamed_.stacks.sites()[index_of(id)];
    if (site.role == Site::Role::frame) {
      visit(id, std::vector<Ownership>(), false);
    } else if (const auto& owners = functions.owners_of(site.value); !owners.empty()) {
      visit(id, owners, true);
    } else {
      const auto& own_images = images.owners_of(site.value);
      visit(id, own_images.empty() ? kernel_images.owners_of(site.value) : own_images, false);
    }
  }
}

void SiteNames::add_wanted_pdbs(ProcessId process, std::span<const FrameId> sites,
                                std::set<PdbIdentity>& wanted) const {
  sweep(process, sites, [&](FrameId, const std::vector<Ownership>& owners, bool are_functions) {
    for (const Ownership& owner : owners) {
      if (are_functions || owner.range == nullptr) continue;
      if (const auto& pdb = unnamed_.code.images[owner.range->owner].pdb) wanted.insert(*pdb);
    }
  });
}

void SiteNames::resolve(ProcessId process, std::span<const FrameId> sites) {
  const AddressSpace& space = unnamed_.code.space(process);
  const FrameId unknown = frames_.unnamed({}, FrameKind::native);
  periods_.clear();
  sweep(process, sites, [&](FrameId id, const std::vector<Ownership>& owners, bool are_functions) {
    const Site& site = unnamed_.stacks.sites()[index_of(id)];
    const std::size_t first = periods_.size();
    for (const Ownership& owner : owners) {
      FrameId frame = unknown;
      if (owner.range != nullptr) {
        frame = are_functions ? function_frame(space, *owner.range) : image_frame(site, *owner.range);
      }
      if (periods_.size() == first || periods_.back().frame != frame) periods_.push_back({owner.from, frame});
    }
    if (owners.empty()) {
      periods_.push_back({INT64_MIN, site.role == Site::Role::frame ? id_at<FrameId>(site.value) : unknown});
    }
    histories_[index_of(id)] = {first, periods_.size() - first};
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
