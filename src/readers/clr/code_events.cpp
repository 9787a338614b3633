#include "code_events.hpp"

#include <array>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::clr {
namespace {

enum class Subject : std::uint8_t { method, module };
enum class When : std::uint8_t { load, unload, at_start, at_end };

struct CodeEventType {
  Provider provider;
  std::uint32_t id;
  Subject subject;
  When when;
};

constexpr std::array<CodeEventType, 12> code_event_types{{
    {Provider::rundown, rundown_event::method_at_end, Subject::method, When::at_end},
    {Provider::rundown, rundown_event::method_at_start, Subject::method, When::at_start},
    {Provider::rundown, rundown_event::module_at_end, Subject::module, When::at_end},
    {Provider::rundown, rundown_event::module_at_start, Subject::module, When::at_start},
    {Provider::runtime, runtime_event::method_load, Subject::method, When::load},
    {Provider::runtime, runtime_event::method_unload, Subject::method, When::unload},
    {Provider::runtime, runtime_event::module_load, Subject::module, When::load},
    {Provider::runtime, runtime_event::module_unload, Subject::module, When::unload},
    {Provider::runtime, runtime_event::method_at_start, Subject::method, When::at_start},
    {Provider::runtime, runtime_event::method_at_end, Subject::method, When::at_end},
    {Provider::runtime, runtime_event::module_at_start, Subject::module, When::at_start},
    {Provider::runtime, runtime_event::module_at_end, Subject::module, When::at_end},
}};

const CodeEventType* find_type(Provider provider, std::uint32_t id) {
  for (const CodeEventType& type : code_event_types) {
    if (type.provider == provider && type.id == id) return &type;
  }
  return nullptr;
}

CodeChange change_of(When when, Nanos time) {
  if (when == When::at_start) return CodeChange::present_at_start();
  if (when == When::at_end) return CodeChange::present_at_end();
  return when == When::load ? CodeChange::load(time) : CodeChange::unload(time);
}

// The method's own id and its token lie between these fields.
namespace method_layout {
constexpr std::size_t module_id = 8;  // u64
constexpr std::size_t start = 16;     // u64
constexpr std::size_t size = 24;      // u32
constexpr std::size_t flags = 32;     // u32
constexpr std::size_t names = 36;     // three strings: the type, the method and the signature
}  // namespace method_layout

namespace module_layout {
constexpr std::size_t id = 0;      // u64
constexpr std::size_t paths = 24;  // two strings: the IL file and the precompiled file
// Version 2 of the event goes on after the paths, with the IL file's PDB.
constexpr std::size_t pdb_guid_after_paths = 2;
constexpr std::size_t pdb_path_after_paths = 22;  // a string, after the GUID and a u32 age
}  // namespace module_layout

void read_module_pdb(ByteCursor after_paths, CodeModule& module) {
  if (after_paths.left() <= module_layout::pdb_path_after_paths) return;
  ByteCursor fields = after_paths.at(module_layout::pdb_guid_after_paths);
  PdbIdentity identity;
  identity.guid = read_guid(fields);
  identity.age = fields.u32();
  identity.name = base_name(fields.utf16_string());
  if (!identity.name.empty()) module.set_pdb(identity);
}

}  // namespace

bool CodeEvents::wants(Provider provider, std::uint32_t id) { return find_type(provider, id) != nullptr; }

bool CodeEvents::read(const Event& event, ProcessId process) {
  const CodeEventType* type = find_type(event.provider, event.id);
  if (type == nullptr) return false;
  const CodeChange change = change_of(type->when, event.time);
  if (type->subject == Subject::module) {
    read_module(event.payload, process, change);
    return false;
  }
  read_method(event.payload, process, change);
  return type->when == When::load || type->when == When::unload;
}

void CodeEvents::read_method(ByteCursor payload, ProcessId process, CodeChange change) {
  // A stub has no name worth showing. Mono sets both flags on its wrappers and dynamic methods, which do have one.
  constexpr std::uint32_t compiled = 0x8;
  constexpr std::uint32_t runtime_stub = 0x10;
  if ((payload.at(method_layout::flags).u32() & (runtime_stub | compiled)) == runtime_stub) return;

  ByteCursor names = payload.at(method_layout::names);
  name_.clear();
  signature_.clear();
  append_utf16_as_utf8(names.utf16_units(), name_);
  name_ += '.';
  append_utf16_as_utf8(names.utf16_units(), name_);
  append_utf16_as_utf8(names.utf16_units(), signature_);
  // The return type comes before the parameters, and is left out.
  signature_.erase(0, signature_.find('('));
  const CodeRange range{payload.at(method_layout::start).u64(), payload.at(method_layout::size).u32(), change};
  code_.add_method(process, range, {.name = name_, .signature = signature_, .kind = FrameKind::managed},
                   payload.at(method_layout::module_id).u64());
  saw_method_ = true;
}

void CodeEvents::read_module(ByteCursor payload, ProcessId process, CodeChange change) {
  ByteCursor fields = payload.at(module_layout::paths);
  const std::string il_path = fields.utf16_string();
  const std::string precompiled_path = fields.utf16_string();
  std::string_view name = module_name_of(il_path);
  if (il_path == precompiled_path) remove_suffix_any_case(name, ".ni");
  CodeModule module{module_case_ == ModuleCase::lower ? to_lower(name) : std::string(name), FrameKind::managed,
                    il_path};
  read_module_pdb(fields, module);
  code_.add_managed_module(process, payload.at(module_layout::id).u64(), change, std::move(module));
}

}  // namespace t2s::clr
