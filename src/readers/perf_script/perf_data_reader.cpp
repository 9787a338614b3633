// Binary perf.data, by way of the user's own perf: only it has the symbols and the unwinder.
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/readers/perf_data_reader.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"

namespace t2s {
namespace {

// These layouts are from perf.data-file-format.txt in the kernel's tools/perf/Documentation.
struct Section {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct FileHeader {
  static constexpr std::size_t size = 104;

  std::uint64_t attribute_size = 0;
  Section attributes;
  Section data;
};

// The result is empty for a recording that was piped, whose header holds only the magic number and its own size.
std::optional<FileHeader> read_file_header(std::string_view head) {
  constexpr std::size_t magic_size = 8;
  if (head.size() < FileHeader::size) return std::nullopt;
  ByteCursor bytes(head);
  const std::uint64_t header_size = bytes.skip(magic_size).u64();
  if (header_size != FileHeader::size) return std::nullopt;
  return FileHeader{.attribute_size = bytes.u64(),
                    .attributes = {.offset = bytes.u64(), .size = bytes.u64()},
                    .data = {.offset = bytes.u64(), .size = bytes.u64()}};
}

// The bits of perf_event_attr::sample_type that all events have, if the table of events is within the head.
std::optional<std::uint64_t> common_sample_type(std::string_view head) {
  // Before it come u32 type, u32 size, u64 config and u64 sample_period.
  constexpr std::size_t sample_type_offset = 24;
  const std::optional<FileHeader> header = read_file_header(head);
  if (!header) return std::nullopt;
  try {
    ByteCursor table = ByteCursor(head).at(header->attributes.offset).take(header->attributes.size);
    std::uint64_t common = UINT64_MAX;
    while (!table.at_end()) common &= table.take(header->attribute_size).skip(sample_type_offset).u64();
    return common;
  } catch (const Error&) {
    // perf itself reports a file that is damaged.
    return std::nullopt;
  }
}

// perf refuses to print a field that any event lacks.
std::string fields_for(std::string_view head) {
  constexpr std::uint64_t has_time = 1U << 2;
  constexpr std::uint64_t has_cpu = 1U << 7;
  const std::uint64_t common = common_sample_type(head).value_or(has_time);
  return formatted("comm,pid,tid,{}{}period,event,ip,sym,dso,trace", (common & has_cpu) != 0 ? "cpu," : "",
                   (common & has_time) != 0 ? "time," : "");
}

void check_whole(const std::string& path) {
  const auto file = open_storage(path);
  const std::optional<FileHeader> header = read_file_header(file->bytes_at(0, FileHeader::size));
  if (!header) return;
  const std::uint64_t data_end = header->data.offset + header->data.size;
  if (data_end > file->size()) {
    throw Error(
        formatted("is perf.data that is cut off at byte {} of {}; perf cannot read it", file->size(), data_end));
  }
}

// This leaves out perf's remarks on the fields that we asked for.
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
    perf.emplace(
        std::vector<std::string>{"perf", "script", "-i", absolute_path(path), "--header", "--ns", "--show-lost-events",
                                 "--show-switch-events", "--show-task-events", "-F", fields},
        ChildProcess::Streams::captured, ChildProcess::Environment{{"DEBUGINFOD_URLS", ""}, {"LC_ALL", "C"}});
  } catch (const Error& error) {
    throw failure(error.message());
  }
  Bundle text{bundle.name, Content::of_stream(stream_source(std::move(perf->output()), std::make_shared<Meter>())),
              bundle.companions, bundle.from_archive};
  read_perf_script(text, context);
  // perf takes the date from the file system, and a copy's date is not that of the recording.
  if (path == copy.path()) context.source.about.date.clear();
  if (const int status = perf->wait(); status != 0) {
    const std::string cause = formatted("perf ended with status {}: {}", status, complaints_of(*perf));
    if (context.source.tracks.empty()) throw failure(cause);
    context.diagnostics.damage(cause);
  }
}

}  // namespace t2s
