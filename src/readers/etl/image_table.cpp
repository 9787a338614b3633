#include "image_table.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "kernel_events.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"

namespace t2s::etl {

void ImageTable::read_image(const Event& event, CodeChange change) {
  ByteCursor payload = event.payload;
  const std::uint64_t base = payload.pointer(event.pointer_size);
  const std::uint64_t size = payload.pointer(event.pointer_size);
  const std::uint32_t pid = payload.u32();
  // Before the path come a checksum, a link time, a u32 of flags, the preferred base and four reserved u32.
  const std::size_t before_path = 7 * sizeof(std::uint32_t) + event.pointer_size;
  const std::string path = payload.skip(before_path).utf16_string();
  const std::string lowered = to_lower(path);

  CodeModule image{std::string(module_name_of(lowered)), FrameKind::native, path};
  image.shows_inlined_calls = needs_.readable;
  image.wants_lines = needs_.readable && needs_.lines;
  if (contains(lowered, "\\windows\\") || lowered.starts_with("\\systemroot\\")) image.kind = FrameKind::system;
  if (image.name.ends_with(".ni")) image.kind = FrameKind::managed;
  if (is_kernel_address(base, event.pointer_size)) image.kind = FrameKind::kernel;
  // The kernel's images are listed under the idle process.
  const ProcessId process = pid == idle_pid ? CodeMap::kernel : tasks_.process(pid);
  if (pid != idle_pid && image.kind != FrameKind::kernel && lowered.ends_with(".exe"))
    tasks_.note_program(process, module_name_of(path));
  const std::uint32_t module = code_.add_image(process, {base, size, change}, std::move(image));
  bases_[{pid, base}].images.push_back({event.ticks, module});
}

void ImageTable::read_identity(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint64_t base = payload.pointer(event.pointer_size);
  const std::uint32_t pid = payload.u32();
  PdbIdentity identity;
  identity.guid = read_guid(payload);
  identity.age = payload.u32();
  identity.name = base_name(payload.c_string());
  bases_[{pid, base}].identities[event.ticks] = std::move(identity);
  has_identities_ = true;
}

bool ImageTable::held_one_image(const BaseAddress& base) const {
  const PdbIdentity& identity = base.identities.begin()->second;
  const std::string& name = code_.module(base.images.front().module).name;
  return std::all_of(base.identities.begin(), base.identities.end(),
                     [&](const auto& entry) { return entry.second == identity; }) &&
         std::all_of(base.images.begin(), base.images.end(),
                     [&](const ImageEvent& image) { return code_.module(image.module).name == name; });
}

// An identity has the time of its image's event. Where only one image ever lay, the time does not matter.
void ImageTable::finish() {
  for (const BaseAddress& base : bases_.values()) {
    if (base.identities.empty() || base.images.empty()) continue;
    const bool any_time_fits = held_one_image(base);
    for (const ImageEvent& image : base.images) {
      const auto identity = any_time_fits ? base.identities.begin() : base.identities.find(image.ticks);
      if (identity != base.identities.end()) code_.module(image.module).set_pdb(identity->second);
    }
  }
}

}  // namespace t2s::etl
