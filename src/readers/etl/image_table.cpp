#include "image_table.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s::etl {

void ImageTable::read_image(const Event& event, Sighting sighting) {
  ByteCursor payload = event.payload;
  const std::uint64_t base = payload.pointer(event.pointer_size);
  const std::uint64_t size = payload.pointer(event.pointer_size);
  const std::uint32_t pid = payload.u32();
  const std::string path = payload.skip(event.pointer_size + std::size_t{28}).utf16_string();
  const std::string lowered = to_lower(path);

  CodeImage image{std::string(module_name_of(lowered)), FrameKind::native, std::nullopt};
  if (contains(lowered, "\\windows\\") || lowered.starts_with("\\systemroot\\")) image.kind = FrameKind::system;
  if (image.module.ends_with(".ni")) image.kind = FrameKind::managed;
  if (is_kernel_address(base, event.pointer_size)) image.kind = FrameKind::kernel;
  const ProcessId process = pid == 0 ? CodeMap::kernel : tasks_.process(pid);
  if (pid != 0 && image.kind != FrameKind::kernel && lowered.ends_with(".exe"))
    tasks_.suggest_name(process, module_name_of(path));
  const std::uint32_t id = code_.add_image(process, {base, size, sighting}, std::move(image));
  sites_[{pid, base}].images.emplace_back(event.ticks, id);
}

void ImageTable::read_identity(const Event& event) {
  ByteCursor payload = event.payload;
  const std::uint64_t base = payload.pointer(event.pointer_size);
  const std::uint32_t pid = payload.u32();
  PdbIdentity identity;
  identity.guid = read_guid(payload);
  identity.age = payload.u32();
  identity.name = base_name(payload.c_string());
  sites_[{pid, base}].identities[event.ticks] = std::move(identity);
  has_identities_ = true;
}

void ImageTable::finish() {
  for (const Site& site : sites_.values()) {
    if (site.identities.empty() || site.images.empty()) continue;
    // An identity has the time of its image's event. Where only one image ever lay, the time does not matter.
    const PdbIdentity& first = site.identities.begin()->second;
    const std::string module = code_.images[site.images.front().second].module;
    const bool unambiguous = std::all_of(site.identities.begin(), site.identities.end(),
                                         [&](const auto& entry) { return entry.second == first; }) &&
                             std::all_of(site.images.begin(), site.images.end(), [&](const auto& entry) {
                               return code_.images[entry.second].module == module;
                             });
    for (const auto& [ticks, image] : site.images) {
      const auto exact = site.identities.find(ticks);
      if (exact != site.identities.end() || unambiguous) code_.images[image].pdb = unambiguous ? first : exact->second;
    }
  }
}

}  // namespace t2s::etl
