// Reading zip archives. zlib inflates; the framing is ours, because Debian 12's minizip misreads Zip64 sizes and no
// version opens an archive that was cut off.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/source.hpp"
#include "zip_format.hpp"

namespace t2s {

inline bool is_zip(std::string_view head) {
  return head.starts_with(zip::local_header_mark) || head.starts_with(zip::end_mark);
}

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
