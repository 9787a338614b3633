// Binary perf.data, by way of the user's own perf: only it has the symbols and the unwinder.
#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s {
namespace {

// perf refuses to print a field that any event lacks, so ask the file's header. See perf.data-file-format.txt in the
// kernel's tools/perf/Documentation.
std::string fields_for(std::string_view head) {
  constexpr std::uint64_t has_time = 1U << 2;
  constexpr std::uint64_t has_cpu = 1U << 7;
  std::uint64_t common = has_time;
  try {
    ByteCursor header(head);
    const std::uint64_t attribute_size = header.skip(16).u64();
    ByteCursor attributes = ByteCursor(head).at(header.u64());
    attributes = attributes.take(header.u64());
    std::uint64_t in_all = UINT64_MAX;
    while (!attributes.at_end()) in_all &= attributes.take(attribute_size).skip(24).u64();
    common = in_all;
  } catch (const Error&) {
    // A recording that was piped has no such table. perf itself reports a file that is damaged.
  }
  return formatted("comm,pid,tid,{}{}period,event,ip,sym,dso,trace", (common & has_cpu) != 0 ? "cpu," : "",
                   (common & has_time) != 0 ? "time," : "");
}

void check_whole(const std::string& path) {
  constexpr std::size_t full_header_size = 104;
  const auto file = open_storage(path);
  const std::string header = file->bytes_at(0, full_header_size);
  if (header.size() < full_header_size || ByteCursor(header).at(8).u64() != full_header_size) return;
  const std::uint64_t data_end = ByteCursor(header).at(40).u64() + ByteCursor(header).at(48).u64();
  if (data_end > file->size())
    throw Error(
        formatted("is perf.data that is cut off at byte {} of {}; perf cannot read it", file->size(), data_end));
}

// Without perf's remarks on the fields that we asked for.
std::string complaints_of(const ChildProcess& perf) {
  const std::string text = perf.error_text();
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && !line.ends_with("Ignoring.")) lines.emplace_back(line);
  }
  return join(lines, " ");
}

void copy_to_file(Input& input, const std::string& path) {
  File file = File::create(path);
  for (std::string_view bytes = input.take(limits::mebibyte); !bytes.empty(); bytes = input.take(limits::mebibyte)) {
    file.write(bytes);
  }
  file.close();
}

}  // namespace

bool looks_like_perf_data(std::string_view head) {
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP");
}

void read_perf_data(Bundle& bundle, ReadContext& context) {
  const std::string fields = fields_for(bundle.content.head());
  const auto failure = [&](std::string_view cause) {
    return Error(
        formatted("is binary perf.data, which needs perf to read it, and {}. On the machine that recorded it, run "
                  "`perf script --header -F {} > perf.txt` and convert that file",
                  cause, fields));
  };
  const TemporaryPath copy(temporary_folder());
  std::string path = bundle.content.plain_path();
  if (path.empty()) {
    path = copy.path();
    copy_to_file(bundle.content.input(), path);
  }

  check_whole(path);

  std::optional<ChildProcess> perf;
  try {
    // The settings keep perf off the network and out of the user's locale.
    perf.emplace(std::vector<std::string>{"perf", "script", "-i", absolute_path(path), "--header", "--ns",
                                          "--show-lost-events", "--show-switch-events", "-F", fields},
                 ChildProcess::Streams::captured, ChildProcess::Environment{{"DEBUGINFOD_URLS", ""}, {"LC_ALL", "C"}});
  } catch (const Error& error) {
    throw failure(error.message());
  }
  Bundle text{bundle.name, Content::of_stream(stream_source(std::move(perf->output()), std::make_shared<Meter>())),
              bundle.companions, bundle.from_archive};
  read_perf_script(text, context);
  if (const int status = perf->wait(); status != 0) {
    const std::string cause = formatted("perf ended with status {}: {}", status, complaints_of(*perf));
    if (context.source.tracks.empty()) throw failure(cause);
    context.diagnostics.damage(cause);
  }
}

}  // namespace t2s
