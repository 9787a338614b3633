#include "archive_choice.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "input_formats.hpp"
#include "near_misses.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

constexpr std::size_t most_members_listed = 6;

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
    const TraceChance chance = trace_chance_of(members[index].name);
    if (chance == TraceChance::none) continue;
    try {
      Content content = members[index].open(false);
      const Verdict verdict = examine(content, named_format);
      if (chance == TraceChance::if_signed && (verdict.format == nullptr || !verdict.format->has_signature)) continue;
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
      if (chance == TraceChance::any) found.failure = error;
    }
  }
  std::stable_sort(found.traces.begin(), found.traces.end(),
                   [](const TraceMember& a, const TraceMember& b) { return a.format < b.format; });
  return found;
}

[[noreturn]] void fail_several(const std::vector<std::string>& names) {
  throw Error(formatted("holds several traces ({}); unpack it and name the ones you want, or their folder for all",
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

std::vector<std::string> names_of_members(const std::vector<Member>& members) {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const Member& member : members) names.push_back(member.name);
  return names;
}

[[noreturn]] void fail_no_trace(const std::vector<Member>& members, const Candidates& found) {
  if (members.empty()) throw Error("is an archive with no file in it");
  std::string message =
      "is an archive with no trace in it, only " + list_some(names_of_members(members), most_members_listed);
  if (!found.refusals.empty()) message += ". " + found.refusals.front();
  throw Error(message);
}

}  // namespace

TraceChance trace_chance_of(std::string_view name) {
  const auto ends_in = [name](std::string_view ending) {
    std::string_view rest = name;
    return remove_suffix_any_case(rest, ending);
  };
  if (ends_in(".pdb") || ends_in(".map") || ends_in(".r2rmap") || ends_in("LogFile.txt") ||
      (ends_in(".dump") && base_name(name).starts_with("jit-")) || base_name(name).starts_with("._") ||
      name.starts_with("__MACOSX/") || contains(name, "lttngTrace/"))
    return TraceChance::none;
  return ends_in(".log") || ends_in(".xml") ? TraceChance::if_signed : TraceChance::any;
}

std::size_t choose_member(const std::vector<Member>& members, std::string_view named_format, Diagnostics& diagnostics) {
  const Candidates found = find_candidates(members, named_format);
  // A bundle's own files may pass for folded stacks, but an export beside it is worth reading.
  const auto description = describe_foreign_folder(names_of_members(members));
  if (description && (found.traces.empty() || !found.traces.front().format->has_signature))
    throw Error(formatted("holds {}", *description));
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
