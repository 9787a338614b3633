// Writing gzip and zip.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "trace2speedscope/io/sink.hpp"

namespace t2s {

enum class DeflateEffort : std::uint8_t { usual, least };

// One gzip member with no name or time, since speedscope reads only one and equal input must give equal bytes.
std::unique_ptr<Sink> gzip_sink(std::unique_ptr<Sink> sink, unsigned jobs = 1);
std::unique_ptr<Sink> zip_sink(std::unique_ptr<Sink> sink, std::string member_name, unsigned jobs);

// An archive of several members, which are written one after the other.
class ZipWriter {
 public:
  ZipWriter(std::unique_ptr<Sink> sink, DeflateEffort effort, unsigned jobs = 1)
      : sink_(std::move(sink)), effort_(effort), jobs_(jobs) {}

  // Finish each member before the next is added. It must not outlive the archive.
  std::unique_ptr<Sink> add(std::string name);
  void finish();

 private:
  std::unique_ptr<Sink> sink_;
  DeflateEffort effort_;
  unsigned jobs_;
  std::uint64_t size_ = 0;
  std::uint64_t member_count_ = 0;
  bool needs_zip64_ = false;
  std::string directory_;
};

}  // namespace t2s
