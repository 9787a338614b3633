#include "trace2speedscope/base/diagnostics.hpp"

#include <set>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

const Diagnostic* Diagnostics::first_damage() const {
  for (const Diagnostic& entry : entries_) {
    if (entry.severity == Severity::damage) return &entry;
  }
  return nullptr;
}

std::optional<std::string> Diagnostics::take_first_damage() {
  const Diagnostic* damage = first_damage();
  if (damage == nullptr) return std::nullopt;
  std::string text = damage->text;
  entries_.erase(entries_.begin() + (damage - entries_.data()));
  return text;
}

void Diagnostics::drop_repeated_remarks() {
  std::set<std::string> seen;
  std::erase_if(entries_, [&](const Diagnostic& entry) {
    std::string words = entry.text;
    std::erase_if(words, [](char c) { return is_digit(c) || c == ',' || c == '.'; });
    return entry.severity != Severity::damage && !seen.insert(std::move(words)).second;
  });
}

void Diagnostics::add(Severity severity, std::string_view text) {
  const bool names_file = !file_.empty() && severity != Severity::note;
  entries_.push_back({severity, names_file ? formatted("{}: {}", file_, text) : std::string(text)});
}

}  // namespace t2s
