#include "trace2speedscope/base/error.hpp"

#include <utility>

#include "trace2speedscope/base/format.hpp"

namespace t2s {

Error::Error(std::string cause, Kind kind) : message_(std::move(cause)), kind_(kind) {}

Error Error::usage(std::string cause) { return Error(std::move(cause), Kind::usage); }

Error Error::at_offset(std::uint64_t offset, std::string_view cause) {
  return Error(formatted("at byte {}: {}", offset, cause));
}

Error Error::at_line(std::uint64_t line, std::string_view cause) {
  return Error(formatted("line {}: {}", line, cause));
}

Error Error::in_file(std::string_view file, std::string cause) {
  Error error(std::move(cause));
  error.name_file(file);
  return error;
}

void Error::name_file(std::string_view file) {
  if (names_file_ || kind_ == Kind::usage) return;
  message_ = formatted("{}: {}", file, message_);
  names_file_ = true;
}

}  // namespace t2s
