#include "trace2speedscope/symbols/pdb_sources.hpp"

#include <map>
#include <optional>
#include <set>

#include "pdb_module.hpp"
#include "pdb_names.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

class PdbSources::Parts {
 public:
  Parts(const Pdb& pdb, const MsfFile& file) : pdb_(pdb), file_(file), names_(file) {}

  std::vector<PdbCall> calls_at(const Pdb::Symbol& procedure, std::uint32_t module_index, std::uint32_t offset) {
    if (damaged_.contains(&procedure)) return {};
    try {
      PdbModule* const module = module_at(module_index);
      return module == nullptr ? std::vector<PdbCall>() : read_calls(*module, procedure, offset);
    } catch (const Error&) {
      damaged_.insert(&procedure);
      throw;
    }
  }

 private:
  // Null for a module without lines, and for one that has proved damaged.
  PdbModule* module_at(std::uint32_t index) {
    const auto [entry, is_new] = modules_.try_emplace(index);
    const Pdb::Module& module = pdb_.modules()[index];
    if (is_new && module.lines_size > 0) entry->second = std::make_unique<PdbModule>(pdb_, file_, module);
    return entry->second.get();
  }

  std::vector<PdbCall> read_calls(PdbModule& module, const Pdb::Symbol& procedure, std::uint32_t offset) {
    const auto position_of = [&](const std::optional<PdbModule::Line>& line) {
      return line ? PdbPosition{names_.string_at(module.name_of_file(line->file)), line->number} : PdbPosition{};
    };
    std::vector<PdbCall> calls{
        {procedure.name, position_of(module.start_of(procedure)), position_of(module.line_at(procedure, offset))}};
    std::size_t name_bytes = 0;
    for (const InlineSites::Range* range : module.sites_of(procedure).ranges_at(offset - procedure.start)) {
      // The time of a call without a name stays with its caller.
      const std::string_view name = name_of(module, range->function);
      if (name.empty()) continue;
      name_bytes += name.size();
      if (name_bytes > limits::name_bytes) throw Error("the calls at one address have names of more than 1 MiB");
      const std::optional<PdbModule::Line> start = module.start_of_inlined(range->function);
      std::optional<PdbModule::Line> point;
      if (start) {
        const std::int64_t line = start->number + range->line_delta;
        point = {range->file.value_or(start->file),
                 line < 0 || line > UINT32_MAX ? 0 : static_cast<std::uint32_t>(line)};
      }
      calls.push_back({name, position_of(start), position_of(point)});
    }
    return calls;
  }

  std::string_view name_of(const PdbModule& module, std::uint32_t function) {
    const std::optional<PdbModule::Import> import = module.import_of(function);
    if (!import) return names_.function(function);
    if (module_indexes_.empty()) {
      for (std::uint32_t index = 0; index < pdb_.modules().size(); ++index)
        module_indexes_.emplace(to_lower(pdb_.modules()[index].name), index);
    }
    const auto index = module_indexes_.find(to_lower(names_.string_at(import->module_name)));
    const PdbModule* const exporter = index == module_indexes_.end() ? nullptr : module_at(index->second);
    const std::optional<std::uint32_t> id =
        exporter == nullptr ? std::nullopt : exporter->exported_as(import->local_id);
    return id ? names_.function(*id) : std::string_view();
  }

  const Pdb& pdb_;
  const MsfFile& file_;
  PdbNames names_;
  std::map<std::uint32_t, std::unique_ptr<PdbModule>> modules_;
  std::map<std::string, std::uint32_t> module_indexes_;  // by their names in lower case
  std::set<const Pdb::Symbol*> damaged_;
};

PdbSources::PdbSources(const Pdb& pdb)
    : pdb_(pdb), parts_(pdb.file() == nullptr ? nullptr : std::make_unique<Parts>(pdb, *pdb.file())) {}

PdbSources::~PdbSources() = default;

std::vector<PdbCall> PdbSources::calls_at(std::uint32_t offset) {
  const Pdb::Symbol* const procedure = pdb_.find(offset);
  const std::optional<std::uint32_t> original = pdb_.original_offset(offset);
  if (!parts_ || procedure == nullptr || !procedure->module || !original) return {};
  return parts_->calls_at(*procedure, *procedure->module, *original);
}

}  // namespace t2s
