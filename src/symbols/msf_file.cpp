#include <algorithm>
#include <bit>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/symbols/pdb.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic =
    "Microsoft C/C++ MSF 7.00\r\n\x1A"
    "DS\0\0\0"sv;

std::uint64_t blocks_for(std::uint64_t bytes, std::uint32_t block_size) {
  return (bytes + block_size - 1) / block_size;
}

}  // namespace

MsfFile::MsfFile(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {
  const std::string head = storage_->bytes_at(0, 512);
  if (head.starts_with("BSJB")) throw Error("it is a portable PDB, which has no native addresses");
  if (head.starts_with("Microsoft MSFZ")) throw Error("it is a compressed PDB (MSFZ), which we do not read");
  if (!head.starts_with(magic)) throw Error("it is not a PDB");
  const ByteCursor fields(head);
  block_size_ = fields.at(32).u32();
  if (!std::has_single_bit(block_size_) || block_size_ < 512) fields.at(32).fail("it has an impossible block size");
  if (std::uint64_t{fields.at(40).u32()} * block_size_ > storage_->size()) throw Error("it is cut off");
  const std::uint32_t directory_size = fields.at(44).u32();
  const std::string directory_blocks = gather(fields.at(52), 4 * blocks_for(directory_size, block_size_));
  directory_ = gather(ByteCursor(directory_blocks), directory_size);

  ByteCursor lists(directory_);
  const std::uint32_t count = lists.u32();
  for (ByteCursor sizes = lists.take(std::uint64_t{count} * 4); !sizes.at_end();) {
    const std::uint32_t size = sizes.u32();
    streams_.push_back({size == UINT32_MAX ? 0 : size, lists.position()});
    lists.skip(4 * blocks_for(streams_.back().size, block_size_));
  }
  if ((lists.position() / 4 - count - 1) * std::uint64_t{block_size_} > storage_->size()) {
    throw Error("its streams are larger than the file");
  }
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
  return gather(ByteCursor(directory_).at(streams_[number].first_block),
                std::min<std::size_t>(streams_[number].size, most_bytes));
}

// The age that an image records is that of stream 3. Stream 1 has one too, which can be higher.
PdbIdentity MsfFile::identity() const {
  const std::string information = stream(1, 28);
  const std::string debug_header = stream(3, 12);
  ByteCursor guid = ByteCursor(information).at(12);
  return {{}, read_guid(guid), ByteCursor(debug_header).at(8).u32()};
}

}  // namespace t2s
