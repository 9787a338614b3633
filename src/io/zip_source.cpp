// Zip and Zip64 through minizip, whose file callbacks read from our own Storage.
#include <minizip/unzip.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "containers.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {
namespace {

class ZipHandle {
 public:
  explicit ZipHandle(std::shared_ptr<const Storage> archive) : archive_(std::move(archive)) {
    zlib_filefunc64_def callbacks{};
    callbacks.opaque = this;
    callbacks.zopen64_file = [](voidpf self, const void*, int) { return self; };
    callbacks.zread_file = [](voidpf self, voidpf, void* buffer, uLong size) {
      return static_cast<uLong>(of(self).read({static_cast<char*>(buffer), size}));
    };
    callbacks.ztell64_file = [](voidpf self, voidpf) -> ZPOS64_T { return of(self).position_; };
    callbacks.zseek64_file = [](voidpf self, voidpf, ZPOS64_T offset, int origin) {
      of(self).seek(offset, origin);
      return 0L;
    };
    callbacks.zclose_file = [](voidpf, voidpf) { return 0; };
    callbacks.zerror_file = [](voidpf, voidpf) { return 0; };
    file_ = unzOpen2_64("", &callbacks);
    require(file_ != nullptr, "the zip archive has no directory at its end: it is cut off or damaged");
  }
  ZipHandle(const ZipHandle&) = delete;
  ZipHandle& operator=(const ZipHandle&) = delete;
  ~ZipHandle() { unzClose(file_); }

  [[nodiscard]] unzFile get() const { return file_; }

  void require(bool holds, std::string_view cause, Error::Kind kind = Error::Kind::input) const {
    if (holds) return;
    if (failure_) std::rethrow_exception(failure_);
    throw Error(std::string(cause), kind);
  }

 private:
  static ZipHandle& of(voidpf self) { return *static_cast<ZipHandle*>(self); }

  // minizip reads its records a byte at a time, hence the window. An exception must not cross its C frames.
  std::size_t read(std::span<char> buffer) noexcept {
    constexpr std::size_t window_size = 4096;
    try {
      std::size_t count = 0;
      if (buffer.size() >= window_size) {
        count = archive_->read_at(position_, buffer);
      } else {
        const std::uint64_t skipped = position_ - window_start_;
        if (skipped > window_.size() || buffer.size() > window_.size() - skipped) {
          window_ = archive_->bytes_at(position_, window_size);
          window_start_ = position_;
        }
        count = window_.copy(buffer.data(), buffer.size(), position_ - window_start_);
      }
      position_ += count;
      return count;
    } catch (...) {
      failure_ = std::current_exception();
      return 0;
    }
  }

  void seek(std::uint64_t offset, int origin) {
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position_;
    position_ = origin == ZLIB_FILEFUNC_SEEK_END ? archive_->size() + offset : offset;
  }

  std::shared_ptr<const Storage> archive_;
  std::uint64_t position_ = 0;
  std::string window_;
  std::uint64_t window_start_ = 0;
  std::exception_ptr failure_;
  unzFile file_ = nullptr;
};

class ZipSource : public Source {
 public:
  ZipSource(std::shared_ptr<const Storage> archive, const ZipEntry& entry, std::shared_ptr<Meter> meter)
      : zip_(std::move(archive)), name_(entry.name), meter_(std::move(meter)) {
    const unz64_file_pos place{entry.directory_offset, entry.number};
    unz_file_info64 info{};
    zip_.require(unzGoToFilePos64(zip_.get(), &place) == UNZ_OK &&
                     unzGetCurrentFileInfo64(zip_.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK,
                 about("has a damaged entry"));
    zip_.require((info.flag & 1) == 0, about("is encrypted; unpack it first"));
    zip_.require(info.compression_method == 0 || info.compression_method == Z_DEFLATED,
                 about(formatted("uses compression method {}, not deflate; unpack it first", info.compression_method)));
    zip_.require(unzOpenCurrentFile(zip_.get()) == UNZ_OK, about("has a damaged header"));
    size_ = info.uncompressed_size;
  }

  std::size_t read(std::span<char> buffer) override {
    if (ended_) return 0;
    const auto room = static_cast<unsigned>(std::min(buffer.size(), limits::mebibyte));
    const int count = unzReadCurrentFile(zip_.get(), buffer.data(), room);
    if (count > 0) {
      meter_->check_inflation(inflated_ += static_cast<unsigned>(count));
      return static_cast<std::size_t>(count);
    }
    ended_ = true;
    // minizip compares the checksum on closing, and only if the member had its stated size.
    zip_.require(count == 0 && inflated_ == size_ && unzCloseCurrentFile(zip_.get()) == UNZ_OK,
                 about(formatted("is corrupt before byte {}, so what was read from it may be wrong", inflated_)),
                 Error::Kind::damage);
    return 0;
  }

 private:
  [[nodiscard]] std::string about(std::string_view fault) const {
    return formatted("the zip member {} {}", name_, fault);
  }

  ZipHandle zip_;
  std::string name_;
  std::shared_ptr<Meter> meter_;
  std::uint64_t size_ = 0;
  std::uint64_t inflated_ = 0;
  bool ended_ = false;
};

}  // namespace

std::vector<ZipEntry> list_zip(const std::shared_ptr<const Storage>& archive) {
  constexpr std::size_t empty_archive_size = 22;
  if (archive->size() == empty_archive_size) return {};
  const ZipHandle zip(archive);
  unz_global_info64 global{};
  unzGetGlobalInfo64(zip.get(), &global);
  zip.require(global.number_entry <= limits::archive_members,
              formatted("the zip archive has more members than the limit of {}", limits::archive_members));
  std::vector<ZipEntry> entries;
  std::string name(UINT16_MAX + 1, '\0');
  for (std::uint64_t number = 0; number < global.number_entry; ++number) {
    unz_file_info64 info{};
    unz64_file_pos place{};
    const int status = number == 0 ? unzGoToFirstFile(zip.get()) : unzGoToNextFile(zip.get());
    zip.require(
        status == UNZ_OK && unzGetFilePos64(zip.get(), &place) == UNZ_OK &&
            unzGetCurrentFileInfo64(zip.get(), &info, name.data(), UINT16_MAX, nullptr, 0, nullptr, 0) == UNZ_OK,
        formatted("the zip archive's directory is damaged at entry {}", number + 1));
    const std::string_view entry_name(name.data(), info.size_filename);
    if (entry_name.ends_with('/') || entry_name.ends_with('\\')) continue;
    entries.push_back({std::string(entry_name), place.pos_in_zip_directory, place.num_of_file});
  }
  return entries;
}

std::unique_ptr<Source> zip_source(std::shared_ptr<const Storage> archive, const ZipEntry& entry,
                                   std::shared_ptr<Meter> meter) {
  return std::make_unique<ZipSource>(std::move(archive), entry, std::move(meter));
}

}  // namespace t2s
