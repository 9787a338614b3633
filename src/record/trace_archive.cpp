#include "trace_archive.hpp"

#include <vector>

#include "nettrace_layout.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/io/deflate.hpp"

namespace t2s::record {
namespace {

bool is_whole_header(std::string_view header) {
  return header.size() == layout::header_size && header.starts_with(layout::signature);
}

std::uint64_t origin_in(std::string_view header) { return ByteCursor(header).at(layout::header_origin_ticks).u64(); }

void copy_file(const std::string& path, Sink& sink) {
  File file = File::open(path);
  std::vector<char> buffer(256 * limits::kibibyte);
  while (const std::size_t count = file.read(buffer)) sink.write({buffer.data(), count});
}

}  // namespace

std::size_t TraceArchive::open(std::int64_t pid) {
  traces_.emplace_back(pid, folder_);
  return traces_.size() - 1;
}

// The header stays in memory, where pack() can change it.
Write TraceArchive::writer(std::size_t member) {
  return [&trace = traces_[member]](std::string_view bytes) {
    const std::string_view of_header = bytes.substr(0, layout::header_size - trace.header.size());
    trace.header += of_header;
    trace.file.write(bytes.substr(of_header.size()));
  };
}

// All processes read one clock, but each trace counts from its own start. Every header gets the earliest start and its
// date, so that the traces line up in any tool.
void TraceArchive::pack(const Write& write) {
  std::string earliest;
  for (const Trace& trace : traces_) {
    if (is_whole_header(trace.header) && (earliest.empty() || origin_in(trace.header) < origin_in(earliest)))
      earliest = trace.header;
  }
  ZipWriter archive(function_sink(write), DeflateEffort::least);
  std::size_t count = 0;
  for (Trace& trace : traces_) {
    if (trace.header.size() < layout::header_size) continue;
    constexpr std::size_t origin_size = layout::header_ticks_per_second - layout::header_date;
    if (is_whole_header(trace.header))
      trace.header.replace(layout::header_date, origin_size, earliest, layout::header_date, origin_size);
    const std::unique_ptr<Sink> member = archive.add(
        formatted("{}{}-{}{}", recorder_notes::member_prefix, ++count, trace.pid, recorder_notes::member_suffix));
    member->write(trace.header);
    copy_file(trace.path.path(), *member);
    member->finish();
    remove_file(trace.path.path());
  }
  if (count > 0) archive.finish();
  traces_.clear();
}

}  // namespace t2s::record
