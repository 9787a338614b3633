// The PDBs of .NET compilers: from a method and an offset in its IL to a line of source. See PortablePdb-Metadata.md in
// dotnet/runtime, and ECMA-335 II.24 for the container.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/source.hpp"

namespace t2s {

// The IL from this offset up to the next point came from that line.
struct SequencePoint {
  std::uint32_t il_offset = 0;
  std::uint32_t document = 0;
  std::uint32_t line = 0;
};

// Every function here throws if the file is damaged. A method is checked only when it is asked for.
class PortablePdb {
 public:
  static constexpr std::size_t most_bytes = 512 * limits::mebibyte;

  // Reads little of the file, so that one of another build costs nothing.
  static std::string guid_of(const Storage& file);

  explicit PortablePdb(const Storage& file);

  // By IL offset, without the hidden points, which mark what the compiler added. `token` is a MethodDef's.
  [[nodiscard]] std::vector<SequencePoint> sequence_points(std::uint32_t token) const;
  // For an async method or an iterator, the token of the MoveNext that its body went into.
  [[nodiscard]] std::optional<std::uint32_t> body_of(std::uint32_t token) const;
  // The path on the machine that compiled it.
  [[nodiscard]] std::string document_path(std::uint32_t document) const;

 private:
  struct Method {
    std::uint32_t document;  // 0 if its points lie in several
    std::uint32_t points;    // a blob
  };
  void read_tables(ByteCursor tables, std::uint32_t assembly_methods);
  [[nodiscard]] ByteCursor blob(std::uint32_t offset) const;

  std::string blobs_;
  std::uint64_t blobs_origin_ = 0;
  // Rows count from 1, and these vectors from 0.
  std::vector<std::uint32_t> document_names_;  // blobs
  std::vector<Method> methods_;
  std::map<std::uint32_t, std::uint32_t> bodies_;  // from row to row
};

}  // namespace t2s
