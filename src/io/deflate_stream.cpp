#include "deflate_stream.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <new>
#include <utility>

#include "event_matches.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/threads.hpp"

namespace t2s {
namespace {

constexpr std::size_t deflate_chunk_bytes = 2 * limits::mebibyte;
constexpr std::size_t deflate_window = DeflateToken::farthest_match;

const Bytef* zlib_bytes(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

// Compresses the text from `start` on. Its matches may reach into what comes before.
std::string deflate_with_zlib(std::string_view text, std::size_t start, DeflateEffort effort, int ending) {
  constexpr int memory_level = 8;
  constexpr std::size_t room_for_ending = 16;
  const int level = effort == DeflateEffort::least ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
  std::string packed(compressBound(static_cast<uLong>(text.size() - start)) + room_for_ending, '\0');
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  deflateSetDictionary(&stream, zlib_bytes(text), static_cast<uInt>(start));
  stream.next_in = zlib_bytes(text.substr(start));
  stream.avail_in = static_cast<uInt>(text.size() - start);
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, ending);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

class DeflateSink::Chunk {
 public:
  // `before` is the stream just ahead of this chunk.
  void reset(std::string_view before) {
    text_ = before;
    start_ = text_.size();
  }
  // Takes as much as there is room for.
  void fill_from(std::string_view& bytes) {
    const std::string_view part = bytes.substr(0, deflate_chunk_bytes - content().size());
    text_ += part;
    bytes.remove_prefix(part.size());
  }
  [[nodiscard]] std::string_view content() const { return std::string_view(text_).substr(start_); }

  void compress(DeflateEffort effort, bool is_last) {
    checksum = crc32_z(0, zlib_bytes(content()), content().size());
    if (is_last || effort == DeflateEffort::least || !compress_as_events())
      packed = deflate_with_zlib(text_, start_, effort, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  }

  std::string packed;
  uLong checksum = 0;

 private:
  // Returns whether that came out as small as zlib would have made it, going by zlib's result on a sample.
  bool compress_as_events() {
    constexpr std::size_t sample_bytes = 16 * limits::kibibyte;
    const std::string_view sample = content().substr(deflate_chunk_bytes / 2, deflate_window + sample_bytes);
    const std::size_t expected = deflate_with_zlib(sample, deflate_window, DeflateEffort::usual, Z_SYNC_FLUSH).size() *
                                 (deflate_chunk_bytes / sample_bytes);
    const std::size_t most = expected + expected / 20;
    find_event_matches(content(), tokens_);
    packed = deflate_block(tokens_);
    return packed.size() <= most;
  }

  std::string text_;
  std::size_t start_ = 0;
  std::vector<DeflateToken> tokens_;

 public:
  // This waits for its thread when it is destroyed, and so comes after all that the thread uses.
  std::future<void> compressing;
};

DeflateSink::DeflateSink(std::unique_ptr<Sink> sink, DeflateEffort effort, unsigned jobs)
    : sink_(std::move(sink)), effort_(effort), jobs_(jobs) {
  chunks_.push_back(std::make_unique<Chunk>());
}

DeflateSink::~DeflateSink() = default;

void DeflateSink::write(std::string_view bytes) {
  for (chunks_.back()->fill_from(bytes); !bytes.empty(); chunks_.back()->fill_from(bytes)) start_next_chunk();
}

void DeflateSink::start_next_chunk() {
  Chunk& full = *chunks_.back();
  const auto compress = [&full, effort = effort_] { full.compress(effort, false); };
  if (jobs_ > 1) full.compressing = try_start_thread(compress);
  if (!full.compressing.valid()) compress();
  std::unique_ptr<Chunk> next = chunks_.size() > jobs_ ? write_oldest_chunk() : std::make_unique<Chunk>();
  next->reset(full.content().substr(deflate_chunk_bytes - deflate_window));
  chunks_.push_back(std::move(next));
}

// Returns the chunk, whose memory can serve again.
std::unique_ptr<DeflateSink::Chunk> DeflateSink::write_oldest_chunk() {
  std::unique_ptr<Chunk> chunk = std::move(chunks_.front());
  chunks_.pop_front();
  if (chunk->compressing.valid()) chunk->compressing.get();
  const std::size_t size = chunk->content().size();
  totals_.checksum = crc32_combine(static_cast<uLong>(totals_.checksum), chunk->checksum, static_cast<z_off_t>(size));
  totals_.plain += size;
  totals_.packed += chunk->packed.size();
  sink_->write(chunk->packed);
  return chunk;
}

void DeflateSink::finish() {
  chunks_.back()->compress(effort_, true);
  while (!chunks_.empty()) write_oldest_chunk();
  sink_->write(trailer(totals_));
  sink_->finish();
}

}  // namespace t2s
