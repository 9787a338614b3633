#include "address_locations.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {

AddressLocations::AddressLocations(FrameTable& frames, const UnnamedStacks& unnamed, Symbolizer& symbolizer)
    : frames_(frames),
      stacks_(unnamed.stacks),
      code_(unnamed.code),
      symbolizer_(symbolizer),
      unknown_(frames.unnamed({}, FrameKind::native)),
      histories_(stacks_.address_count()) {}

// Calls visit(address, its owners, whether those are the owners of the address before) for all but the markers.
template <class Visit>
void AddressLocations::sweep(ProcessId process, std::span<const AddressId> addresses, Visit visit) const {
  // The first of these that ever had an address owns it.
  std::array sweeps{RangeSweep(code_.space(process).functions), RangeSweep(code_.space(process).images),
                    RangeSweep(code_.space(CodeMap::kernel).images)};
  const RangeSweep* last_sweep = nullptr;
  std::uint64_t last_version = 0;
  for (const AddressId id : addresses) {
    const Address& address = stacks_[id];
    if (address.role == Address::Role::marker) continue;
    const auto has_it = [&](RangeSweep& candidate) { return !candidate.owners_of(address.value).empty(); };
    RangeSweep& found = *std::find_if(sweeps.begin(), sweeps.end() - 1, has_it);
    const std::vector<Ownership>& owners = found.owners_of(address.value);
    visit(id, owners, &found == last_sweep && found.version() == last_version);
    last_sweep = &found;
    last_version = found.version();
  }
}

void AddressLocations::append_modules(ProcessId process, std::span<const AddressId> addresses,
                                      std::vector<const CodeModule*>& modules) const {
  const AddressSpace& space = code_.space(process);
  std::set<const CodeModule*> found;
  sweep(process, addresses, [&](AddressId, const std::vector<Ownership>& owners, bool same_owners) {
    if (same_owners) return;
    for (const Ownership& owner : owners) {
      if (owner.range == nullptr) continue;
      if (owner.range->is_module) found.insert(&code_.module(owner.range->owner));
      // Without a map a PDB gives only a method's file, which is not worth a search unless it is the application's.
      const std::optional<CompiledMethod> method = code_.method_of(space, *owner.range);
      if (method &&
          (method->map != nullptr || origin_of(code_.function_of(space, *owner.range)) == Origin::application))
        found.insert(method->assembly);
    }
  });
  modules.insert(modules.end(), found.begin(), found.end());
}

void AddressLocations::resolve(ProcessId process, std::span<const AddressId> addresses) {
  periods_.clear();
  for (const AddressId id : addresses) {
    if (stacks_[id].role != Address::Role::marker) continue;
    histories_[index_of(id)] = {periods_.size(), 1};
    periods_.push_back({INT64_MIN, {id_at<FrameId>(stacks_[id].value)}});
  }
  // Addresses with the same owners share one history, unless a module's symbols can tell them apart.
  const AddressSpace& space = code_.space(process);
  History history;
  bool any_symbols = false;
  sweep(process, addresses, [&](AddressId id, const std::vector<Ownership>& owners, bool same_owners) {
    if (!same_owners || any_symbols) history = add_history(space, stacks_[id], owners);
    if (!same_owners)
      any_symbols =
          std::any_of(owners.begin(), owners.end(), [&](const Ownership& one) { return has_symbols(space, one); });
    histories_[index_of(id)] = history;
  });
}

AddressLocations::History AddressLocations::add_history(const AddressSpace& space, const Address& address,
                                                        const std::vector<Ownership>& owners) {
  const std::size_t first = periods_.size();
  if (owners.empty()) periods_.push_back({INT64_MIN, {unknown_}});
  for (const Ownership& owner : owners) {
    LocationChain chain{unknown_};
    if (owner.range != nullptr)
      chain = owner.range->is_module ? chain_in_module(*owner.range, address)
                                     : chain_in_function(space, *owner.range, address);
    if (periods_.size() == first || periods_.back().chain != chain) periods_.push_back({owner.from, chain});
  }
  return {first, periods_.size() - first};
}

LocationChain AddressLocations::chain_at(AddressId address, Nanos time) const {
  const History& history = histories_[index_of(address)];
  const auto periods = std::span(periods_).subspan(history.first, history.count);
  const auto later = std::upper_bound(periods.begin() + 1, periods.end(), time,
                                      [](Nanos when, const Period& period) { return when < period.from; });
  return (later - 1)->chain;
}

bool AddressLocations::has_symbols(const AddressSpace& space, const Ownership& owner) {
  if (owner.range == nullptr) return false;
  return owner.range->is_module ? file_of(*owner.range).has_symbols : code_.method_of(space, *owner.range).has_value();
}

LocationChain AddressLocations::chain_in_function(const AddressSpace& space, const CodeRange& range,
                                                  const Address& address) {
  const auto function = [&] {
    Frame frame = code_.function_of(space, range);
    set_module(frame, frame.module, frame.module_path, frame.build_id);
    return frame;
  };
  const std::optional<CompiledMethod> method = code_.method_of(space, range);
  if (!method) return {function_frames_.find_or_make({range.owner, 0}, [&] { return frames_.intern(function()); })};
  Frame frame = function();
  symbolizer_.add_source(*method, {address.value - range.start, address.role == Address::Role::return_address}, frame);
  return {frames_.intern(frame)};
}

LocationChain AddressLocations::chain_in_module(const CodeRange& range, const Address& address) {
  const ModuleFile file = file_of(range);
  if (!file.has_symbols) return {file.unnamed};
  const CodeModule& module = code_.module(range.owner);
  const ModuleOffset offset{address.value - range.start + module.file_offset,
                            address.role == Address::Role::return_address};
  // One recording may have both unwound stacks and chains of frame pointers, and only the first show inlined calls.
  const std::uint64_t ways = (module.shows_inlined_calls ? 2U : 0U) + (offset.is_return_address ? 1U : 0U);
  const PairKey key{offset.bytes, std::uint64_t{file.id} * 4 + ways};
  return symbolized_.find_or_make(key, [&] { return ask_symbolizer(module, offset, file.unnamed); });
}

LocationChain AddressLocations::ask_symbolizer(const CodeModule& module, ModuleOffset offset, FrameId unnamed) {
  scratch_.clear();
  symbolizer_.symbolize(module, offset, scratch_);
  if (scratch_.empty()) return {unnamed};
  std::vector<FrameId> ids;
  ids.reserve(scratch_.size());
  for (Frame& frame : scratch_) {
    set_module(frame, module.name, module.path, module.build_id);
    // Only the trace knows whether native code is the kernel's or the system's.
    if (frame.kind == FrameKind::native) frame.kind = module.kind;
    ids.push_back(frames_.intern(frame));
  }
  if (ids.size() == 1) return {ids.front()};
  inlined_.emplace_back(ids.begin() + 1, ids.end());
  return {ids.front(), static_cast<std::uint32_t>(inlined_.size() - 1)};
}

AddressLocations::ModuleFile AddressLocations::file_of(const CodeRange& range) {
  return module_files_.find_or_make({range.owner, 0}, [&] {
    const CodeModule& module = code_.module(range.owner);
    const std::string& identity = module.build_id.empty() ? module.path : module.build_id;
    const auto next_id = static_cast<std::uint32_t>(file_ids_.size());
    const std::uint32_t id = file_ids_.try_emplace({module.name, identity, module.kind}, next_id).first->second;
    Frame shown;
    set_module(shown, module.name, module.path, module.build_id);
    // A frame with no name needs its build id most, since that is what finds its symbols.
    Frame unnamed = frames_[frames_.unnamed(shown.module, module.kind, shown.module_path)];
    unnamed.build_id = module.build_id;
    return ModuleFile{id, symbolizer_.has_symbols(module), frames_.intern(unnamed)};
  });
}

// A trace writes one module's name in several letter cases, and its path in several forms, such as \SystemRoot\ and
// \Device\HarddiskVolume2\Windows\ on Windows. The first of each that is met stands for all.
void AddressLocations::set_module(Frame& frame, std::string_view name, std::string_view path,
                                  std::string_view build_id) {
  const std::string& shown_name = module_names_.try_emplace(to_lower(name), name).first->second;
  frame.module = shown_name;
  frame.build_id = build_id;
  if (!path.empty())
    frame.module_path = module_paths_.try_emplace({shown_name, std::string(build_id)}, path).first->second;
}

}  // namespace t2s
