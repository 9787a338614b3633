#include "trace2speedscope/symbols/code_map.hpp"

#include <algorithm>
#include <utility>

#include "range_sweep.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

CodeMap::Function& CodeMap::append_function(ProcessId process, CodeRange range, const Frame& frame) {
  const auto size_of = [](std::string_view text) { return static_cast<std::uint32_t>(text.size()); };
  range.owner = static_cast<std::uint32_t>(functions_.size());
  spaces_[process].functions.push_back(range);
  functions_.push_back({.text_offset = function_text_.size(),
                        .name_size = size_of(frame.name),
                        .signature_size = size_of(frame.signature),
                        .overload_size = size_of(frame.overload),
                        .kind = frame.kind});
  function_text_.append(frame.name).append(frame.signature).append(frame.overload);
  return functions_.back();
}

CodeRange CodeMap::append_module(CodeRange range, CodeModule module) {
  range.owner = static_cast<std::uint32_t>(modules_.size());
  range.is_module = true;
  modules_.push_back(std::move(module));
  return range;
}

void CodeMap::add_function(ProcessId process, CodeRange range, const Frame& frame) {
  append_function(process, range, frame).details = static_cast<std::uint32_t>(details_.size());
  details_.push_back({shared_text_.intern(frame.module), shared_text_.intern(frame.module_path),
                      shared_text_.intern(frame.build_id), shared_text_.intern(frame.file), frame.first_line,
                      frame.column});
}

void CodeMap::add_method(ProcessId process, CodeRange range, const Frame& frame, MethodSource source) {
  Function& method = append_function(process, range, frame);
  method.is_method = true;
  method.is_precompiled = source.is_precompiled;
  method.token = source.token;
  method.module_id = source.module_id;
}

void CodeMap::add_il_map(ProcessId process, const CodeRange& range, MethodSource source, IlMap map) {
  if (source.is_unoptimised) map.set_unoptimised();
  spaces_[process].il_maps.try_emplace({range.start, range.size, source.module_id, source.token}, std::move(map));
}

void CodeMap::add_managed_module(ProcessId process, std::uint64_t module_id, CodeChange change, CodeModule module) {
  spaces_[process].managed_modules[module_id].push_back(append_module({.change = change}, std::move(module)));
}

std::uint32_t CodeMap::add_image(ProcessId process, CodeRange range, CodeModule module) {
  has_images_ = true;
  return spaces_[process].images.emplace_back(append_module(range, std::move(module))).owner;
}

void CodeMap::add_mapping(ProcessId process, CodeRange range, CodeModule module) {
  has_mappings_ = true;
  spaces_[process].functions.push_back(append_module(range, std::move(module)));
}

// The sorts are stable because, of two ranges with one start and one time, the one that was added later wins.
void CodeMap::sort() {
  const auto starts_lower = [](const CodeRange& a, const CodeRange& b) { return a.start < b.start; };
  for (auto& [process, space] : spaces_) {
    std::stable_sort(space.functions.begin(), space.functions.end(), starts_lower);
    std::stable_sort(space.images.begin(), space.images.end(), starts_lower);
    for (auto& [id, changes] : space.managed_modules) std::stable_sort(changes.begin(), changes.end(), changed_earlier);
  }
}

bool CodeMap::has_elf_modules() const {
  return std::any_of(modules_.begin(), modules_.end(), [](const CodeModule& module) { return module.is_elf; });
}

const AddressSpace& CodeMap::space(ProcessId process) const {
  static const AddressSpace empty;
  const auto found = spaces_.find(process);
  return found == spaces_.end() ? empty : found->second;
}

Frame CodeMap::function_of(const AddressSpace& space, const CodeRange& range) const {
  const Function& function = functions_[range.owner];
  const std::string_view text = std::string_view(function_text_).substr(function.text_offset);
  Frame frame{
      .name = text.substr(0, function.name_size),
      .signature = text.substr(function.name_size, function.signature_size),
      .kind = function.kind,
      .overload = text.substr(std::size_t{function.name_size} + function.signature_size, function.overload_size)};
  if (!function.is_method) {
    const Details& details = details_[function.details];
    frame.module = shared_text_[details.module];
    frame.module_path = shared_text_[details.module_path];
    frame.build_id = shared_text_[details.build_id];
    frame.file = shared_text_[details.file];
    frame.first_line = details.first_line;
    frame.column = details.column;
  } else if (const CodeModule* owner = module_of_method(space, range); owner != nullptr && !owner->name.empty()) {
    frame.module = owner->name;
    frame.module_path = owner->path;
    frame.build_id = owner->build_id;
  } else {
    frame.module = unknown_module_;
  }
  return frame;
}

std::optional<CompiledMethod> CodeMap::method_of(const AddressSpace& space, const CodeRange& range) const {
  if (!wants_lines_ || range.is_module) return std::nullopt;
  const Function& function = functions_[range.owner];
  if (!function.is_method || function.token == 0) return std::nullopt;
  const CodeModule* assembly = module_of_method(space, range);
  if (assembly == nullptr || assembly->name.empty()) return std::nullopt;
  const auto map = space.il_maps.find({range.start, range.size, function.module_id, function.token});
  return CompiledMethod{assembly, function.token, map == space.il_maps.end() ? nullptr : &map->second,
                        function.is_precompiled};
}

// The runtime gives the id of an unloaded module to the next one, so the method's time decides which is meant.
const CodeModule* CodeMap::module_of_method(const AddressSpace& space, const CodeRange& range) const {
  const auto found = space.managed_modules.find(functions_[range.owner].module_id);
  if (found == space.managed_modules.end()) return nullptr;
  const std::vector<CodeRange>& changes = found->second;
  // At one instant, a module is loaded before its methods and unloaded after them.
  const auto next = range.change.is_load ? std::upper_bound(changes.begin(), changes.end(), range, changed_earlier)
                                         : std::lower_bound(changes.begin(), changes.end(), range, changed_earlier);
  const CodeRange* before = next == changes.begin() ? nullptr : &*(next - 1);
  const CodeRange* owner = owner_between(before, next == changes.end() ? nullptr : &*next);
  if (owner == nullptr) owner = before;
  return owner == nullptr ? nullptr : &modules_[owner->owner];
}

std::string_view module_name_of(std::string_view path) {
  std::string_view name = base_name(path);
  if (!remove_suffix_any_case(name, ".dll")) remove_suffix_any_case(name, ".exe");
  return name;
}

}  // namespace t2s
