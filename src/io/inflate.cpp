#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

#include "inflate.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

class InflateSource : public Source {
 public:
  InflateSource(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter, std::string subject, bool framed)
      : input_(std::move(input)), meter_(std::move(meter)), subject_(std::move(subject)), framed_(framed) {
    constexpr int gzip_framing = 16;
    if (inflateInit2(&stream_, framed ? MAX_WBITS + gzip_framing : -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  InflateSource(const InflateSource&) = delete;
  InflateSource& operator=(const InflateSource&) = delete;
  ~InflateSource() override { inflateEnd(&stream_); }

  std::size_t read(std::span<char> buffer) override {
    const auto room = static_cast<uInt>(std::min(buffer.size(), limits::mebibyte));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room && !ended_) inflate_some();
    const std::size_t count = room - stream_.avail_out;
    if (count == 0 && !fault_.empty()) throw Error(fault_, Error::Kind::damage);
    meter_->check_inflation(inflated_ += count);
    return count;
  }

 private:
  void inflate_some() {
    const std::string_view packed = input_->peek(1);
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input_->consume(packed.size() - stream_.avail_in);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_STREAM_END) {
      ended_ = !framed_;
      if (framed_) start_next_member();
    } else if (status == Z_BUF_ERROR) {
      end_with(formatted("{} is cut off after {} bytes", subject_, input_->offset()));
    } else if (status != Z_OK) {
      end_with(formatted("{} is corrupt before byte {} ({}), so what was read from it may be wrong", subject_,
                         input_->offset(), stream_.msg == nullptr ? "no reason given" : stream_.msg));
    }
  }

  void start_next_member() {
    // Tapes and some transfers pad with zeros, which gzip accepts too.
    while (input_->peek(1).starts_with('\0')) {
      input_->consume(std::min(input_->peek(1).size(), input_->peek(1).find_first_not_of('\0')));
    }
    const std::string_view next = input_->peek(3);
    if (is_gzip(next)) {
      inflateReset(&stream_);
    } else if (next.empty()) {
      end_with(input_->damage().value_or(""));
    } else {
      end_with(formatted("what follows the gzip stream at byte {} is not gzip", input_->offset()));
    }
  }

  void end_with(std::string fault) {
    ended_ = true;
    fault_ = std::move(fault);
  }

  std::unique_ptr<Input> input_;
  std::shared_ptr<Meter> meter_;
  std::string subject_;
  bool framed_;
  z_stream stream_{};
  std::uint64_t inflated_ = 0;
  bool ended_ = false;
  std::string fault_;
};

}  // namespace

std::unique_ptr<Source> gzip_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter) {
  return std::make_unique<InflateSource>(std::move(input), std::move(meter), "the gzip stream", true);
}

std::unique_ptr<Source> deflate_source(std::unique_ptr<Input> input, std::shared_ptr<Meter> meter,
                                       std::string subject) {
  return std::make_unique<InflateSource>(std::move(input), std::move(meter), std::move(subject), false);
}

}  // namespace t2s
