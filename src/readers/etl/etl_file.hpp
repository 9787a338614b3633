// One ETL file: a run of buffers with no index, each holding events from one CPU.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/io/source.hpp"

namespace t2s::etl {

// Windows counts dates in units of 100 ns, from the year 1601 in UTC.
constexpr std::uint64_t file_time_per_second = 10'000'000;

struct FileHeader {
  std::uint32_t buffer_size = 0;
  std::uint32_t buffers_written = 0;
  std::uint32_t events_lost = 0;
  std::uint32_t buffers_lost = 0;
  std::uint64_t origin_ticks = 0;
  std::uint64_t ticks_per_second = 0;
  std::uint64_t boot_time = 0;   // as a file time
  std::uint64_t start_time = 0;  // the file time of `origin_ticks`
  std::string windows_version;   // "10.0.26100"; empty if the header does not say
  bool circular = false;
  bool merged = false;
  std::uint16_t compression = 0;
};

struct BufferEntry {
  std::uint64_t offset = 0;  // of its event area
  std::uint32_t stored_size = 0;
  std::uint32_t area_size = 0;
  bool compressed = false;
  std::uint64_t first_ticks = 0;
};

class EtlFile {
 public:
  // Reads the header, and finds every buffer. Throws if there is no header.
  EtlFile(std::string name, std::shared_ptr<const Storage> storage);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const FileHeader& header() const { return header_; }
  // Each CPU's buffers in the order of time, which in a circular file is not their order in it.
  [[nodiscard]] const std::map<std::uint16_t, std::vector<BufferEntry>>& buffers_by_cpu() const {
    return buffers_by_cpu_;
  }

  // The event area, held in `area`. One that does not decompress is empty, and noted as damage.
  ByteCursor read_area(const BufferEntry& entry, std::span<char> area);
  void note_damage(std::string_view description) { damaged_buffers_.add(description); }
  // `prefix` starts each message.
  void report(std::string_view prefix, Diagnostics& diagnostics) const;

 private:
  void read_header();
  void index_buffers();
  std::uint64_t index_buffer(std::uint64_t offset);

  std::string name_;
  std::shared_ptr<const Storage> storage_;
  FileHeader header_;
  std::map<std::uint16_t, std::vector<BufferEntry>> buffers_by_cpu_;
  std::uint64_t buffer_count_ = 0;
  std::uint64_t area_bytes_ = 0;
  std::uint64_t buffers_after_loss_ = 0;
  std::string end_fault_;
  Tally damaged_buffers_;
};

}  // namespace t2s::etl
