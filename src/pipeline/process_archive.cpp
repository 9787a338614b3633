#include "process_archive.hpp"

#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

bool is_process_trace(const Member& member) {
  std::string_view name = member.name;
  return remove_prefix(name, recorder_notes::member_prefix) && remove_suffix(name, recorder_notes::member_suffix) &&
         parse_integer<std::uint32_t>(take_until(name, '-')) && parse_integer<std::int64_t>(name);
}

}  // namespace

std::vector<Member> process_traces_among(const std::vector<Member>& members) {
  std::vector<Member> traces;
  for (const Member& member : members) {
    if (is_process_trace(member)) {
      traces.push_back(member);
    } else if (member.name.ends_with(recorder_notes::member_suffix)) {
      return {};
    }
  }
  return traces;
}

void ProcessMessages::add(const std::string& process, const Diagnostics& messages) {
  for (const Diagnostic& entry : messages.entries()) {
    std::string shape = entry.text;
    std::erase_if(shape, [](char c) { return !is_letter(c); });
    const auto [known, is_new] = indexes_.try_emplace(std::move(shape), messages_.size());
    if (is_new) {
      messages_.push_back({entry, process});
    } else {
      ++messages_[known->second].other_processes;
    }
  }
}

void ProcessMessages::report(Diagnostics& diagnostics) const {
  for (const auto& [first, process, others] : messages_) {
    const std::string text = others == 0 ? formatted("{}: {}", process, first.text)
                                         : formatted("{}, and likewise {} more: {}", process, others, first.text);
    if (first.severity == Severity::note) diagnostics.note(first.text);
    if (first.severity == Severity::warning) diagnostics.warn(text);
    if (first.severity == Severity::damage) diagnostics.damage(text);
  }
}

}  // namespace t2s
