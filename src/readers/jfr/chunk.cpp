#include "chunk.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::jfr {
namespace {

std::uint64_t read_big_endian(ByteCursor& bytes, std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : bytes.bytes(size)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace

void Chunk::read(Input& input) {
  offset_ = input.offset();
  bytes_.clear();
  shortfall_.clear();
  read_up_to(input, header_bytes);
  ByteCursor header = whole();
  if (!magic.starts_with(header.rest().substr(0, magic.size()))) header.fail("no chunk of a recording starts here");
  if (header.left() < header_bytes) header.fail("the file ends inside the header of a chunk");

  const std::uint64_t major = read_big_endian(header.skip(magic.size()), 2);
  const std::uint64_t minor = read_big_endian(header, 2);
  if (major != 1 && major != 2) {
    throw Error::at_offset(offset_, formatted("version {}.{} of the Flight Recorder's format cannot be read; record "
                                              "with OpenJDK 8u262, Java 11 or a later one",
                                              major, minor));
  }
  const std::uint64_t size = read_big_endian(header, 8);
  last_checkpoint_ = read_big_endian(header, 8);
  const std::uint64_t metadata = read_big_endian(header, 8);
  start_nanos = read_big_endian(header, 8);
  read_big_endian(header, 8);  // the duration
  start_ticks = read_big_endian(header, 8);
  ticks_per_second = read_big_endian(header, 8);
  const bool is_being_written = header.u8() != 0;

  // The JDK brings the header up to date every second, and async-profiler only when the chunk is complete.
  const bool has_size = size > header_bytes && last_checkpoint_ != 0 && metadata != 0;
  const std::string too_large = formatted("a chunk is larger than the limit of {} GiB", most_chunk_bytes >> 30U);
  if (has_size && size > most_chunk_bytes) throw Error::at_offset(offset_, too_large);
  read_up_to(input, has_size ? size : most_chunk_bytes + 1);
  if (bytes_.size() > most_chunk_bytes) throw Error::at_offset(offset_, too_large);

  if (has_size && bytes_.size() < size) {
    shortfall_ = formatted("the file ends after {} of the {} bytes of a chunk", bytes_.size(), size);
  } else if (!has_size || is_being_written) {
    shortfall_ = "the recorder did not finish this chunk";
    // What follows the JDK's last flush refers to constants that were never written.
    if (!input.peek(magic.size()).starts_with(magic)) input.skip_rest();
  }
}

void Chunk::read_up_to(Input& input, std::uint64_t size) {
  // Growing the buffer would need twice its memory. A header's claim is believed once a part of it has arrived.
  constexpr std::size_t convincing = limits::mebibyte;
  constexpr std::size_t most_reserved = 256 * limits::mebibyte;
  while (bytes_.size() < size && !input.peek(1).empty()) {
    if (bytes_.size() >= convincing && bytes_.capacity() < std::min<std::uint64_t>(size, most_reserved))
      bytes_.reserve(std::min<std::uint64_t>(size, most_reserved));
    bytes_.append(input.take(std::min<std::uint64_t>(size - bytes_.size(), input.peek(1).size())));
  }
}

std::optional<ByteCursor> Chunk::event_at(std::size_t position, std::uint64_t& type) const {
  try {
    ByteCursor rest = whole().at(position);
    const std::uint64_t size = read_number(rest);
    type = read_number(rest);
    const std::size_t taken = rest.position() - position;
    if (size >= taken && size - taken <= rest.left()) return rest.take(size - taken);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace t2s::jfr
