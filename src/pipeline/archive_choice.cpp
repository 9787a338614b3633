#include "archive_choice.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "input_formats.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

constexpr std::size_t most_members_listed = 6;

// Symbols, logs and the like are large or many, and some would pass for folded stacks.
bool may_be_trace(std::string_view name) {
  for (const std::string_view ending : {".pdb", ".map", ".r2rmap", ".log", ".xml", ".dump", "LogFile.txt"}) {
    if (remove_suffix_any_case(name, ending)) return ending == ".dump" && !base_name(name).starts_with("jit-");
  }
  return !name.starts_with("__MACOSX/") && !contains(name, "lttngTrace/");
}

struct TraceMember {
  std::size_t index;
  const InputFormat* format;
};

struct Candidates {
  std::vector<TraceMember> traces;  // the best format first
  std::vector<std::size_t> archives;
  std::vector<std::string> refusals;
  std::optional<Error> failure;
};

Candidates find_candidates(const std::vector<Member>& members, std::string_view named_format) {
  Candidates found;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (!may_be_trace(members[index].name)) continue;
    try {
      Content content = members[index].open(false);
      const Verdict verdict = examine(content, named_format);
      if (verdict.format != nullptr) {
        found.traces.push_back({index, verdict.format});
      } else if (!verdict.refusal.empty()) {
        found.refusals.push_back(formatted("{} {}", members[index].name, verdict.refusal));
      } else if (content.is_archive()) {
        found.archives.push_back(index);
      } else if (const auto& damage = content.input().damage()) {
        throw Error(*damage);
      }
    } catch (const Error& error) {
      found.failure = error;
    }
  }
  std::stable_sort(found.traces.begin(), found.traces.end(),
                   [](const TraceMember& a, const TraceMember& b) { return a.format < b.format; });
  return found;
}

[[noreturn]] void fail_several(const std::vector<std::string>& names) {
  throw Error(formatted("holds several traces ({}); unpack it and name the ones you want",
                        list_some(names, most_members_listed)));
}

std::size_t choose_trace(const std::vector<Member>& members, const Candidates& found, Diagnostics& diagnostics) {
  const TraceMember& best = found.traces.front();
  std::vector<std::string> equals;
  std::vector<std::string> passed_over;
  for (const TraceMember& trace : found.traces) {
    const std::string& name = members[trace.index].name;
    if (trace.format == best.format) equals.push_back(name);
    // perfcollect packs perf.data beside its own text of it, and those two formats share their name.
    if (trace.format->name != best.format->name) passed_over.push_back(formatted("{} ({})", name, trace.format->name));
  }
  if (equals.size() > 1 && !best.format->comes_in_parts) fail_several(equals);
  if (!passed_over.empty()) {
    diagnostics.warn(formatted("read {} from the archive, and passed over {}; --input-format chooses another",
                               members[best.index].name, list_some(passed_over, most_members_listed)));
  }
  if (!found.archives.empty()) {
    diagnostics.warn(formatted("read {} from the archive, and passed over the archive {} inside it",
                               members[best.index].name, members[found.archives.front()].name));
  }
  return best.index;
}

[[noreturn]] void fail_no_trace(const std::vector<Member>& members, const Candidates& found) {
  if (members.empty()) throw Error("is an empty zip archive");
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const Member& member : members) names.push_back(member.name);
  std::string message = "is a zip archive with no trace in it, only " + list_some(names, most_members_listed);
  if (!found.refusals.empty()) message += ". " + found.refusals.front();
  throw Error(message);
}

}  // namespace

std::size_t choose_member(const std::vector<Member>& members, std::string_view named_format, Diagnostics& diagnostics) {
  const Candidates found = find_candidates(members, named_format);
  if (!found.traces.empty()) return choose_trace(members, found, diagnostics);
  if (found.archives.size() > 1) {
    std::vector<std::string> names;
    names.reserve(found.archives.size());
    for (const std::size_t index : found.archives) names.push_back(members[index].name);
    fail_several(names);
  }
  if (!found.archives.empty()) return found.archives.front();
  if (found.failure) throw Error(*found.failure);
  // The caller then says what the one member is.
  if (members.size() == 1) return 0;
  fail_no_trace(members, found);
}

}  // namespace t2s
