// Reading gzip and zip. zlib inflates; the zip framing is ours, because Debian 12's minizip misreads Zip64 sizes and no
// version opens an archive that was cut off.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s {

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1F\x8B\x08"); }
inline bool is_zip(std::string_view head) { return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06"); }

// Inflates every member, one after the other.
std::unique_ptr<Source> gzip_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter);
// One raw deflate stream. `subject` is what its faults are said of.
std::unique_ptr<Source> deflate_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter, std::string subject);

struct ZipEntry {
  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = 0;
  // Unknown for a member that was streamed, in an archive that has lost its directory.
  std::optional<std::uint32_t> checksum;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t header_offset = 0;
};

// The files of the archive, without its folders.
std::vector<ZipEntry> list_zip(const Storage& archive, Diagnostics& diagnostics);
std::unique_ptr<Source> zip_source(std::shared_ptr<const Storage> archive, const ZipEntry& entry,
                                   std::shared_ptr<Meter> meter);

}  // namespace t2s
