#include "mini_debug_info.hpp"

#ifdef T2S_HAS_DWARF
#include <lzma.h>

#include <memory>
#include <string>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"

std::optional<t2s::elf::ElfFile> t2s::elf::mini_debug_info_of(const ElfFile& file) {
  const Section* section = file.section(".gnu_debugdata");
  if (section == nullptr) return std::nullopt;
  const std::string packed = file.bytes_of(*section);
  lzma_stream stream{};
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> ender(&stream, lzma_end);
  lzma_ret status = lzma_stream_decoder(&stream, limits::inflation_allowance, 0);
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::string bytes;
  while (status == LZMA_OK && bytes.size() < limits::inflation_allowance) {
    bytes.resize(bytes.size() + 64 * limits::kibibyte);
    stream.next_out = reinterpret_cast<std::uint8_t*>(bytes.data()) + stream.total_out;
    stream.avail_out = bytes.size() - stream.total_out;
    status = lzma_code(&stream, LZMA_FINISH);
  }
  if (status != LZMA_STREAM_END)
    throw Error::at_offset(section->offset, "the section .gnu_debugdata is damaged, or over the limit of 128 MiB");
  bytes.resize(stream.total_out);
  return ElfFile(memory_storage(std::move(bytes)), file.name());
}

#else

std::optional<t2s::elf::ElfFile> t2s::elf::mini_debug_info_of(const ElfFile& /*file*/) { return std::nullopt; }

#endif
