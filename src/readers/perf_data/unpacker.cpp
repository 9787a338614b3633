#include "unpacker.hpp"

#include <zstd.h>

#include <new>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

Unpacker::Unpacker() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

void Unpacker::add(std::string_view piece, std::uint64_t offset) {
  piece_ = piece;
  offset_ = offset;
  may_hold_more_ = true;
  meter_.count(piece.size() + record_header_size);
}

std::optional<Record> Unpacker::next() {
  do {
    const std::string_view bytes = std::string_view(unpacked_).substr(taken_);
    if (bytes.size() < record_header_size) continue;
    const RecordFrame frame = read_record_frame(bytes, offset_);
    if (bytes.size() < frame.size) continue;
    taken_ += frame.size;
    return Record{frame.type, frame.misc, bytes.substr(record_header_size, frame.size - record_header_size), offset_};
  } while (unpack_more());
  return std::nullopt;
}

bool Unpacker::unpack_more() {
  constexpr std::size_t step = 32 * limits::kibibyte;
  if (!may_hold_more_) return false;
  unpacked_.erase(0, taken_);
  taken_ = 0;
  const std::size_t kept = unpacked_.size();
  unpacked_.resize(kept + step);
  ZSTD_inBuffer in{piece_.data(), piece_.size(), 0};
  ZSTD_outBuffer out{unpacked_.data() + kept, step, 0};
  const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  if (ZSTD_isError(result) != 0)
    throw Error::at_offset(offset_, formatted("a compressed record is damaged ({})", ZSTD_getErrorName(result)));
  piece_.remove_prefix(in.pos);
  unpacked_.resize(kept + out.pos);
  may_hold_more_ = !piece_.empty() || out.pos == step;
  total_ += out.pos;
  meter_.check_inflation(total_);
  return true;
}

}  // namespace t2s::perf
