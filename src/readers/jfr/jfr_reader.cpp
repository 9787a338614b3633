#include "trace2speedscope/readers/jfr_reader.hpp"

#include "chunk_events.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace {

void report_jfr_losses(const jfr::Losses& losses, Diagnostics& diagnostics) {
  if (losses.chunks.count == 1) diagnostics.damage(losses.chunks.first);
  if (losses.chunks.count > 1) {
    diagnostics.damage(
        formatted("{} are damaged; the first: {}", format_count(losses.chunks.count, "chunk"), losses.chunks.first));
  }
  if (losses.events.count > 0) {
    diagnostics.damage(formatted("skipped {} that could not be read; the first: {}",
                                 format_count(losses.events.count, "event"), losses.events.first));
  }
  // The JDK itself loses a stack now and then, so this alone does not make a file damaged.
  if (losses.stacks > 0)
    diagnostics.warn("some events refer to stacks that are not in the file, and show as [no stack]");
  if (losses.samples > 0) diagnostics.damage(formatted("the JVM lost {}", format_count(losses.samples, "CPU sample")));
  if (losses.bytes > 0) diagnostics.damage(formatted("the JVM lost {} of events", format_size(losses.bytes)));
}

}  // namespace

bool looks_like_jfr(std::string_view head) { return head.starts_with(jfr::magic); }

void read_jfr(Bundle& bundle, ReadContext& context) {
  Input& input = bundle.content.input();
  jfr::Recording recording(context);
  jfr::Losses losses;
  jfr::Chunk chunk;
  const auto succeeds = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      losses.chunks.add(error.message());
      return false;
    }
  };
  // A chunk whose events cannot be understood still says where the next one starts.
  while (succeeds([&] { chunk.read(input); })) {
    succeeds([&] { jfr::read_events(chunk, recording, losses); });
    if (input.peek(1).empty()) break;
  }
  if (losses.chunks.count > 0 && context.source.tracks.empty()) throw Error(losses.chunks.first);
  recording.finish();
  report_jfr_losses(losses, context.diagnostics);
}

}  // namespace t2s
