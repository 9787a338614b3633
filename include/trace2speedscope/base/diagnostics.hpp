// What the user should know about a conversion that went on. Callers count repeats and report each kind once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace t2s {

enum class Severity : std::uint8_t {
  note,     // part of the summary
  warning,  // worth knowing, but the trace is whole
  damage,   // data is missing; fatal under --strict
};

struct Diagnostic {
  Severity severity;
  std::string text;
};

class Diagnostics {
 public:
  // Later warnings start with this name, until it is set to empty.
  void set_file(std::string file) { file_ = std::move(file); }

  void note(std::string_view text) { add(Severity::note, text); }
  void warn(std::string_view text) { add(Severity::warning, text); }
  void damage(std::string_view text) { add(Severity::damage, text); }

  [[nodiscard]] const std::vector<Diagnostic>& entries() const { return entries_; }
  [[nodiscard]] const Diagnostic* first_damage() const;
  // Removes the first damage and returns its text, for a caller that reports it as an error and not as a warning.
  std::optional<std::string> take_first_damage();
  // Removes each note and warning that differs from an earlier one only in its numbers. Damage stays.
  void drop_repeated_remarks();

 private:
  void add(Severity severity, std::string_view text);

  std::string file_;
  std::vector<Diagnostic> entries_;
};

// A fault that may repeat: how often it came, and its first description.
struct Tally {
  std::uint64_t count = 0;
  std::string first;

  void add(std::string_view description) {
    if (count++ == 0) first = description;
  }
};

}  // namespace t2s
