#include "trace2speedscope/io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <system_error>

#include "posix.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {
namespace {

namespace fs = std::filesystem;
using posix::descriptor;
using posix::failure;
using posix::retry_interrupted;
using Status = struct stat;

File duplicate(int standard_descriptor, const std::string& name) {
  const int copy = ::fcntl(standard_descriptor, F_DUPFD_CLOEXEC, 3);
  if (copy < 0) throw failure(name, "open");
  return {copy, name};
}

// A file that we inherited may be open for appending, and must not be replaced.
std::optional<int> descriptor_named_by(std::string_view path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  return remove_prefix(path, "/dev/fd/") || remove_prefix(path, "/proc/self/fd/") ? parse_integer<int>(path)
                                                                                  : std::nullopt;
}

// Renaming over a link would replace the link, not the file that it names.
std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links; ++links) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link) return path;
    path = fs::path(path).parent_path() / target;
  }
  throw failure(path, "write", ELOOP);
}

}  // namespace

Error posix::failure(std::string_view name, std::string_view action, int code) {
  Error error(formatted("cannot {}: {}", action, std::generic_category().message(code)),
              code == EPIPE ? Error::Kind::closed_pipe : Error::Kind::input);
  error.name_file(name);
  return error;
}

std::string posix::read_if_allowed(const std::string& path) {
  try {
    return read_whole_file(path, 256 * limits::mebibyte);
  } catch (const Error&) {
    return {};
  }
}

File::~File() {
  if (is_open()) ::close(descriptor(*this));
}

File File::open(const std::string& path) {
  if (path_kind(path) == PathKind::folder) throw Error::in_file(path, "is a folder, not a file");
  const int opened = retry_interrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  if (opened < 0) throw failure(path, "open");
  return {opened, path};
}

File File::create(const std::string& path) {
  const int opened = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (opened < 0) throw failure(path, "write");
  return {opened, path};
}

File File::standard_input() { return duplicate(STDIN_FILENO, "standard input"); }

File File::standard_output() { return duplicate(STDOUT_FILENO, "standard output"); }

File File::temporary() { return create(TemporaryPath(temporary_folder()).path()); }

std::size_t File::read(std::span<char> buffer) {
  const ssize_t count = retry_interrupted([&] { return ::read(descriptor(*this), buffer.data(), buffer.size()); });
  if (count < 0 && errno == ECONNRESET) return 0;
  if (count < 0) throw failure(name_, "read");
  return static_cast<std::size_t>(count);
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const ssize_t count = retry_interrupted(
      [&] { return ::pread(descriptor(*this), buffer.data(), buffer.size(), static_cast<off_t>(offset)); });
  if (count < 0) throw failure(name_, "read");
  return static_cast<std::size_t>(count);
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = retry_interrupted([&] { return ::write(descriptor(*this), bytes.data(), bytes.size()); });
    if (count < 0) throw failure(name_, "write");
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::rewind() {
  if (::lseek(descriptor(*this), 0, SEEK_SET) != 0) throw failure(name_, "write");
}

void File::close() {
  if (::close(static_cast<int>(std::exchange(handle_, closed))) != 0 && errno != EINTR) throw failure(name_, "write");
}

std::optional<std::uint64_t> File::size() const {
  Status status{};
  if (::fstat(descriptor(*this), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  if (::lseek(descriptor(*this), 0, SEEK_CUR) != 0) return std::nullopt;
  return static_cast<std::uint64_t>(status.st_size);
}

OutputFile::OutputFile(const std::string& path) {
  if (const auto inherited = descriptor_named_by(path)) {
    file_ = duplicate(*inherited, path == "-" ? "standard output" : path);
    return;
  }
  Status old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const int opened = retry_interrupted([&] { return ::open(path.c_str(), O_WRONLY | O_CLOEXEC); });
    if (opened < 0) throw failure(path, "write");
    file_ = File(opened, path);
    return;
  }
  if (exists && ::access(path.c_str(), W_OK) != 0) throw failure(path, "write");
  target_ = follow_links(path);
  const std::string& temporary = temporary_.emplace(folder_of(target_)).path();
  const int opened = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (opened < 0) throw failure(path, "write");
  file_ = File(opened, path);
  if (exists) {
    // Only root may keep another user's ownership, and some file systems have no modes: neither should stop the work.
    [[maybe_unused]] const int ignored = ::fchown(opened, old.st_uid, old.st_gid);
    ::fchmod(opened, old.st_mode & 0777);
  }
}

PathKind path_kind(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::exists(status)) return PathKind::missing;
  if (fs::is_directory(status)) return PathKind::folder;
  return fs::is_regular_file(status) ? PathKind::file : PathKind::other;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    names.push_back(entry->path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

void make_folders(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw failure(folder, "create the folder", error.value());
}

void remove_file(const std::string& path) { ::unlink(path.c_str()); }

void replace_file(const std::string& from, const std::string& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) throw failure(to, "write");
}

bool is_same_file(const std::string& input, const std::string& output) {
  Status in{};
  Status out{};
  const bool found = (input == "-" ? ::fstat(STDIN_FILENO, &in) : ::stat(input.c_str(), &in)) == 0 &&
                     (output == "-" ? ::fstat(STDOUT_FILENO, &out) : ::stat(output.c_str(), &out)) == 0;
  return found && S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

std::optional<std::int64_t> seconds_since_modified(const std::string& path) {
  Status status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::time(nullptr) - status.st_mtime;
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  return error ? path : absolute.string();
}

std::string resolved_path(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(absolute_path(follow_links(path)), error);
  return error ? absolute_path(path) : resolved.string();
}

std::string null_device() { return "/dev/null"; }

std::string_view path_separators() { return "/"; }

}  // namespace t2s
