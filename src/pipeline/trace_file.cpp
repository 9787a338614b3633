#include "trace_file.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// A file can be renamed only within its file system, so the trace starts in the folder where it will end.
std::string folder_for_trace(const std::string& wanted_path, const std::string& otherwise) {
  if (wanted_path.empty()) return otherwise;
  if (path_kind(wanted_path) == PathKind::folder) throw Error::in_file(wanted_path, "is a folder, not a file");
  // This throws for a file or folder that is read-only, and changes nothing since it is never committed.
  const OutputFile probe(wanted_path);
  return folder_of(resolved_path(wanted_path));
}

}  // namespace

TraceFile::TraceFile(const std::string& wanted_path, const std::string& folder, const std::string& stem,
                     std::string_view ending)
    : wanted_path_(wanted_path),
      spare_path_(join_path(folder_for_trace(wanted_path, folder),
                            formatted("{}_{}{}", stem, random_token().substr(0, 4), ending))),
      temporary_(folder_of(spare_path_)),
      file_(File::create(temporary_.path())) {}

void TraceFile::write(std::string_view bytes) {
  is_empty_ = is_empty_ && bytes.empty();
  file_.write(bytes);
}

void TraceFile::rewrite_start(std::string_view bytes) {
  file_.rewind();
  file_.write(bytes);
}

void TraceFile::save(Diagnostics& diagnostics) {
  save_as(wanted_path_.empty() ? spare_path_ : wanted_path_, diagnostics);
}

void TraceFile::save_failed(Diagnostics& diagnostics) {
  const bool is_free = !wanted_path_.empty() && path_kind(wanted_path_) == PathKind::missing;
  save_as(is_free ? wanted_path_ : spare_path_, diagnostics);
}

void TraceFile::save_as(const std::string& path, Diagnostics& diagnostics) {
  if (is_empty_ || is_saved()) return;
  try {
    replace_file(temporary_.path(), resolved_path(path));
    saved_path_ = path;
  } catch (const Error& error) {
    replace_file(temporary_.path(), spare_path_);
    saved_path_ = spare_path_;
    diagnostics.warn(formatted("{}. {}", error.message(), whereabouts()));
  }
  notice_.emplace("\nStopped by a signal. " + printable(whereabouts()));
  file_.close();
}

void TraceFile::discard() {
  if (!wanted_path_.empty() || !is_saved()) return;
  notice_.reset();
  remove_file(saved_path_);
  for (const std::string& path : companions_) remove_file(path);
  saved_path_.clear();
}

std::string TraceFile::whereabouts() const { return "The recording is kept in " + saved_path_; }

}  // namespace t2s
