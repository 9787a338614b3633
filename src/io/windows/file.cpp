#include "trace2speedscope/io/file.hpp"

#include <algorithm>

#include "trace2speedscope/io/system.hpp"
#include "win32.hpp"

namespace t2s {
namespace {

using win32::adopt;
using win32::failure;
using win32::handle_of;
using win32::long_path;

// Sharing deletion lets an open file be removed or replaced, as it can be elsewhere.
HANDLE open_handle(const std::string& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  return CreateFileW(long_path(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                     disposition, flags, nullptr);
}

File opened_or_fail(HANDLE handle, const std::string& name, std::string_view action) {
  if (handle == INVALID_HANDLE_VALUE) throw failure(name, action);
  return adopt(handle, name);
}

File duplicate(DWORD standard_handle, const std::string& name) {
  HANDLE copy = INVALID_HANDLE_VALUE;
  if (DuplicateHandle(GetCurrentProcess(), GetStdHandle(standard_handle), GetCurrentProcess(), &copy, 0, FALSE,
                      DUPLICATE_SAME_ACCESS) == 0) {
    throw failure(name, "open");
  }
  return adopt(copy, name);
}

DWORD at_most_a_gibibyte(std::size_t size) {
  return static_cast<DWORD>(std::min<std::size_t>(size, std::size_t{1} << 30));
}

std::size_t read_handle(const File& file, std::span<char> buffer, OVERLAPPED* position) {
  DWORD count = 0;
  if (ReadFile(handle_of(file), buffer.data(), at_most_a_gibibyte(buffer.size()), &count, position) != 0) return count;
  const DWORD code = GetLastError();
  if (code == ERROR_BROKEN_PIPE || code == ERROR_HANDLE_EOF || code == ERROR_PIPE_NOT_CONNECTED) return 0;
  throw failure(file.name(), "read", code);
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_on(const std::string& path, DWORD standard_handle) {
  const File file = path == "-" ? File() : adopt(open_handle(path, 0, OPEN_EXISTING), path);
  const HANDLE handle = path == "-" ? GetStdHandle(standard_handle) : handle_of(file);
  BY_HANDLE_FILE_INFORMATION information{};
  const bool known = handle != INVALID_HANDLE_VALUE && GetFileType(handle) == FILE_TYPE_DISK &&
                     GetFileInformationByHandle(handle, &information) != 0;
  return known ? std::optional(information) : std::nullopt;
}

std::int64_t seconds_of(FILETIME time) {
  return (std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime) / 10'000'000;
}

}  // namespace

File::~File() {
  if (is_open()) CloseHandle(handle_of(*this));
}

File File::open(const std::string& path) {
  if (path_kind(path) == PathKind::folder) throw Error::in_file(path, "is a folder, not a file");
  return opened_or_fail(open_handle(path, GENERIC_READ, OPEN_EXISTING), path, "open");
}

File File::create(const std::string& path) {
  return opened_or_fail(open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW), path, "write");
}

File File::standard_input() { return duplicate(STD_INPUT_HANDLE, "standard input"); }

File File::standard_output() { return duplicate(STD_OUTPUT_HANDLE, "standard output"); }

File File::temporary() {
  const std::string path = join_path(temporary_folder(), ".t2s-" + random_token());
  return opened_or_fail(
      open_handle(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
      path, "write");
}

std::size_t File::read(std::span<char> buffer) { return read_handle(*this, buffer, nullptr); }

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return read_handle(*this, buffer, &position);
}

void File::write(std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (WriteFile(handle_of(*this), bytes.data(), at_most_a_gibibyte(bytes.size()), &count, nullptr) == 0)
      throw failure(name_, "write");
  }
}

void File::rewind() {
  if (SetFilePointerEx(handle_of(*this), LARGE_INTEGER{}, nullptr, FILE_BEGIN) == 0) throw failure(name_, "write");
}

void File::close() {
  if (CloseHandle(reinterpret_cast<HANDLE>(std::exchange(handle_, closed))) == 0) throw failure(name_, "write");
}

std::optional<std::uint64_t> File::size() const {
  LARGE_INTEGER position{};
  LARGE_INTEGER size{};
  const HANDLE handle = handle_of(*this);
  const bool known = GetFileType(handle) == FILE_TYPE_DISK &&
                     SetFilePointerEx(handle, {}, &position, FILE_CURRENT) != 0 && position.QuadPart == 0 &&
                     GetFileSizeEx(handle, &size) != 0;
  return known ? std::optional(static_cast<std::uint64_t>(size.QuadPart)) : std::nullopt;
}

OutputFile::OutputFile(const std::string& path) : target_(path) {
  if (path == "-") {
    file_ = File::standard_output();
    return;
  }
  const PathKind kind = path_kind(path);
  if (kind == PathKind::folder) throw Error::in_file(path, "is a folder, not a file");
  if (kind == PathKind::other) {
    file_ = opened_or_fail(open_handle(path, GENERIC_WRITE, OPEN_EXISTING), path, "write");
    return;
  }
  const std::string& temporary = temporary_.emplace(folder_of(path)).path();
  file_ = opened_or_fail(open_handle(temporary, GENERIC_WRITE, CREATE_NEW), path, "write");
}

PathKind path_kind(const std::string& path) {
  const std::wstring full = long_path(path);
  if (full.starts_with(LR"(\\.\)")) return PathKind::other;
  const DWORD attributes = GetFileAttributesW(full.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return PathKind::missing;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? PathKind::folder : PathKind::file;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry{};
  const HANDLE listing = FindFirstFileW(long_path(join_path(folder, "*")).c_str(), &entry);
  if (listing == INVALID_HANDLE_VALUE) return names;
  do {
    std::string name = win32::narrow(entry.cFileName);
    if (name != "." && name != "..") names.push_back(std::move(name));
  } while (FindNextFileW(listing, &entry) != 0);
  FindClose(listing);
  std::sort(names.begin(), names.end());
  return names;
}

void make_folders(const std::string& folder) {
  const std::wstring full = long_path(folder);
  // Drives and shares cannot be made, so only the last result counts.
  for (std::size_t end = 0; end != std::wstring::npos;) {
    end = full.find(L'\\', end + 1);
    CreateDirectoryW(full.substr(0, end).c_str(), nullptr);
  }
  const DWORD code = GetLastError();
  if (path_kind(folder) != PathKind::folder) throw failure(folder, "create the folder", code);
}

void remove_file(const std::string& path) { DeleteFileW(long_path(path).c_str()); }

void replace_file(const std::string& from, const std::string& to) {
  if (MoveFileExW(long_path(from).c_str(), long_path(to).c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
    throw failure(to, "write");
}

bool is_same_file(const std::string& input, const std::string& output) {
  if (path_kind(input) == PathKind::other || path_kind(output) == PathKind::other) return false;
  const auto in = information_on(input, STD_INPUT_HANDLE);
  const auto out = information_on(output, STD_OUTPUT_HANDLE);
  return in && out && in->dwVolumeSerialNumber == out->dwVolumeSerialNumber &&
         in->nFileIndexHigh == out->nFileIndexHigh && in->nFileIndexLow == out->nFileIndexLow;
}

std::optional<std::int64_t> seconds_since_modified(const std::string& path) {
  const auto information = information_on(path, STD_INPUT_HANDLE);
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return information ? std::optional(seconds_of(now) - seconds_of(information->ftLastWriteTime)) : std::nullopt;
}

std::string absolute_path(const std::string& path) {
  const std::wstring wide = win32::widen(path);
  return win32::narrow(win32::text_from(
      [&](wchar_t* buffer, DWORD size) { return GetFullPathNameW(wide.c_str(), size, buffer, nullptr); }));
}

std::string resolved_path(const std::string& path) { return absolute_path(path); }

std::string null_device() { return "NUL"; }

std::string_view path_separators() { return "\\/"; }

}  // namespace t2s
