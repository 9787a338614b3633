#include "trace2speedscope/symbols/code_map.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

bool earlier(const CodeRange& a, const CodeRange& b) { return a.sighting.time < b.sighting.time; }

// The owner between two neighbouring sightings, either of which may be missing. A load vouches for the time after it
// and an unload for the time before. With only one side known, nothing suggests that the owner ever changed.
const CodeRange* owner_between(const CodeRange* before, const CodeRange* after) {
  if (before == nullptr) return after;
  if (after == nullptr || before->sighting.begins) return before;
  return after->sighting.begins ? nullptr : after;
}

}  // namespace

void CodeMap::add_function(ProcessId process, CodeRange range, const Frame& frame,
                           std::optional<std::uint64_t> module_id) {
  const auto size_of = [](std::string_view text) { return static_cast<std::uint32_t>(text.size()); };
  range.owner = static_cast<std::uint32_t>(functions_.size());
  spaces_[process].functions.push_back(range);
  functions_.push_back({function_text_.size(), size_of(frame.name), size_of(frame.signature), size_of(frame.module),
                        frame.kind, module_id});
  function_text_.append(frame.name).append(frame.signature).append(frame.module);
}

void CodeMap::add_managed_module(ProcessId process, std::uint64_t id, Sighting sighting, std::string name) {
  spaces_[process].managed_modules[id].push_back({0, 0, sighting, static_cast<std::uint32_t>(module_names_.size())});
  module_names_.push_back(std::move(name));
}

std::uint32_t CodeMap::add_image(ProcessId process, CodeRange range, CodeImage image) {
  range.owner = static_cast<std::uint32_t>(images.size());
  spaces_[process].images.push_back(range);
  images.push_back(std::move(image));
  return range.owner;
}

void CodeMap::sort() {
  const auto lower = [](const CodeRange& a, const CodeRange& b) {
    return a.start != b.start ? a.start < b.start : a.owner < b.owner;
  };
  for (auto& [process, space] : spaces_) {
    std::sort(space.functions.begin(), space.functions.end(), lower);
    std::sort(space.images.begin(), space.images.end(), lower);
    for (auto& [id, sightings] : space.managed_modules) std::stable_sort(sightings.begin(), sightings.end(), earlier);
  }
}

const AddressSpace& CodeMap::space(ProcessId process) const {
  static const AddressSpace empty;
  const auto found = spaces_.find(process);
  return found == spaces_.end() ? empty : found->second;
}

Frame CodeMap::frame_of(const AddressSpace& space, const CodeRange& range) const {
  const CodeFunction& function = functions_[range.owner];
  const std::string_view text = std::string_view(function_text_).substr(function.text_offset);
  Frame frame{text.substr(0, function.name_size), text.substr(function.name_size, function.signature_size),
              text.substr(std::size_t{function.name_size} + function.signature_size, function.module_size),
              function.kind};
  if (!function.module_id) return frame;

  frame.module = unknown_module;
  const auto found = space.managed_modules.find(*function.module_id);
  if (found == space.managed_modules.end()) return frame;
  const std::vector<CodeRange>& sightings = found->second;
  // At one instant, a module comes before its methods and goes after them.
  const auto after = range.sighting.begins ? std::upper_bound(sightings.begin(), sightings.end(), range, earlier)
                                           : std::lower_bound(sightings.begin(), sightings.end(), range, earlier);
  const CodeRange* before = after == sightings.begin() ? nullptr : &*(after - 1);
  const CodeRange* module = owner_between(before, after == sightings.end() ? nullptr : &*after);
  if (module == nullptr) module = before;
  if (module != nullptr && !module_names_[module->owner].empty()) frame.module = module_names_[module->owner];
  return frame;
}

const std::vector<Ownership>& RangeSweep::owners_of(std::uint64_t address) {
  if (address < same_until_) return owners_;
  ++changes_;
  const auto misses = [address](const CodeRange* range) { return address - range->start >= range->size; };
  const auto by_time = [](const CodeRange* a, const CodeRange* b) { return earlier(*a, *b); };
  std::erase_if(covering_, misses);
  const auto old_count = static_cast<std::ptrdiff_t>(covering_.size());
  for (; next_ < ranges_.size() && ranges_[next_].start <= address; ++next_) {
    if (!misses(&ranges_[next_])) covering_.push_back(&ranges_[next_]);
  }
  std::stable_sort(covering_.begin() + old_count, covering_.end(), by_time);
  std::inplace_merge(covering_.begin(), covering_.begin() + old_count, covering_.end(), by_time);

  same_until_ = next_ < ranges_.size() ? ranges_[next_].start : UINT64_MAX;
  for (const CodeRange* range : covering_) same_until_ = std::min(same_until_, range->start + range->size);
  owners_.clear();
  if (!covering_.empty()) owners_.push_back({INT64_MIN, covering_.front()});
  for (std::size_t place = 0; place < covering_.size(); ++place) {
    const Nanos from = covering_[place]->sighting.time;
    if (from == INT64_MAX) break;
    if (owners_.back().from == from) owners_.pop_back();
    owners_.push_back(
        {from, owner_between(covering_[place], place + 1 < covering_.size() ? covering_[place + 1] : nullptr)});
  }
  // Of several that begin together, the one that wins also stands for the time before.
  if (owners_.size() > 1 && covering_.front()->sighting.begins && owners_[1].from == covering_.front()->sighting.time) {
    owners_.front().range = owners_[1].range;
  }
  return owners_;
}

std::string_view module_name_of(std::string_view path) {
  std::string_view name = base_name(path);
  if (!remove_suffix_any_case(name, ".dll")) remove_suffix_any_case(name, ".exe");
  return name;
}

}  // namespace t2s
