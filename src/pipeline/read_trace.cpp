#include "read_trace.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"

namespace t2s {

TraceContent read_trace(OpenTrace& trace, const std::string& file_name, const ReadOptions& options,
                        Diagnostics& diagnostics) {
  ReadContext context(options, diagnostics);
  const auto report_broken_stream = [&] {
    if (const auto& damage = trace.bundle.content.input().damage()) diagnostics.damage(*damage);
  };
  try {
    trace.format->read(trace.bundle, context);
    trace.bundle.content.input().skip_rest();
  } catch (const Error&) {
    report_broken_stream();
    throw;
  }
  report_broken_stream();
  context.tracks.finish(diagnostics);

  // A stored profile has said where it came from, and that tells more than the name of the file that stores it.
  About& about = context.source.about;
  if (about.inputs.empty()) {
    about.inputs = {{file_name, std::string(trace.format->name)}};
    // A format whose samples have no times may still say how long it recorded.
    if (context.tracks.span() > 0) about.span = context.tracks.span();
  }
  about.input_count = std::max<std::uint64_t>(about.input_count, about.inputs.size());
  return {std::move(context.source),     std::move(context.unnamed), std::move(context.advice_if_empty),
          std::move(context.parts_read), context.tracks.cpus_seen(), context.tracks.latest()};
}

}  // namespace t2s
