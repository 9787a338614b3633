// Writes an ETL file with one sample at each byte of each procedure of a PDB, and prints those offsets. The image must
// be smaller than 64 KiB. Usage: sample_every_byte PDB ETL
#include <iostream>
#include <set>

#include "support/etl_builder.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/symbols/pdb.hpp"

int main(int argc, char** argv) try {
  using t2s::test::EtlBuilder;
  if (argc != 3) return 2;
  constexpr std::uint32_t pid = 10;
  constexpr std::uint64_t base = 0x10000;
  const t2s::MsfFile file(t2s::open_storage(argv[1]));
  const t2s::Pdb pdb(file);
  std::set<std::uint32_t> offsets;
  for (const t2s::Pdb::Symbol& procedure : pdb.procedures()) {
    for (std::uint32_t offset = procedure.start; offset < procedure.end; ++offset) offsets.insert(offset);
  }

  EtlBuilder trace;
  const std::string guid = file.stream(1).substr(12, 16);
  trace.image(EtlBuilder::load, pid, base, "program.exe");
  trace.pdb(pid, base, guid, file.identity().age, t2s::file_name_of(argv[1]));
  std::uint64_t time = 0;
  for (const std::uint32_t offset : offsets) {
    trace.at(time += 1000).sample_with_stack(pid, pid + 1, {base + offset});
    std::cout << offset << '\n';
  }
  t2s::OutputFile out(argv[2]);
  out.write(trace.finish());
  out.commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
