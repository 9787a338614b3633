// What the Windows files share. Text is UTF-8 in the program and UTF-16 only here.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <string_view>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s::win32 {

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);
// Absolute and with the \\?\ prefix, which lifts the limit of 260 characters.
std::wstring long_path(const std::string& path);

// "name: cannot <action>: <reason>"
Error failure(std::string_view name, std::string_view action, DWORD code = GetLastError());

// Ends every child whose output we read, together with its own children.
void end_captured_children();

inline HANDLE handle_of(const File& file) { return reinterpret_cast<HANDLE>(file.handle()); }
inline File adopt(HANDLE handle, std::string name) { return {reinterpret_cast<File::Handle>(handle), std::move(name)}; }

// For functions that fill a buffer and, if it is too small, return the size that they need.
template <class Call>
std::wstring text_from(Call call) {
  std::wstring text(call(nullptr, 0), L'\0');
  text.resize(text.empty() ? 0 : call(text.data(), static_cast<DWORD>(text.size())));
  return text;
}

}  // namespace t2s::win32
