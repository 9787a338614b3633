#include "trace2speedscope/io/deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "zip_format.hpp"

namespace t2s {
namespace {

const Bytef* zlib_bytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

// A raw deflate stream, with the figures that both containers need.
class DeflateSink : public Sink {
 public:
  explicit DeflateSink(std::unique_ptr<Sink> sink, int level = Z_DEFAULT_COMPRESSION) : sink_(std::move(sink)) {
    constexpr int memory_level = 8;
    if (deflateInit2(&stream_, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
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
  virtual std::string trailer(std::uint64_t checksum, std::uint64_t packed, std::uint64_t plain) = 0;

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
    // magic 2 | method 1 | flags 1 | time 4 | extra flags 1 | operating system 1
    write_header(ByteWriter().u16(0x8B1F).u8(Z_DEFLATED).u8(0).u32(0).u8(0).u8(unknown_system).str());
  }

 private:
  std::string trailer(std::uint64_t checksum, std::uint64_t /*packed*/, std::uint64_t plain) override {
    return ByteWriter().u32(checksum).u32(plain).str();
  }
};

constexpr unsigned deflate_version = 20;
constexpr unsigned zip64_version = 45;
constexpr unsigned first_disk = 0;
constexpr unsigned no_comment = 0;

class OneMemberZipSink : public Sink {
 public:
  OneMemberZipSink(std::unique_ptr<Sink> sink, std::string name)
      : archive_(std::move(sink), ZipWriter::Effort::usual), member_(archive_.add(std::move(name))) {}

  void write(std::string_view bytes) override { member_->write(bytes); }
  void finish() override {
    member_->finish();
    archive_.finish();
  }

 private:
  ZipWriter archive_;
  std::unique_ptr<Sink> member_;
};

// A member has a data descriptor, and Zip64 records only when a size or its offset needs them. zip_format.hpp has the
// layouts.
class ZipMember : public DeflateSink {
 public:
  // It is given the member's entry for the directory, and whether that has a Zip64 record.
  using Done = std::function<void(const std::string& entry, bool zip64)>;

  ZipMember(std::unique_ptr<Sink> sink, int level, std::string name, std::uint64_t offset, Done done)
      : DeflateSink(std::move(sink), level), name_(std::move(name)), offset_(offset), done_(std::move(done)) {
    write_header(local_header());
  }

 private:
  struct Totals {
    std::uint64_t checksum = 0;
    std::uint64_t packed = 0;
    std::uint64_t plain = 0;

    // The margin is for the records before the directory, whose offset has to fit too.
    [[nodiscard]] bool need_zip64() const { return std::max(plain, packed + limits::mebibyte) >= zip::see_zip64; }
  };

  [[nodiscard]] std::string shared_fields(const Totals& totals, std::size_t items_size) const {
    constexpr unsigned midnight = 0;
    constexpr unsigned first_day_of_1980 = 0x21;
    const bool zip64 = totals.need_zip64();
    ByteWriter fields;
    fields.u16(zip64 ? zip64_version : deflate_version).u16(zip::streamed_flag | zip::utf8_name_flag).u16(Z_DEFLATED);
    fields.u16(midnight).u16(first_day_of_1980).u32(totals.checksum);
    fields.u32(zip64 ? zip::see_zip64 : totals.packed).u32(zip64 ? zip::see_zip64 : totals.plain);
    return fields.u16(name_.size()).u16(items_size).str();
  }

  // The totals are not known yet, and are left at zero.
  [[nodiscard]] std::string local_header() const {
    return ByteWriter().bytes(zip::local_header_mark).bytes(shared_fields({0, 0, 0}, 0)).bytes(name_).str();
  }

  [[nodiscard]] std::string directory_entry(const Totals& totals) const {
    constexpr unsigned made_on_unix = 0x0300 | zip64_version;
    constexpr unsigned internal_attributes = 0;
    constexpr std::uint64_t readable_file = std::uint64_t{0100644} << 16;
    const bool is_far = offset_ >= zip::see_zip64;
    ByteWriter large;
    if (totals.need_zip64()) large.u64(totals.plain).u64(totals.packed);
    if (is_far) large.u64(offset_);
    ByteWriter items;
    if (!large.str().empty()) items.u16(zip::zip64_item).u16(large.str().size()).bytes(large.str());
    ByteWriter entry;
    entry.bytes(zip::directory_entry_mark).u16(made_on_unix).bytes(shared_fields(totals, items.str().size()));
    entry.u16(no_comment).u16(first_disk).u16(internal_attributes).u32(readable_file);
    entry.u32(is_far ? zip::see_zip64 : offset_);
    return entry.bytes(name_).bytes(items.str()).str();
  }

  std::string trailer(std::uint64_t checksum, std::uint64_t packed, std::uint64_t plain) override {
    const Totals totals{checksum, packed, plain};
    done_(directory_entry(totals), totals.need_zip64());
    const std::size_t width = totals.need_zip64() ? sizeof(std::uint64_t) : sizeof(std::uint32_t);
    return ByteWriter().bytes(zip::descriptor_mark).u32(checksum).number(packed, width).number(plain, width).str();
  }

  std::string name_;
  std::uint64_t offset_;
  Done done_;
};

}  // namespace

std::unique_ptr<Sink> ZipWriter::add(std::string name) {
  const auto write = [this](std::string_view bytes) {
    sink_->write(bytes);
    size_ += bytes.size();
  };
  const auto done = [this](const std::string& entry, bool zip64) {
    directory_ += entry;
    ++member_count_;
    needs_zip64_ = needs_zip64_ || zip64;
  };
  return std::make_unique<ZipMember>(function_sink(write),
                                     effort_ == Effort::least ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION, std::move(name),
                                     size_, done);
}

void ZipWriter::finish() {
  const std::uint64_t short_count = std::min<std::uint64_t>(member_count_, UINT16_MAX);
  const bool zip64 = needs_zip64_ || size_ >= zip::see_zip64 || short_count == UINT16_MAX;
  ByteWriter out;
  out.bytes(directory_);
  if (zip64) {
    constexpr std::size_t rest_size = zip::zip64_end_size - zip::zip64_end_mark.size() - sizeof(std::uint64_t);
    constexpr unsigned disk_count = 1;
    out.bytes(zip::zip64_end_mark).u64(rest_size).u16(zip64_version).u16(zip64_version).u32(first_disk).u32(first_disk);
    out.u64(member_count_).u64(member_count_).u64(directory_.size()).u64(size_);
    out.bytes(zip::locator_mark).u32(first_disk).u64(size_ + directory_.size()).u32(disk_count);
  }
  out.bytes(zip::end_mark).u16(first_disk).u16(first_disk).u16(short_count).u16(short_count).u32(directory_.size());
  sink_->write(out.u32(zip64 ? zip::see_zip64 : size_).u16(no_comment).str());
  sink_->finish();
}

std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink) { return std::make_unique<GzipSink>(std::move(sink)); }

std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name) {
  return std::make_unique<OneMemberZipSink>(std::move(sink), std::move(member_name));
}

}  // namespace t2s
