#include "trace2speedscope/io/deflate.hpp"

#include <algorithm>
#include <utility>

#include "deflate_stream.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "zip_format.hpp"

namespace t2s {
namespace {

constexpr unsigned deflate_method = 8;

// RFC 1952. zlib's own header names the operating system, which would make the bytes differ between them.
class GzipSink : public DeflateSink {
 public:
  GzipSink(std::unique_ptr<Sink> sink, unsigned jobs) : DeflateSink(std::move(sink), DeflateEffort::usual, jobs) {
    constexpr unsigned unknown_system = 0xFF;
    // magic 2 | method 1 | flags 1 | time 4 | extra flags 1 | operating system 1
    write_header(ByteWriter().u16(0x8B1F).u8(deflate_method).u8(0).u32(0).u8(0).u8(unknown_system).str());
  }

 private:
  std::string trailer(const Totals& totals) override {
    return ByteWriter().u32(totals.checksum).u32(totals.plain).str();
  }
};

constexpr unsigned deflate_version = 20;
constexpr unsigned zip64_version = 45;
constexpr unsigned first_disk = 0;
constexpr unsigned no_comment = 0;

class OneMemberZipSink : public Sink {
 public:
  OneMemberZipSink(std::unique_ptr<Sink> sink, std::string name, unsigned jobs)
      : archive_(std::move(sink), DeflateEffort::usual, jobs), member_(archive_.add(std::move(name))) {}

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

  ZipMember(std::unique_ptr<Sink> sink, DeflateEffort effort, unsigned jobs, std::string name, std::uint64_t offset,
            Done done)
      : DeflateSink(std::move(sink), effort, jobs), name_(std::move(name)), offset_(offset), done_(std::move(done)) {
    write_header(local_header());
  }

 private:
  // The margin is for the records before the directory, whose offset has to fit too.
  static bool need_zip64(const Totals& totals) {
    return std::max(totals.plain, totals.packed + limits::mebibyte) >= zip::see_zip64;
  }

  [[nodiscard]] std::string shared_fields(const Totals& totals, std::size_t items_size) const {
    constexpr unsigned midnight = 0;
    constexpr unsigned first_day_of_1980 = 0x21;
    const bool zip64 = need_zip64(totals);
    ByteWriter fields;
    fields.u16(zip64 ? zip64_version : deflate_version)
        .u16(zip::streamed_flag | zip::utf8_name_flag)
        .u16(deflate_method);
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
    if (need_zip64(totals)) large.u64(totals.plain).u64(totals.packed);
    if (is_far) large.u64(offset_);
    ByteWriter items;
    if (!large.str().empty()) items.u16(zip::zip64_item).u16(large.str().size()).bytes(large.str());
    ByteWriter entry;
    entry.bytes(zip::directory_entry_mark).u16(made_on_unix).bytes(shared_fields(totals, items.str().size()));
    entry.u16(no_comment).u16(first_disk).u16(internal_attributes).u32(readable_file);
    entry.u32(is_far ? zip::see_zip64 : offset_);
    return entry.bytes(name_).bytes(items.str()).str();
  }

  std::string trailer(const Totals& totals) override {
    const auto [checksum, packed, plain] = totals;
    done_(directory_entry(totals), need_zip64(totals));
    const std::size_t width = need_zip64(totals) ? sizeof(std::uint64_t) : sizeof(std::uint32_t);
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
  return std::make_unique<ZipMember>(function_sink(write), effort_, jobs_, std::move(name), size_, done);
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

std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink, unsigned jobs) {
  return std::make_unique<GzipSink>(std::move(sink), jobs);
}

std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name, unsigned jobs) {
  return std::make_unique<OneMemberZipSink>(std::move(sink), std::move(member_name), jobs);
}

}  // namespace t2s
