#include "zstd_source.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <string>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s {
namespace {

class ZstdSource : public Source {
 public:
  ZstdSource(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter)
      : input_(std::move(input)), meter_(std::move(meter)) {
    if (!stream_) throw std::bad_alloc();
  }

  std::size_t read(std::span<char> buffer) override {
    ZSTD_outBuffer unpacked{buffer.data(), buffer.size(), 0};
    while (unpacked.pos == 0 && !ended_) unpack_some(unpacked);
    if (unpacked.pos == 0 && !fault_.empty()) throw Error(fault_, Error::Kind::damage);
    meter_->check_inflation(inflated_ += unpacked.pos);
    return unpacked.pos;
  }

 private:
  void unpack_some(ZSTD_outBuffer& unpacked) {
    const std::string_view bytes = input_->peek(4);
    if (between_frames_ && bytes.empty()) return end_with(input_->damage().value_or(""));
    if (between_frames_ && !is_zstd(bytes))
      return end_with(formatted("what follows the zstd stream at byte {} is not zstd", input_->offset()));
    // The library gives nothing of a call that fails, so it gets one block at a time.
    ZSTD_inBuffer packed{bytes.data(), std::min(bytes.size(), next_size_), 0};
    const std::size_t status = ZSTD_decompressStream(stream_.get(), &unpacked, &packed);
    input_->consume(packed.pos);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
      throw Error(
          "is compressed with a zstd window over the limit of 128 MiB; unpack it first, with `zstd -d --long=31`");
    if (ZSTD_isError(status) != 0) {
      return end_with(formatted("the zstd stream is corrupt after byte {} ({}), so what was read from it may be wrong",
                                input_->offset(), ZSTD_getErrorName(status)));
    }
    between_frames_ = status == 0;
    // What it asks for includes the header of the block after.
    constexpr std::size_t block_header_size = 3;
    next_size_ = status > block_header_size ? status - block_header_size : 1;
    if (!between_frames_ && bytes.empty() && unpacked.pos == 0)
      end_with(formatted("the zstd stream is cut off after {} bytes", input_->offset()));
  }

  void end_with(std::string fault) {
    ended_ = true;
    fault_ = std::move(fault);
  }

  std::unique_ptr<Input> input_;
  std::shared_ptr<Meter> meter_;
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
  std::uint64_t inflated_ = 0;
  std::size_t next_size_ = 1;
  bool between_frames_ = true;
  bool ended_ = false;
  std::string fault_;
};

}  // namespace

// pzstd starts with a frame that is to be skipped, of which there are sixteen kinds.
bool is_zstd(std::string_view head) {
  return head.starts_with("\x28\xB5\x2F\xFD") ||
         (head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1).starts_with("\x2A\x4D\x18"));
}

std::unique_ptr<Source> zstd_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter) {
  return std::make_unique<ZstdSource>(std::move(input), std::move(meter));
}

}  // namespace t2s
