#include "jit_maps.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

std::optional<std::uint64_t> hex_in(std::string_view word) {
  remove_prefix(word, "0x");
  return parse_integer<std::uint64_t>(word, 16);
}

}  // namespace

void JitMap::add_line(std::string_view line) {
  const auto start = hex_in(take_word(line));
  const auto size = hex_in(take_word(line));
  const std::string_view name = trim(line);
  // Old runtimes list each precompiled image as one entry, which names no function.
  if (!start || !size || *start + *size <= *start || name.empty() || name.ends_with(".dll")) return;
  code_.add_function(ProcessId{}, {*start, *size, CodeChange::load(++lines_)}, {.name = name, .kind = FrameKind::jit});
}

std::optional<std::string_view> JitMap::find(std::uint64_t address) {
  if (!snapshot_) snapshot_.emplace(code_, ProcessId{});
  const std::optional<Frame> function = snapshot_->function_at(address);
  return function ? std::optional(function->name) : std::nullopt;
}

std::optional<std::int64_t> pid_of_map(std::string_view path) {
  std::string_view name = base_name(path);
  return remove_prefix(name, "perf-") && remove_suffix(name, ".map") ? parse_integer<std::int64_t>(name) : std::nullopt;
}

JitMaps::JitMaps(const Listing& companions, Diagnostics& diagnostics)
    : diagnostics_(diagnostics),
      companions_(companions),
      empty_(!companions.has_extension(".map") && !companions.has_extension(".r2rmap")) {}

template <class Take>
void JitMaps::read_lines(const std::string& name, Take take) {
  const std::vector<const Member*> files = companions_.named(name);
  if (files.empty()) return;
  try {
    Content content = files.back()->open(false);
    LineReader lines(content.input());
    while (const auto line = lines.next()) {
      // The whole file would else be the name of its first function.
      if (lines.line_number() == 1 && contains(*line, "\r"))
        throw Error("its lines end in a carriage return alone; change them with `tr '\\r' '\\n'`");
      take(*line);
    }
    if (const auto& damage = content.input().damage()) diagnostics_.damage(*damage);
  } catch (const Error& error) {
    diagnostics_.warn(formatted("cannot read the map {}: {}", files.back()->name, error.message()));
  }
}

JitMap& JitMaps::map_named(const std::string& name) {
  const auto entry = maps_.try_emplace(name);
  if (entry.second) read_lines(name, [&](std::string_view line) { entry.first->second.add_line(line); });
  return entry.first->second;
}

// perfinfo-PID.map has lines of ImageLoad;path;{guid};base
JitMaps::Image JitMaps::image_in(std::int64_t pid, std::string_view file_name) {
  const auto entry = images_.try_emplace(pid);
  std::map<std::string, Image>& images = entry.first->second;
  if (entry.second) {
    read_lines(formatted("perfinfo-{}.map", pid), [&](std::string_view line) {
      const std::vector<std::string_view> fields = split(line, ';');
      if (fields.size() < 3) return;
      images[to_lower(base_name(fields[1]))] = {to_lower(fields[2]),
                                                fields.size() > 3 ? hex_in(fields[3]).value_or(0) : 0};
    });
  }
  return images[std::string(file_name)];
}

std::optional<std::string_view> JitMaps::find_precompiled(const FrameLine& frame, std::int64_t pid) {
  const std::string file_name = to_lower(base_name(frame.module));
  std::string_view stem = file_name;
  if (!remove_suffix(stem, ".dll") && !remove_suffix(stem, ".exe")) return std::nullopt;
  remove_suffix(stem, ".ni");
  const Image image = image_in(pid, file_name);
  for (const std::string& name : {formatted("{}.ni.{}.map", stem, image.guid), formatted("{}.ni.r2rmap", stem)}) {
    for (const std::uint64_t address : {frame.address, frame.address - image.base}) {
      if (const auto found = map_named(name).find(address)) return found;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> JitMaps::find(const FrameLine& frame, std::optional<std::int64_t> pid) {
  if (const auto own = pid_of_map(frame.module)) pid = own;
  if (const auto found = find_precompiled(frame, pid.value_or(0))) return found;
  return pid ? find_compiled(frame.address, *pid) : std::nullopt;
}

std::optional<std::string_view> JitMaps::find_compiled(std::uint64_t address, std::int64_t pid) {
  return map_named(formatted("perf-{}.map", pid)).find(address);
}

}  // namespace t2s::perf
