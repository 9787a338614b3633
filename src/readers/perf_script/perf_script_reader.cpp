// Each worker reads a chunk of the text, parses it beside the others, and waits for its turn to add it, so the result
// does not depend on how many workers there are.
#include <memory>

#include "chunk_cutter.hpp"
#include "recognition.hpp"
#include "sample_collector.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/ordered_work.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"

namespace t2s {
namespace perf {
namespace {

class ChunkWorker : public OrderedWorker {
 public:
  ChunkWorker(ChunkCutter& cutter, Style style, Needs needs, SampleCollector& collector)
      : cutter_(cutter), parser_(style, needs.lines, &collector.known_stacks()), collector_(collector) {}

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
  // A failure is reported only in the worker's turn, when the line's number is known.
  std::optional<std::string> failure_;
};

}  // namespace
}  // namespace perf

bool looks_like_perf_script(std::string_view head) { return perf::is_perf_text(head); }

void read_perf_script(Bundle& bundle, ReadContext& context) {
  const perf::Style style = perf::detect_style(bundle.content.head());
  perf::SampleCollector collector(context, bundle.companions);
  perf::ChunkCutter cutter(bundle.content.input(), style);
  work_in_order(context.options.jobs,
                [&] { return std::make_unique<perf::ChunkWorker>(cutter, style, context.options.needs, collector); });
  if (bundle.format_guessed) collector.refuse_if_mostly_unreadable();
  collector.finish();
}

}  // namespace t2s
