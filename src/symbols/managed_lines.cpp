#include "trace2speedscope/symbols/managed_lines.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {

void ManagedLines::load(std::span<const CodeModule* const> modules) {
  std::vector<const CodeModule*> assemblies;
  std::copy_if(modules.begin(), modules.end(), std::back_inserter(assemblies),
               [](const CodeModule* module) { return module->is_assembly && module->pdb; });
  finder_.load_portable(assemblies);
  for (const CodeModule* assembly : assemblies) {
    if (assembly->pdb && finder_.skipped(assembly->pdb->as_portable())) skipped_.insert(*assembly->pdb);
  }
}

void ManagedLines::add_source(const CompiledMethod& method, ModuleOffset offset, Frame& frame) {
  const std::optional<PdbIdentity>& identity = method.assembly->pdb;
  const PortablePdb* pdb = identity ? finder_.loaded_portable(*identity) : nullptr;
  if (pdb == nullptr || method.map == nullptr) note_what_is_missing(method, pdb != nullptr, frame);
  if (!identity || pdb == nullptr) return;
  try {
    if (current_.pdb != pdb || current_.token != method.token) read_points(*pdb, method.token);
    const std::vector<SequencePoint>& points = current_.points;
    if (points.empty()) return;
    frame.file = path_of(points.front().document);
    frame.first_line = points.front().line;

    std::optional<std::uint32_t> il_offset;
    if (method.map != nullptr) il_offset = method.map->il_offset_at(offset.bytes, offset.is_return_address);
    if (current_.is_stub) il_offset = 0;
    if (!il_offset) return;
    // What the compiler added counts for the line before it, as in a stack trace. So an await's machinery has its line.
    const auto after = std::partition_point(points.begin() + 1, points.end(),
                                            [&](const SequencePoint& point) { return point.il_offset <= *il_offset; });
    frame.line_file = path_of((after - 1)->document);
    frame.line = (after - 1)->line;
  } catch (const Error& error) {
    current_.points.clear();
    if (skipped_.insert(*identity).second)
      diagnostics_.warn(
          formatted("skipped some source lines, since {} is damaged: {}", identity->name, error.message()));
  }
}

void ManagedLines::read_points(const PortablePdb& pdb, std::uint32_t token) {
  const std::optional<std::uint32_t> body = pdb.body_of(token);
  current_ = {.pdb = &pdb, .token = token, .is_stub = body.has_value()};
  current_.points = pdb.sequence_points(body.value_or(token));
  if (body && !current_.points.empty()) current_.points.resize(1);
}

const std::string& ManagedLines::path_of(std::uint32_t document) {
  const std::pair key(current_.pdb, document);
  const auto found = paths_.find(key);
  return found != paths_.end() ? found->second : paths_.emplace(key, key.first->document_path(document)).first->second;
}

void ManagedLines::note_what_is_missing(const CompiledMethod& method, bool has_pdb, const Frame& frame) {
  if (origin_of(frame) != Origin::application) return;
  const CodeModule& assembly = *method.assembly;
  if (!assembly.pdb) {
    without_identity_.insert(assembly.name);
    return;
  }
  if (!has_pdb && !skipped_.contains(*assembly.pdb)) without_pdb_.insert(assembly.name);
  if (method.map == nullptr && (has_pdb || !method.is_precompiled))
    (method.is_precompiled ? precompiled_ : without_map_).insert(assembly.name);
}

std::string ManagedLines::why_lines_are_missing() const {
  std::vector<std::string> causes;
  const auto add = [&](const std::set<std::string>& names, std::string_view before, std::string_view after) {
    if (!names.empty())
      causes.push_back(formatted("{}{}{}", before, list_some({names.begin(), names.end()}, 3), after));
  };
  add(without_pdb_, "no PDB was found for ", " (put it beside the trace, or name its folder with --symbols)");
  add(without_identity_, "the trace names no PDB for ", " (build with <DebugType>portable</DebugType>)");
  add(without_map_, "the trace has no IL-to-native maps for methods of ",
      " (use `trace2speedscope record`, or add the runtime's keyword 0x20000 and keep the rundown)");
  add(precompiled_, "methods of ", " ran precompiled (record with DOTNET_ReadyToRun=0)");
  return join(causes, "; ");
}

}  // namespace t2s
