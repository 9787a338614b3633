#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/readers/clr_events.hpp"

namespace t2s::clr {
namespace {

constexpr std::uint32_t method_begins = 143;
constexpr std::uint32_t method_ends = 144;

std::uint32_t module_begins(Provider provider) { return provider == Provider::runtime ? 152 : 153; }
std::uint32_t module_ends(Provider provider) { return module_begins(provider) + 1; }

}  // namespace

bool CodeEvents::wants(Provider provider, std::uint32_t id) {
  return id == method_begins || id == method_ends || id == module_begins(provider) || id == module_ends(provider);
}

bool CodeEvents::read(const Event& event, ProcessId process) {
  const bool begins = event.id == method_begins || event.id == module_begins(event.provider);
  const bool is_rundown = event.provider == Provider::rundown;
  const Sighting whole_trace = begins ? Sighting::at_start() : Sighting::at_end();
  const Sighting sighting = is_rundown ? whole_trace : Sighting{event.time, begins};
  if (event.id != method_begins && event.id != method_ends) {
    read_module(event.payload, process, sighting);
    return false;
  }
  read_method(event.payload, process, sighting);
  return !is_rundown;
}

void CodeEvents::read_method(ByteCursor payload, ProcessId process, Sighting sighting) {
  // Mono sets both on its wrappers and dynamic methods, which have real names.
  constexpr std::uint32_t compiled = 0x8;
  constexpr std::uint32_t runtime_stub = 0x10;
  const std::uint64_t module_id = payload.skip(8).u64();
  const std::uint64_t start = payload.u64();
  const std::uint32_t size = payload.u32();
  const std::uint32_t flags = payload.skip(4).u32();
  if ((flags & (runtime_stub | compiled)) == runtime_stub) return;

  name_.clear();
  signature_.clear();
  append_utf16_as_utf8(payload.utf16_units(), name_);
  name_ += '.';
  append_utf16_as_utf8(payload.utf16_units(), name_);
  append_utf16_as_utf8(payload.utf16_units(), signature_);
  signature_.erase(0, signature_.find('('));
  code_.add_function(process, {start, size, sighting}, {name_, signature_, {}, FrameKind::managed}, module_id);
}

void CodeEvents::read_module(ByteCursor payload, ProcessId process, Sighting sighting) {
  const std::uint64_t id = payload.u64();
  const std::string il_path = payload.skip(16).utf16_string();
  std::string_view name = module_name_of(il_path);
  if (il_path == payload.utf16_string()) remove_suffix_any_case(name, ".ni");
  code_.add_managed_module(process, id, sighting, lower_case_modules_ ? to_lower(name) : std::string(name));
}

}  // namespace t2s::clr
