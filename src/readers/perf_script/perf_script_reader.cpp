// Cuts the text into chunks at sample boundaries. Each worker reads a chunk, parses it beside the others, and waits
// for its turn to add it, so the result does not depend on how many there are.
#include "sample_collector.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/ordered_work.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace perf {
namespace {

// Small enough to stay in a core's cache between being read and being parsed.
constexpr std::size_t chunk_size = 256 * limits::kibibyte;

class ChunkCutter {
 public:
  ChunkCutter(Input& input, Style style) : input_(input), style_(style) {}

  void stop() { ended_ = true; }
  [[nodiscard]] bool ended() const { return ended_; }
  // Whether the stream failed after the last chunk.
  [[nodiscard]] bool broke_off() const { return ended_ && input_.damage(); }

  std::string_view read_whole_samples(std::vector<char>& buffer) {
    if (buffer.size() < carried_.size() + chunk_size) buffer.resize(carried_.size() + 2 * chunk_size);
    std::size_t filled = carried_.copy(buffer.data(), carried_.size());
    for (std::size_t wanted = chunk_size;; wanted = filled) {
      if (buffer.size() < filled + wanted) buffer.resize(filled + wanted);
      const std::size_t count = input_.take_into(std::span(buffer).subspan(filled, wanted));
      filled += count;
      const std::string_view text(buffer.data(), filled);
      ended_ = count < wanted;
      const std::size_t length = ended_ ? filled : whole_samples_length(text, style_);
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

 private:
  Input& input_;
  Style style_;
  std::string carried_;
  bool ended_ = false;
};

class ChunkWorker : public OrderedWorker {
 public:
  ChunkWorker(ChunkCutter& cutter, Style style, SampleCollector& collector)
      : cutter_(cutter), parser_(style), collector_(collector) {}

  bool take() override {
    if (cutter_.ended()) return false;
    try {
      text_ = cutter_.read_whole_samples(buffer_);
      broken_off_ = cutter_.broke_off();
    } catch (const Error& error) {
      cutter_.stop();
      failure_ = error.message();
    }
    return true;
  }

  void work(const AwaitTurn& await_turn) override {
    if (failure_) {
      await_turn();
      throw Error::at_line(collector_.lines_read() + 1, *failure_);
    }
    const Chunk& chunk = parser_.parse(text_, broken_off_);
    await_turn();
    collector_.add(chunk, parser_.lines());
  }

 private:
  ChunkCutter& cutter_;
  ChunkParser parser_;
  SampleCollector& collector_;
  std::vector<char> buffer_;
  std::string_view text_;
  bool broken_off_ = false;
  // Reported only in its turn, when the line's number is known.
  std::optional<std::string> failure_;
};

}  // namespace
}  // namespace perf

bool looks_like_perf_script(std::string_view head) { return perf::detect_layout(head).has_value(); }

void read_perf_script(Bundle& bundle, ReadContext& context) {
  const perf::Style style = perf::detect_style(bundle.content.head());
  perf::SampleCollector collector(context, bundle.companions);
  perf::ChunkCutter cutter(bundle.content.input(), style);
  work_in_order(context.options.jobs, [&] { return std::make_unique<perf::ChunkWorker>(cutter, style, collector); });
  collector.finish();
}

}  // namespace t2s
