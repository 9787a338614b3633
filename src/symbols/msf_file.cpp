#include "trace2speedscope/symbols/msf_file.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "trace2speedscope/base/error.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic =
    "Microsoft C/C++ MSF 7.00\r\n\x1A"
    "DS\0\0\0"sv;

// These are the offsets of 32-bit fields in the first block, after the magic. The block map lists the blocks that list
// the blocks of the directory.
namespace superblock {
constexpr std::size_t block_size = 32;
constexpr std::size_t block_count = 40;
constexpr std::size_t directory_size = 44;
constexpr std::size_t block_map = 52;
}  // namespace superblock

constexpr std::uint32_t least_block_size = 512;
constexpr std::size_t block_number_size = sizeof(std::uint32_t);

std::uint64_t blocks_for(std::uint64_t bytes, std::uint32_t block_size) {
  return (bytes + block_size - 1) / block_size;
}

}  // namespace

MsfFile::MsfFile(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {
  const std::string head = storage_->bytes_at(0, least_block_size);
  if (head.starts_with("BSJB")) throw Error("it is a portable PDB, which has no native addresses");
  if (head.starts_with("Microsoft MSFZ")) throw Error("it is a compressed PDB (MSFZ), which we do not read");
  if (!head.starts_with(magic)) throw Error("it is not a PDB");
  const ByteCursor fields(head);
  block_size_ = fields.at(superblock::block_size).u32();
  if (!std::has_single_bit(block_size_) || block_size_ < least_block_size)
    fields.at(superblock::block_size).fail("it has an impossible block size");
  const std::uint64_t block_count = fields.at(superblock::block_count).u32();
  if (block_count * block_size_ > storage_->size()) throw Error("it is cut off");
  const std::uint32_t directory_size = fields.at(superblock::directory_size).u32();
  const std::string directory_blocks =
      gather(fields.at(superblock::block_map), block_number_size * blocks_for(directory_size, block_size_));
  directory_ = gather(ByteCursor(directory_blocks), directory_size);
  list_streams();
}

// The directory holds the number of streams, then the size of each, and then the block numbers of each.
void MsfFile::list_streams() {
  constexpr std::uint32_t absent = UINT32_MAX;
  ByteCursor directory(directory_);
  const std::uint64_t stream_count = directory.u32();
  std::uint64_t blocks_used = 0;
  for (ByteCursor sizes = directory.take(stream_count * sizeof(std::uint32_t)); !sizes.at_end();) {
    const std::uint32_t size = sizes.u32();
    streams_.push_back({size == absent ? 0 : size, directory.position()});
    const std::uint64_t blocks = blocks_for(streams_.back().size, block_size_);
    directory.skip(block_number_size * blocks);
    blocks_used += blocks;
  }
  if (blocks_used * block_size_ > storage_->size()) throw Error("its streams are larger than the file");
}

std::string MsfFile::gather(ByteCursor block_numbers, std::uint64_t size) const {
  if (size > storage_->size()) throw Error("a stream is larger than the file");
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size; done += block_size_) {
    const std::span<char> part = std::span(bytes).subspan(done, std::min<std::size_t>(block_size_, size - done));
    const std::uint64_t offset = std::uint64_t{block_numbers.u32()} * block_size_;
    if (storage_->read_at(offset, part) < part.size())
      throw Error::at_offset(offset, "a block lies past the end of the file");
  }
  return bytes;
}

std::string MsfFile::stream(std::size_t number, std::size_t most_bytes) const {
  if (number >= streams_.size()) return {};
  return gather(ByteCursor(directory_).at(streams_[number].block_list),
                std::min<std::size_t>(streams_[number].size, most_bytes));
}

// The age that an image records is that of the debug information. The stream with the GUID has one too, which can be
// higher.
PdbIdentity MsfFile::identity() const {
  constexpr std::size_t pdb_information_stream = 1;
  constexpr std::size_t guid_offset = 12;  // after the version, the time and that other age
  constexpr std::size_t guid_size = 16;
  constexpr std::size_t age_offset = 8;  // after a signature and the version
  const std::string information = stream(pdb_information_stream, guid_offset + guid_size);
  const std::string debug_header = stream(debug_information_stream, age_offset + sizeof(std::uint32_t));
  ByteCursor guid = ByteCursor(information).at(guid_offset);
  return {{}, read_guid(guid), ByteCursor(debug_header).at(age_offset).u32()};
}

}  // namespace t2s
