// Compressed outputs. Nothing here seeks, since an output may be a pipe.
#define ZLIB_CONST
#include <zlib.h>

#include <new>
#include <utility>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/deflate.hpp"
#include "trace2speedscope/io/sink.hpp"

namespace t2s {
namespace {

const Bytef* zlib_bytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

// A raw deflate stream, with the figures that both containers need.
class DeflateSink : public Sink {
 public:
  explicit DeflateSink(std::unique_ptr<Sink> sink) : sink_(std::move(sink)) {
    constexpr int memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  DeflateSink(const DeflateSink&) = delete;
  DeflateSink& operator=(const DeflateSink&) = delete;
  ~DeflateSink() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override {
    if (bytes.empty()) return;
    checksum_ = crc32_z(checksum_, zlib_bytes(bytes), bytes.size());
    plain_size_ += bytes.size();
    // zlib does not promise the same output for the same bytes in other portions, and ours vary with the threads.
    constexpr std::size_t portion = 64 * limits::kibibyte;
    while (held_.size() + bytes.size() >= portion) {
      const std::size_t count = portion - held_.size();
      compress(held_.append(bytes.substr(0, count)), Z_NO_FLUSH);
      held_.clear();
      bytes.remove_prefix(count);
    }
    held_ += bytes;
  }

  void finish() override {
    compress(held_, Z_FINISH);
    sink_->write(trailer(checksum_, packed_size_, plain_size_));
    sink_->finish();
  }

 protected:
  void write_header(std::string_view header) { sink_->write(header); }

 private:
  [[nodiscard]] virtual std::string trailer(std::uint64_t checksum, std::uint64_t packed,
                                            std::uint64_t plain) const = 0;

  void compress(std::string_view bytes, int mode) {
    stream_.next_in = zlib_bytes(bytes);
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      deflate(&stream_, mode);
      const std::size_t count = buffer_.size() - stream_.avail_out;
      packed_size_ += count;
      sink_->write({buffer_.data(), count});
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<Sink> sink_;
  z_stream stream_{};
  std::string held_;
  std::vector<char> buffer_ = std::vector<char>(64 * limits::kibibyte);
  uLong checksum_ = 0;
  std::uint64_t plain_size_ = 0;
  std::uint64_t packed_size_ = 0;
};

// RFC 1952. zlib's own header names the operating system, which would make the bytes differ between them.
class GzipSink : public DeflateSink {
 public:
  explicit GzipSink(std::unique_ptr<Sink> sink) : DeflateSink(std::move(sink)) {
    constexpr unsigned unknown_system = 0xFF;
    write_header(ByteWriter().u16(0x8B1F).u8(Z_DEFLATED).u8(0).u32(0).u8(0).u8(unknown_system).str());
  }

 private:
  [[nodiscard]] std::string trailer(std::uint64_t checksum, std::uint64_t /*packed*/,
                                    std::uint64_t plain) const override {
    return ByteWriter().u32(checksum).u32(plain).str();
  }
};

// PKWARE's APPNOTE: one member with a data descriptor, and Zip64 records only when a size needs them.
class ZipSink : public DeflateSink {
 public:
  ZipSink(std::unique_ptr<Sink> sink, std::string name) : DeflateSink(std::move(sink)), name_(std::move(name)) {
    write_header(local_header());
  }

 private:
  static constexpr std::uint64_t see_zip64 = UINT32_MAX;

  static std::string version_to_date(bool zip64) {
    constexpr unsigned descriptor_and_utf8 = 0x0808;
    constexpr unsigned first_day_of_1980 = 0x21;
    return ByteWriter()
        .u16(zip64 ? 45 : 20)
        .u16(descriptor_and_utf8)
        .u16(Z_DEFLATED)
        .u16(0)
        .u16(first_day_of_1980)
        .str();
  }

  [[nodiscard]] std::string local_header() const {
    ByteWriter header;
    header.u32(0x04034B50).bytes(version_to_date(false)).u32(0).u32(0).u32(0);
    return header.u16(name_.size()).u16(0).bytes(name_).str();
  }

  [[nodiscard]] std::string trailer(std::uint64_t checksum, std::uint64_t packed, std::uint64_t plain) const override {
    const bool zip64 = std::max(plain, packed + limits::mebibyte) >= see_zip64;
    ByteWriter out;
    out.u32(0x08074B50).u32(checksum).number(packed, zip64 ? 8 : 4).number(plain, zip64 ? 8 : 4);
    const std::uint64_t directory_offset = local_header().size() + packed + out.str().size();

    constexpr unsigned made_on_unix = 0x032D;
    constexpr std::uint64_t readable_file = 0100644;
    const std::string extra = zip64 ? ByteWriter().u16(1).u16(16).u64(plain).u64(packed).str() : "";
    ByteWriter entry;
    entry.u32(0x02014B50).u16(made_on_unix).bytes(version_to_date(zip64)).u32(checksum);
    entry.u32(zip64 ? see_zip64 : packed).u32(zip64 ? see_zip64 : plain).u16(name_.size()).u16(extra.size());
    entry.u16(0).u16(0).u16(0).u32(readable_file << 16).u32(0).bytes(name_).bytes(extra);
    const std::uint64_t directory_size = entry.str().size();
    out.bytes(entry.str());

    if (zip64) {
      out.u32(0x06064B50).u64(44).u16(45).u16(45).u32(0).u32(0).u64(1).u64(1).u64(directory_size).u64(directory_offset);
      out.u32(0x07064B50).u32(0).u64(directory_offset + directory_size).u32(1);
    }
    out.u32(0x06054B50).u16(0).u16(0).u16(1).u16(1).u32(directory_size);
    return out.u32(zip64 ? see_zip64 : directory_offset).u16(0).str();
  }

  std::string name_;
};

}  // namespace

std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink) { return std::make_unique<GzipSink>(std::move(sink)); }

std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name) {
  return std::make_unique<ZipSink>(std::move(sink), std::move(member_name));
}

}  // namespace t2s
