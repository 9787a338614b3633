#include "trace2speedscope/io/source.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {
namespace {

class StreamSource : public Source {
 public:
  StreamSource(File file, std::shared_ptr<Meter> meter) : file_(std::move(file)), meter_(std::move(meter)) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = file_.read(buffer);
    meter_->count(count);
    return count;
  }

 private:
  File file_;
  std::shared_ptr<Meter> meter_;
};

class StorageSource : public Source {
 public:
  StorageSource(std::shared_ptr<const Storage> storage, std::uint64_t offset, std::uint64_t most_bytes)
      : storage_(std::move(storage)), offset_(offset), left_(most_bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = storage_->read_at(offset_, buffer.first(std::min<std::uint64_t>(buffer.size(), left_)));
    left_ -= count;
    offset_ += count;
    return count;
  }

 private:
  std::shared_ptr<const Storage> storage_;
  std::uint64_t offset_;
  std::uint64_t left_;
};

class FileStorage : public Storage {
 public:
  FileStorage(File file, std::uint64_t size, std::shared_ptr<Meter> meter)
      : file_(std::move(file)), size_(size), meter_(std::move(meter)) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }

  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    if (offset >= size_) return 0;
    const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), size_ - offset);
    for (std::size_t done = 0; done < wanted;) {
      const std::size_t count = file_.read_at(offset + done, buffer.subspan(done, wanted - done));
      if (count == 0) throw Error::at_offset(offset + done, "the file shrank while it was being read");
      done += count;
    }
    meter_->count(wanted);
    return wanted;
  }

 private:
  File file_;
  std::uint64_t size_;
  std::shared_ptr<Meter> meter_;
};

class MemoryStorage : public Storage {
 public:
  explicit MemoryStorage(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }

  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    return offset >= bytes_.size() ? 0 : bytes_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  std::string bytes_;
};

}  // namespace

std::string Storage::bytes_at(std::uint64_t offset, std::size_t most) const {
  std::string bytes(std::min<std::uint64_t>(most, size() - std::min(offset, size())), '\0');
  bytes.resize(read_at(offset, bytes));
  return bytes;
}

void Meter::count(std::size_t bytes) {
  const std::uint64_t done = done_ += bytes;
  if (listener_) listener_(done, total_);
}

void Meter::check_inflation(std::uint64_t inflated) const {
  if (inflated <= limits::inflation_allowance || inflated / limits::inflation_ratio <= done_) return;
  throw Error(
      formatted("inflates past the limit of {} times its size, which no real trace does; unpack it first if "
                "you trust it",
                limits::inflation_ratio));
}

std::unique_ptr<Source> stream_source(File file, std::shared_ptr<Meter> meter) {
  return std::make_unique<StreamSource>(std::move(file), std::move(meter));
}

std::unique_ptr<Source> storage_source(std::shared_ptr<const Storage> storage, std::uint64_t offset,
                                       std::uint64_t most_bytes) {
  return std::make_unique<StorageSource>(std::move(storage), offset, most_bytes);
}

std::shared_ptr<const Storage> file_storage(File file, std::uint64_t size, std::shared_ptr<Meter> meter) {
  return std::make_shared<FileStorage>(std::move(file), size, std::move(meter));
}

std::shared_ptr<const Storage> memory_storage(std::string bytes) {
  return std::make_shared<MemoryStorage>(std::move(bytes));
}

std::shared_ptr<const Storage> open_storage(const std::string& path) {
  File file = File::open(path);
  const std::optional<std::uint64_t> size = file.size();
  if (!size) throw Error::in_file(path, "is not a regular file");
  return file_storage(std::move(file), *size, std::make_shared<Meter>());
}

std::shared_ptr<const Storage> spool(Source& source) {
  constexpr std::size_t most_in_memory = 8 * limits::mebibyte;
  std::string held;
  File file;
  std::uint64_t size = 0;
  std::vector<char> buffer(256 * limits::kibibyte);
  while (const std::size_t count = source.read(buffer)) {
    size += count;
    if (size > limits::spooled_bytes) {
      throw Error(
          formatted("is over the limit of {} GiB for piped or compressed input that needs random access; "
                    "unpack it first",
                    limits::spooled_bytes / limits::gibibyte));
    }
    if (size <= most_in_memory) {
      held.append(buffer.data(), count);
      continue;
    }
    if (!file.is_open()) {
      file = File::temporary();
      file.write(std::exchange(held, {}));
    }
    file.write({buffer.data(), count});
  }
  return file.is_open() ? file_storage(std::move(file), size, std::make_shared<Meter>())
                        : memory_storage(std::move(held));
}

}  // namespace t2s
