// Reading gzip and zip.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "trace2speedscope/io/input.hpp"

namespace t2s {

inline bool is_gzip(std::string_view head) { return head.starts_with("\x1F\x8B\x08"); }
inline bool is_zip(std::string_view head) { return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06"); }

// Inflates every member, one after the other.
std::unique_ptr<Source> gzip_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter);

struct ZipEntry {
  std::string name;
  std::uint64_t directory_offset = 0;
  std::uint64_t number = 0;
};

// The files of the archive, without its folders.
std::vector<ZipEntry> list_zip(const std::shared_ptr<const Storage>& archive);
std::unique_ptr<Source> zip_source(std::shared_ptr<const Storage> archive, const ZipEntry& entry,
                                   std::shared_ptr<Meter> meter);

}  // namespace t2s
