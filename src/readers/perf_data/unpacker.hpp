// The compressed records of one file are pieces of a single zstd stream, and the records inside cross from one piece
// to the next.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "layout.hpp"
#include "trace2speedscope/io/source.hpp"

struct ZSTD_DCtx_s;

namespace t2s::perf {

class Unpacker {
 public:
  Unpacker();

  // The piece must last until next() has given nothing.
  void add(std::string_view piece, std::uint64_t offset);
  // The record lasts until the next call. Throws if the stream is damaged.
  std::optional<Record> next();
  [[nodiscard]] bool has_part_of_a_record() const { return taken_ < unpacked_.size(); }

 private:
  bool unpack_more();

  std::shared_ptr<ZSTD_DCtx_s> context_;
  std::string_view piece_;
  std::uint64_t offset_ = 0;
  bool may_hold_more_ = false;
  std::string unpacked_;
  std::size_t taken_ = 0;
  Meter meter_;
  std::uint64_t total_ = 0;
};

}  // namespace t2s::perf
