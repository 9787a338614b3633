// A raw deflate stream, made of chunks that are compressed side by side. The chunks are cut at fixed offsets, so the
// bytes do not depend on the number of threads.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "trace2speedscope/io/deflate.hpp"

namespace t2s {

// The containers add their header and their trailer.
class DeflateSink : public Sink {
 public:
  DeflateSink(std::unique_ptr<Sink> sink, DeflateEffort effort, unsigned jobs);
  DeflateSink(const DeflateSink&) = delete;
  DeflateSink& operator=(const DeflateSink&) = delete;
  ~DeflateSink() override;

  void write(std::string_view bytes) override;
  void finish() override;

 protected:
  struct Totals {
    std::uint64_t checksum = 0;
    std::uint64_t packed = 0;
    std::uint64_t plain = 0;
  };
  void write_header(std::string_view header) { sink_->write(header); }

 private:
  class Chunk;

  virtual std::string trailer(const Totals& totals) = 0;
  void start_next_chunk();
  std::unique_ptr<Chunk> write_oldest_chunk();

  std::unique_ptr<Sink> sink_;
  DeflateEffort effort_;
  unsigned jobs_;
  Totals totals_;
  std::deque<std::unique_ptr<Chunk>> chunks_;  // the last is being filled, and the others compressed
};

}  // namespace t2s
