#include "through_perf.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "mapping_record.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"
#include "trace2speedscope/symbols/elf_files.hpp"

namespace t2s::perf {
namespace {

// perf refuses to print a field that any event lacks.
std::string fields_for(const EventTable& events) {
  const auto all_have = [&](std::uint64_t wanted) {
    return std::all_of(events.all().begin(), events.all().end(), [&](const auto& event) { return event.has(wanted); });
  };
  const bool has_cpu = !events.all().empty() && all_have(field::cpu);
  return formatted("comm,pid,tid,{}{}period,event,ip,sym,dso,trace", has_cpu ? "cpu," : "",
                   all_have(field::time) ? "time," : "");
}

std::vector<std::string> command_for(const std::string& path, const Description& description, const ElfFiles* files) {
  std::vector<std::string> command{"perf",
                                   "script",
                                   "-i",
                                   absolute_path(path),
                                   "--header",
                                   "--ns",
                                   "--max-stack",
                                   "4096",
                                   "--show-lost-events",
                                   "--show-switch-events",
                                   "--show-task-events",
                                   "-F",
                                   fields_for(description.events)};
  // With no build id to check, perf would take the names of this machine's kernel.
  if (!description.build_ids.contains(kernel_path) && (files == nullptr || !files->is_recording_machine()))
    command.insert(command.end(), {"--kallsyms", null_device()});
  return command;
}

// This leaves out perf's remarks on the fields that we asked for.
std::string complaints_of(const ChildProcess& perf, int status) {
  const std::string text = perf.error_text();
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && !line.ends_with("Ignoring.")) lines.emplace_back(line);
  }
  return formatted("perf ended with status {}: {}", status, join(lines, " "));
}

void copy_to_file(const Storage& storage, const std::string& path) {
  File file = File::create(path);
  for (std::uint64_t offset = 0; offset < storage.size(); offset += limits::mebibyte)
    file.write(storage.bytes_at(offset, limits::mebibyte));
  file.close();
}

// Whether this is all that perf printed, and has nothing but its preamble.
bool is_only_preamble(Input& input) {
  const std::string_view text = input.peek(limits::mebibyte);
  const std::vector<std::string_view> lines = split(text, '\n');
  return text.size() < limits::mebibyte &&
         std::all_of(lines.begin(), lines.end(), [](std::string_view line) { return line.empty() || line[0] == '#'; });
}

}  // namespace

std::optional<std::string> read_through_perf(const std::shared_ptr<const Storage>& file, std::string path,
                                             const Description& description, Bundle& bundle, ReadContext& context) {
  const TemporaryPath copy(temporary_folder());
  if (path.empty()) {
    path = copy.path();
    copy_to_file(*file, path);
  }
  std::optional<ChildProcess> perf;
  try {
    // The settings keep perf off the network, and out of the user's locale and ~/.perfconfig, which can invert stacks.
    perf.emplace(command_for(path, description, context.options.elf_files), ChildProcess::Streams::captured,
                 ChildProcess::Environment{{"DEBUGINFOD_URLS", ""}, {"LC_ALL", "C"}, {"PERF_CONFIG", null_device()}});
  } catch (const Error& error) {
    return error.message();
  }
  Bundle text{bundle.name, Content::of_stream(stream_source(std::move(perf->output()), std::make_shared<Meter>())),
              bundle.companions, bundle.from_archive};
  if (is_only_preamble(text.content.input())) {
    const int status = perf->wait();
    return status != 0 ? complaints_of(*perf, status) : "perf found no samples in it";
  }
  read_perf_script(text, context);
  // perf takes the date from the file system, and a copy's date is not that of the recording.
  if (path == copy.path()) context.source.about.date.clear();
  if (const int status = perf->wait(); status != 0) context.diagnostics.damage(complaints_of(*perf, status));
  return std::nullopt;
}

}  // namespace t2s::perf
