// Decodes a record of the types mmap and mmap2.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "layout.hpp"

namespace t2s::perf {

// The kernel's own mapping is called [kernel.kallsyms]_text, and has the address of that symbol for its file offset.
constexpr std::string_view kernel_path = "[kernel.kallsyms]";

struct MappingRecord {
  std::int64_t pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string build_id{};
  bool is_executable = true;
  bool is_android_jit = false;
  std::string_view path{};
};

MappingRecord read_mapping(const Record& record);

}  // namespace t2s::perf
