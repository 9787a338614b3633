// The container of a PDB: numbered streams, each scattered over blocks. See llvm/docs/PDB/MsfFile.rst in LLVM.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "trace2speedscope/io/source.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"

namespace t2s {

// The stream that describes the modules and sections, which Microsoft calls DBI.
constexpr std::size_t debug_information_stream = 3;

// Every member function throws if the file is damaged.
class MsfFile {
 public:
  explicit MsfFile(std::shared_ptr<const Storage> storage);

  // Empty for a stream that is absent.
  [[nodiscard]] std::string stream(std::size_t number, std::size_t most_bytes = SIZE_MAX) const;
  // The name is left empty, since a PDB does not hold its own.
  [[nodiscard]] PdbIdentity identity() const;

 private:
  struct Stream {
    std::uint32_t size = 0;
    std::size_t block_list = 0;  // the offset of its block numbers in the directory
  };
  void list_streams();
  [[nodiscard]] std::string gather(ByteCursor block_numbers, std::uint64_t size) const;

  std::shared_ptr<const Storage> storage_;
  std::uint32_t block_size_ = 0;
  std::string directory_;
  std::vector<Stream> streams_;
};

}  // namespace t2s
