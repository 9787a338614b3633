#include "trace2speedscope/io/file.hpp"

#include <array>
#include <random>

#include "signals.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && path_separators().find(path.back()) == npos) path += path_separators().front();
  return path += name;
}

std::string file_name_of(std::string_view path) {
  return std::string(path.substr(path.find_last_of(path_separators()) + 1));
}

std::string folder_of(std::string_view path) {
  const std::size_t separator = path.find_last_of(path_separators());
  return separator == npos ? "." : std::string(path.substr(0, separator + 1));
}

TemporaryPath::TemporaryPath(const std::string& folder) : path_(join_path(folder, ".t2s-" + random_token())) {
  remove_on_signal(path_);
}

TemporaryPath::~TemporaryPath() {
  remove_file(path_);
  keep_on_signal(path_);
}

NameClaim::NameClaim(const std::string& folder, const std::string& name) {
  const std::string marker = join_path(folder, ".t2s-" + name);
  try {
    File::create(marker);
    own_marker_ = marker;
    remove_on_signal(marker);
  } catch (const Error&) {
    // A folder that cannot be written is reported later, with the name of the real file.
    held_by_another_ = path_kind(marker) != PathKind::missing;
  }
}

NameClaim::~NameClaim() {
  if (own_marker_.empty()) return;
  keep_on_signal(own_marker_);
  remove_file(own_marker_);
}

void OutputFile::commit() {
  file_.close();
  if (temporary_) replace_file(temporary_->path(), target_);
  temporary_.reset();
}

std::string read_whole_file(const std::string& path, std::size_t most_bytes) {
  File file = File::open(path);
  std::string content;
  std::array<char, 16 * limits::kibibyte> buffer{};
  while (const std::size_t count = file.read(buffer)) {
    content.append(buffer.data(), count);
    if (content.size() > most_bytes) {
      throw Error::in_file(path, formatted("is larger than the limit of {} bytes", most_bytes));
    }
  }
  return content;
}

std::string random_token() {
  std::random_device device;
  return formatted("{:08x}{:08x}", device(), device());
}

}  // namespace t2s
