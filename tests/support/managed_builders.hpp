// What source lines for .NET code are made from: portable PDBs, assemblies, and the runtime's events about code.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "file_builders.hpp"
#include "nettrace_builder.hpp"
#include "trace2speedscope/symbols/il_map.hpp"

namespace t2s::test {

struct SourcePoint {
  std::uint32_t il_offset;
  std::uint32_t line;  // 0 for a hidden point
  std::uint32_t document = 1;
};

struct SourceMethod {
  std::vector<SourcePoint> points;
  std::uint32_t move_next = 0;  // the row of the method that holds its body, if it is async
};

// Documents and methods are numbered from 1.
struct PortablePdbContent {
  std::vector<std::string> documents;
  std::vector<SourceMethod> methods;
  std::string_view guid = some_guid;
  bool wide_heaps = false;
};

constexpr std::uint32_t method_token(std::uint32_t row) { return 0x06000000 + row; }

std::string build_portable_pdb(const PortablePdbContent& content);
// A PE file with a debug directory, and with that PDB inside unless it is empty.
std::string build_assembly(std::string_view embedded_pdb, bool has_64_bits = false);

// Each takes 0x100 bytes.
struct CompiledCode {
  std::uint64_t address;
  std::uint32_t row;
  std::string_view name;
  std::vector<IlMap::Entry> map{};  // with none, there is no event of a map
  std::string_view type = "T";
  std::uint64_t module = 1;
  bool is_precompiled = false;
  std::uint32_t tier = 0;  // as the runtime numbers them
};

struct CodeEvent {
  std::uint16_t id;
  std::string payload;
};

// A run of the assembly App, with System.Linq as module 2.
struct ManagedRun {
  std::vector<CompiledCode> code;
  // One sample a millisecond.
  std::vector<Addresses> samples;
  std::string assembly_path = R"(Q:\run\App.dll)";
  std::string pdb_path = R"(Q:\obj\App.pdb)";
  bool in_rundown = true;  // or else the code is described as it is loaded

  [[nodiscard]] std::vector<CodeEvent> code_events() const;
  [[nodiscard]] std::string nettrace() const;
  [[nodiscard]] std::string etl() const;
};

// These two belong together. Main calls Work from its lines 11 and 12, and Work calls into System.Linq from line 22.
ManagedRun managed_run_specimen();
PortablePdbContent portable_pdb_specimen();

}  // namespace t2s::test
