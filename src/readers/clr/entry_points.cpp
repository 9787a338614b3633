#include "entry_points.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "method_name.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::clr {
namespace {

// u64 method | type, name and signature as strings | u64 address
constexpr std::uint32_t entry_point_event = 159;
// u64 method | u64 type | u32 token | u32 count of type parameters | u64 module that loaded it | the parameters
constexpr std::uint32_t method_details_event = 72;
constexpr std::size_t details_module_id = 24;

}  // namespace

bool EntryPoints::wants(Provider provider, std::uint32_t id) {
  return provider == Provider::runtime && (id == entry_point_event || id == method_details_event);
}

void EntryPoints::read(const Event& event) {
  ByteCursor fields = event.payload;
  const std::uint64_t id = fields.u64();
  if (event.id == method_details_event) {
    modules_[id] = event.payload.at(details_module_id).u64();
    return;
  }
  Method method{id, event.time, {}, {}};
  read_method_name(fields, method.name);
  read_parameters(fields, method.signature);
  // The address is zero for a method that turned out to have no precompiled code.
  if (const std::uint64_t address = fields.u64(); address != 0) by_address_.try_emplace(address, std::move(method));
}

bool EntryPoints::add_to(CodeMap& code, ProcessId process) const {
  if (!saw_start_ || lost_events_ || by_address_.empty()) return false;
  // This bounds the last method of each assembly.
  constexpr std::uint64_t largest_method = 64 * limits::kibibyte;
  std::map<std::uint64_t, std::uint64_t> known_sizes;
  for (const CodeRange& range : code.space(process).functions) known_sizes[range.start] = range.size;

  for (auto entry = by_address_.begin(); entry != by_address_.end(); ++entry) {
    const auto& [start, method] = *entry;
    const auto above = known_sizes.upper_bound(start);
    if (above != known_sizes.begin() && start - std::prev(above)->first < std::prev(above)->second) continue;
    std::uint64_t size = largest_method;
    if (above != known_sizes.end()) size = std::min(size, above->first - start);
    if (std::next(entry) != by_address_.end()) size = std::min(size, std::next(entry)->first - start);
    const auto module = modules_.find(method.id);
    code.add_method(process, {start, size, CodeChange::load(method.time)},
                    {.name = method.name, .signature = method.signature, .kind = FrameKind::managed},
                    {.module_id = module == modules_.end() ? 0 : module->second, .is_precompiled = true});
  }
  return true;
}

}  // namespace t2s::clr
