// The event areas of one CPU, one after the other. Compressed ones are unpacked ahead on another thread, since that is
// most of the time that a real file takes.
#pragma once

#include <future>
#include <mutex>
#include <span>
#include <vector>

#include "etl_file.hpp"

namespace t2s::etl {

class AreaReader {
 public:
  // Readers that share a `spare_core` take turns on it. With none, all is done in next().
  AreaReader(EtlFile& file, std::span<const BufferPlace> places, std::mutex* spare_core)
      : file_(&file), unread_(places), spare_core_(spare_core) {}

  // Lasts until the next call; nothing at the end.
  std::optional<ByteCursor> next();
  [[nodiscard]] EtlFile& file() const { return *file_; }

 private:
  struct Batch {
    std::span<const BufferPlace> places;
    std::vector<char> bytes;
    std::vector<std::optional<ByteCursor>> areas;
  };
  static Batch fill(const EtlFile& file, Batch batch);
  Batch plan(Batch spent, std::size_t most_bytes);
  void take_next_batch();

  EtlFile* file_;
  std::span<const BufferPlace> unread_;
  std::mutex* spare_core_;
  Batch current_;
  std::size_t position_ = 0;
  std::future<Batch> ahead_;
};

}  // namespace t2s::etl
