// Files and folders. Paths are UTF-8 on every system, and a failure throws an Error that names the path.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace t2s {

// An open file, pipe or socket.
class File {
 public:
  using Handle = std::intptr_t;

  File() = default;
  File(Handle handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  File(File&& other) noexcept : handle_(std::exchange(other.handle_, closed)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(name_, other.name_);
    return *this;
  }
  ~File();

  static File open(const std::string& path);
  // A new file that only this user can read.
  static File create(const std::string& path);
  static File standard_input();
  static File standard_output();
  // Has no name that could be left behind.
  static File temporary();

  // Both return zero only at the end.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  void write(std::string_view bytes);
  // Makes the next write replace the first bytes of the file.
  void rewind();
  // Reports what the destructor would have to ignore, such as a disk that filled up late.
  void close();

  // Empty for a pipe or device, and for a file that is not at its start.
  [[nodiscard]] std::optional<std::uint64_t> size() const;
  [[nodiscard]] bool is_open() const { return handle_ != closed; }
  [[nodiscard]] Handle handle() const { return handle_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  static constexpr Handle closed = -1;
  Handle handle_ = closed;
  std::string name_;
};

// An unused name in a folder. Whatever is made under it goes with this object, or on a fatal signal.
class TemporaryPath {
 public:
  explicit TemporaryPath(const std::string& folder);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Among the programs that ask for one name in a folder, only one holds it at a time.
class NameClaim {
 public:
  NameClaim(const std::string& folder, const std::string& name);
  NameClaim(const NameClaim&) = delete;
  NameClaim& operator=(const NameClaim&) = delete;
  ~NameClaim();

  [[nodiscard]] bool held_by_another() const { return held_by_another_; }

 private:
  std::string own_marker_;
  bool held_by_another_ = false;
};

// Writes to a sibling temporary file that commit() renames, so the path holds either its old content or the whole new
// one. The temporary file is removed on failure and on a fatal signal. Pipes and devices are written directly.
class OutputFile {
 public:
  // "-" is standard output.
  explicit OutputFile(const std::string& path);

  void write(std::string_view bytes) { file_.write(bytes); }
  void commit();

 private:
  std::string target_;
  std::optional<TemporaryPath> temporary_;
  File file_;
};

enum class PathKind : std::uint8_t { missing, file, folder, other };

PathKind path_kind(const std::string& path);
// Sorted names; none if the folder cannot be read.
std::vector<std::string> list_folder(const std::string& folder);
void make_folders(const std::string& folder);
void remove_file(const std::string& path);
// In one step, whether or not `to` exists.
void replace_file(const std::string& from, const std::string& to);
// Follows links. An `input` of "-" is standard input.
bool is_same_file(const std::string& input, const std::string& output);
std::optional<std::int64_t> seconds_since_modified(const std::string& path);
std::string absolute_path(const std::string& path);
// The absolute path with no "." or ".." in it, and on POSIX systems with its links followed. The file need not exist.
std::string resolved_path(const std::string& path);
// The path of the device that discards what is written to it.
std::string null_device();

// The characters that separate folders on this system.
std::string_view path_separators();
std::string join_path(std::string_view folder, std::string_view name);
std::string file_name_of(std::string_view path);
// "." for a bare name.
std::string folder_of(std::string_view path);

// For small files. Throws past `most_bytes`.
std::string read_whole_file(const std::string& path, std::size_t most_bytes);
// Sixteen random hexadecimal digits, for names that must not clash.
std::string random_token();

}  // namespace t2s
