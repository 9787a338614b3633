// Cuts the text into chunks at sample boundaries. Each worker reads a chunk, parses it beside the others, and waits
// for its turn to add it, so the result does not depend on how many there are.
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "sample_collector.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace perf {
namespace {

// Small enough to stay in a core's cache between being read and being parsed.
constexpr std::size_t chunk_size = 256 * limits::kibibyte;

struct Piece {
  std::size_t number = 0;
  std::string_view text;
  bool broken_off = false;
  std::exception_ptr failure;
};

class ChunkPipeline {
 public:
  ChunkPipeline(Input& input, Layout layout, SampleCollector& collector)
      : input_(input), layout_(layout), collector_(collector) {}

  void run(unsigned jobs) {
    std::vector<std::thread> helpers;
    try {
      while (helpers.size() + 1 < jobs) helpers.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      // Those that did start, or this thread alone, will do all the work.
    }
    work();
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work() {
    try {
      ChunkParser parser(layout_);
      std::vector<char> buffer;
      while (const std::optional<Piece> piece = next_piece(buffer)) {
        const Chunk& chunk = parser.parse(piece->text, piece->broken_off);
        std::unique_lock lock(adding_);
        turn_changed_.wait(lock, [&] { return turn_ == piece->number || failure_; });
        if (failure_) return;
        if (piece->failure) fail_after_lines_read(piece->failure);
        collector_.add(chunk, parser.lines());
        ++turn_;
        turn_changed_.notify_all();
      }
    } catch (...) {
      const std::lock_guard lock(adding_);
      if (!failure_) failure_ = std::current_exception();
      turn_changed_.notify_all();
    }
  }

  [[noreturn]] void fail_after_lines_read(const std::exception_ptr& failure) const {
    try {
      std::rethrow_exception(failure);
    } catch (const Error& error) {
      throw Error::at_line(collector_.lines_read() + 1, error.message());
    }
  }

  std::optional<Piece> next_piece(std::vector<char>& buffer) {
    const std::lock_guard lock(reading_);
    if (ended_) return std::nullopt;
    Piece piece{pieces_++, {}, false, nullptr};
    try {
      piece.text = read_whole_samples(buffer);
      piece.broken_off = ended_ && input_.damage();
    } catch (const Error&) {
      ended_ = true;
      piece.failure = std::current_exception();
    }
    return piece;
  }

  std::string_view read_whole_samples(std::vector<char>& buffer) {
    if (buffer.size() < carried_.size() + chunk_size) buffer.resize(carried_.size() + 2 * chunk_size);
    std::size_t filled = carried_.copy(buffer.data(), carried_.size());
    for (std::size_t wanted = chunk_size;; wanted = filled) {
      if (buffer.size() < filled + wanted) buffer.resize(filled + wanted);
      const std::size_t count = input_.take_into(std::span(buffer).subspan(filled, wanted));
      filled += count;
      const std::string_view text(buffer.data(), filled);
      ended_ = count < wanted;
      const std::size_t length = ended_ ? filled : whole_samples_length(text, layout_);
      if (length > 0 || ended_) {
        carried_ = text.substr(length);
        return text.substr(0, length);
      }
      if (filled >= limits::block_bytes) {
        throw Error(
            formatted("a line or a sample is longer than the limit of {} MiB", limits::block_bytes / limits::mebibyte));
      }
    }
  }

  Input& input_;
  Layout layout_;
  SampleCollector& collector_;

  std::mutex reading_;
  std::string carried_;
  std::size_t pieces_ = 0;
  bool ended_ = false;

  std::mutex adding_;
  std::condition_variable turn_changed_;
  std::size_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace
}  // namespace perf

bool looks_like_perf_script(std::string_view head) { return perf::detect_layout(head).has_value(); }

void read_perf_script(Bundle& bundle, ReadContext& context) {
  const perf::Layout layout = perf::detect_layout(bundle.content.head()).value_or(perf::Layout::timed);
  perf::SampleCollector collector(context, bundle.companions);
  perf::ChunkPipeline(bundle.content.input(), layout, collector).run(context.options.jobs);
  collector.finish();
}

}  // namespace t2s
