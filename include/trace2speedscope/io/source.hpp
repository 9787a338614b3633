// Where bytes come from. A virtual call moves a buffer, never a record.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "trace2speedscope/io/file.hpp"

namespace t2s {

class Source {
 public:
  virtual ~Source() = default;
  // Returns zero only at the end. A stream that breaks off first gives what it can, then throws Error::Kind::damage.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

// Bytes that can be read in any order, from several threads at once.
class Storage {
 public:
  virtual ~Storage() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  // Fills the buffer, or as much as there is before the end.
  [[nodiscard]] virtual std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const = 0;

  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::size_t most) const;
};

// Counts the bytes taken from one input file as it stands on the disk, for progress and for the limit on inflation.
class Meter {
 public:
  using Listener = std::function<void(std::uint64_t done, std::uint64_t total)>;

  explicit Meter(Listener listener = {}, std::uint64_t total = 0) : listener_(std::move(listener)), total_(total) {}
  void count(std::size_t bytes);
  // Throws if that many bytes cannot honestly have come from those counted.
  void check_inflation(std::uint64_t inflated) const;

 private:
  Listener listener_;
  std::uint64_t total_;
  std::atomic<std::uint64_t> done_ = 0;
};

std::unique_ptr<Source> stream_source(File file, std::shared_ptr<Meter> meter);
std::unique_ptr<Source> storage_source(std::shared_ptr<const Storage> storage, std::uint64_t offset = 0,
                                       std::uint64_t most_bytes = UINT64_MAX);

std::shared_ptr<const Storage> file_storage(File file, std::uint64_t size, std::shared_ptr<Meter> meter);
std::shared_ptr<const Storage> memory_storage(std::string bytes);
// Opens a regular file that nobody needs to meter.
std::shared_ptr<const Storage> open_storage(const std::string& path);
// Copies a stream into memory or, if it is large, into a temporary file.
std::shared_ptr<const Storage> spool(Source& source);

}  // namespace t2s
