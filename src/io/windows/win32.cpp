#include "win32.hpp"

#include <array>
#include <cstring>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::win32 {

std::wstring widen(std::string_view text) {
  const std::string units = utf8_to_utf16(text);
  std::wstring wide(units.size() / 2, L'\0');
  std::memcpy(wide.data(), units.data(), units.size());
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string narrowed;
  append_utf16_as_utf8({reinterpret_cast<const char*>(text.data()), text.size() * 2}, narrowed);
  return narrowed;
}

std::wstring long_path(const std::string& path) {
  std::wstring full = widen(absolute_path(path));
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC\)" + full.substr(2) : LR"(\\?\)" + full;
}

Error failure(std::string_view name, std::string_view action, DWORD code) {
  std::array<wchar_t, 512> reason{};
  const DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                                      reason.data(), static_cast<DWORD>(reason.size()), nullptr);
  const bool pipe_closed = code == ERROR_BROKEN_PIPE || code == ERROR_NO_DATA || code == ERROR_PIPE_NOT_CONNECTED;
  Error error(formatted("cannot {}: {}", action, trim(narrow({reason.data(), length}))),
              pipe_closed ? Error::Kind::closed_pipe : Error::Kind::input);
  error.name_file(name);
  return error;
}

}  // namespace t2s::win32
