// Reading tar archives, as POSIX (ustar and pax) and GNU tar write them. Nothing is ever extracted, so a member's name
// is only text, and links are passed over.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/source.hpp"

namespace t2s {

constexpr std::size_t tar_block_size = 512;

// `head` has a whole block, if there are as many bytes.
bool is_tar(std::string_view head);

struct TarEntry {
  std::string name;
  std::uint64_t offset = 0;  // of its data
  std::uint64_t size = 0;
  bool is_sparse = false;
};

// The regular files of the archive, up to the place where it is cut off or damaged.
std::vector<TarEntry> list_tar(const Storage& archive, Diagnostics& diagnostics);
std::unique_ptr<Source> tar_source(std::shared_ptr<const Storage> archive, const TarEntry& entry);

}  // namespace t2s
