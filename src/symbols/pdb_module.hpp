// What one object file left in a PDB: its line tables, where its inlined functions start, and its procedures' records.
// See cvinfo.h in microsoft/microsoft-pdb, from DEBUG_S_SUBSECTION_TYPE on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pdb_procedure.hpp"
#include "trace2speedscope/symbols/pdb.hpp"

namespace t2s {

// Every member function throws if the module is damaged.
class PdbModule {
 public:
  struct Line {
    std::uint32_t file = 0;    // for name_of_file()
    std::uint32_t number = 0;  // 0 for code that belongs to no line
  };
  // With link-time code generation, a function's id may be one that another module exports.
  struct Import {
    std::uint32_t module_name = 0;  // in the PDB's strings
    std::uint32_t local_id = 0;
  };

  PdbModule(const Pdb& pdb, const MsfFile& file, const Pdb::Module& module);

  [[nodiscard]] std::optional<Line> start_of(const Pdb::Symbol& procedure) const;
  [[nodiscard]] std::optional<Line> line_at(const Pdb::Symbol& procedure, std::uint32_t offset) const;
  [[nodiscard]] std::optional<Line> start_of_inlined(std::uint32_t function) const;
  // An offset in the PDB's strings.
  [[nodiscard]] std::uint32_t name_of_file(std::uint32_t file) const;
  const InlineSites& sites_of(const Pdb::Symbol& procedure);

  // Empty for an id that is the PDB's own.
  [[nodiscard]] std::optional<Import> import_of(std::uint32_t function) const;
  [[nodiscard]] std::optional<std::uint32_t> exported_as(std::uint32_t local_id) const;

 private:
  struct Row {
    std::uint32_t offset = 0;
    Line line;
  };
  // The lines of one piece of code, which is usually one procedure.
  struct Table {
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    std::vector<Row> rows{};
  };
  [[nodiscard]] const Table* table_at(const Pdb::Symbol& procedure, std::uint32_t offset) const;
  void read_table(const Pdb& pdb, ByteCursor table);
  void read_inlined_starts(ByteCursor entries);
  void read_imports(ByteCursor modules);
  void number_folded_procedures();

  std::string symbols_;
  std::string files_;
  std::vector<Table> tables_;
  std::map<std::uint32_t, Line> inlined_starts_;
  std::vector<std::vector<Import>> imports_;
  std::map<std::uint32_t, std::uint32_t> exports_;
  // Both are by the position of a procedure's record.
  std::map<std::uint32_t, std::size_t> folded_before_;
  std::map<std::uint32_t, InlineSites> sites_;
};

}  // namespace t2s
