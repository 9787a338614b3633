#include <thread>

#include "destination.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/pipeline/open.hpp"

namespace t2s {

void open_result(const std::string& path, Job& job) {
  using namespace std::chrono_literals;
  Options named = job.options;
  named.output = path;
  const Destination destination = choose_destination(named);
  const OutputFormat& format = *destination.format;
  const bool is_page = format.viewer == OutputFormat::Viewer::browser && destination.packing == Packing::none;
  const bool for_speedscope = format.viewer == OutputFormat::Viewer::speedscope && destination.packing != Packing::zip;
  if (path == "-" || (!is_page && !for_speedscope)) {
    job.diagnostics.warn(formatted("--open has no viewer for this output. {}", how_to_open(destination)));
    return;
  }
  const std::vector<std::string> command =
      is_page ? desktop_open_command(path) : std::vector<std::string>{"speedscope", absolute_path(path)};
  try {
    ChildProcess viewer(command, ChildProcess::Streams::shared);
    // A launcher ends at once, and a browser stays. Only an early failure is worth waiting for.
    for (int tries = 0; tries < 100 && !viewer.status(); ++tries) std::this_thread::sleep_for(20ms);
    if (viewer.status().value_or(0) != 0) throw Error(formatted("{} failed", command.front()));
    viewer.detach();
  } catch (const Error& error) {
    job.diagnostics.warn(formatted("--open: {}. {}{}", error.message(), how_to_open(destination),
                                   is_page ? "" : " Or install the viewer: `npm install -g speedscope`."));
  }
}

}  // namespace t2s
