// The one exception for bad input and failed I/O. It reads "file: place: cause"; outer layers add what they know.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace t2s {

class Error : public std::exception {
 public:
  enum class Kind : std::uint8_t {
    input,          // bad input or I/O
    absent_metric,  // the trace is sound, but holds nothing of the metric that was asked for
    damage,         // a stream broke off, and the bytes before the break may still be used
    usage,          // a fault in the command line
    closed_pipe,    // whoever read our output has gone
    command,        // a command that was to be recorded failed
  };

  explicit Error(std::string cause, Kind kind = Kind::input);
  static Error usage(std::string cause);
  static Error at_offset(std::uint64_t offset, std::string_view cause);
  static Error at_line(std::uint64_t line, std::string_view cause);
  static Error in_file(std::string_view file, std::string cause);

  // Puts the name before the message. The first caller is nearest to the fault, so later names are ignored.
  void name_file(std::string_view file);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& message() const { return message_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
  Kind kind_;
  bool names_file_ = false;
};

}  // namespace t2s
