#include "input_formats.hpp"

#include <array>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/commands.hpp"

namespace t2s {
namespace {

// From the surest test to the loosest. In an archive, an earlier format also wins over a later one.
constexpr std::array input_formats{
    InputFormat{.name = "nettrace", .sniff = looks_like_nettrace, .read = read_nettrace, .is_recording = true},
    InputFormat{.name = "etl", .sniff = looks_like_etl, .read = read_etl, .comes_in_parts = true, .is_recording = true},
    InputFormat{"perf", looks_like_perf_script, read_perf_script},
    InputFormat{.name = "perf", .sniff = looks_like_perf_data, .read = read_perf_data, .is_recording = true},
    InputFormat{"speedscope", looks_like_speedscope, read_speedscope},
    InputFormat{"folded", looks_like_folded, read_folded},
};

const InputFormat* sniff(std::string_view head, std::string_view only) {
  for (const InputFormat& format : input_formats) {
    if (!(only.empty() || only == format.name) || !format.sniff(head)) continue;
    // Nearly any text can pass for folded stacks.
    const bool mistaken = only.empty() && format.read == read_folded && describe_near_miss(head);
    return mistaken ? nullptr : &format;
  }
  return nullptr;
}

const InputFormat* named(std::string_view name) {
  for (const InputFormat& format : input_formats) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

[[noreturn]] void fail_unknown(Content& content) {
  const std::string_view head = content.head();
  if (const auto& damage = content.input().damage()) throw Error(*damage);
  if (trim(head).empty()) throw Error("is empty");
  if (const auto description = describe_near_miss(head)) throw Error(formatted("is {}", *description));
  throw Error(formatted("is in an unknown format; expected one of {}, plain or in gzip or zip",
                        join(input_format_names(), ", ")));
}

// Symbols, logs and the like are large or many, and some would pass for folded stacks.
bool may_be_trace(std::string_view name) {
  for (const std::string_view ending : {".pdb", ".map", ".r2rmap", ".log", ".xml", ".dump", "LogFile.txt"}) {
    if (remove_suffix_any_case(name, ending)) return ending == ".dump" && !base_name(name).starts_with("jit-");
  }
  return !name.starts_with("__MACOSX/") && !contains(name, "lttngTrace/");
}

struct Candidates {
  const InputFormat* format = nullptr;
  std::vector<std::size_t> traces;
  std::vector<std::size_t> archives;
  std::optional<Error> failure;
};

Candidates find_candidates(const std::vector<Member>& members, std::string_view only_format) {
  Candidates found;
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (!may_be_trace(members[place].name)) continue;
    try {
      Content content = members[place].open(false);
      const InputFormat* format = sniff(content.head(), only_format);
      if (content.is_archive()) {
        found.archives.push_back(place);
      } else if (format == nullptr) {
        if (const auto& damage = content.input().damage()) throw Error(*damage);
      } else if (found.format == nullptr || format < found.format) {
        found.format = format;
        found.traces = {place};
      } else if (format == found.format) {
        found.traces.push_back(place);
      }
    } catch (const Error& error) {
      found.failure = error;
    }
  }
  return found;
}

std::string names_of(const std::vector<Member>& members, const std::vector<std::size_t>& places) {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const std::size_t place : places) names.push_back(members[place].name);
  return list_some(names, 6);
}

// Returns the member to go on with: the trace, or else the one archive inside.
std::size_t choose_member(const std::vector<Member>& members, const Options& options) {
  const Candidates found = find_candidates(members, options.input_format);
  const std::vector<std::size_t>& places = found.traces.empty() ? found.archives : found.traces;
  if (places.size() > 1 && (found.format == nullptr || !found.format->comes_in_parts)) {
    throw Error(
        formatted("holds several traces ({}); unpack it and name the ones you want", names_of(members, places)));
  }
  if (!places.empty()) return places.front();
  if (found.failure) throw Error(*found.failure);
  if (members.size() == 1) return 0;
  std::vector<std::size_t> all;
  while (all.size() < members.size()) all.push_back(all.size());
  throw Error(members.empty() ? "is an empty zip archive"
                              : formatted("is a zip archive with no trace in it, only {}", names_of(members, all)));
}

std::optional<std::string_view> recording_format_in(Content& content) {
  for (const InputFormat& format : input_formats) {
    if (format.is_recording && format.sniff(content.head())) return format.name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> recording_format_of(const std::string& path) {
  // Reading from a pipe or a device would block, or take what was meant for someone else.
  if (path == "-" || path_kind(path) != PathKind::file) return std::nullopt;
  Diagnostics ignored;
  std::vector<Member> unopened{{path, [&path](bool /*background*/) { return Content::open(path); }}};
  while (!unopened.empty()) {
    const Member member = std::move(unopened.back());
    unopened.pop_back();
    try {
      Content content = member.open(false);
      if (const auto format = recording_format_in(content)) return format;
      if (!content.is_archive()) continue;
      for (Member& inner : content.archive_members(ignored)) unopened.push_back(std::move(inner));
    } catch (const Error&) {
      continue;  // What cannot be opened is not known to be a recording.
    }
  }
  return std::nullopt;
}

std::vector<std::string> input_format_names() {
  std::vector<std::string> names;
  for (const InputFormat& format : input_formats) {
    if (names.empty() || names.back() != format.name) names.emplace_back(format.name);
  }
  return names;
}

OpenTrace identify(Content content, const std::string& path, Job& job) {
  Bundle bundle{file_name_of(path), std::move(content), {}, false};
  while (bundle.content.is_archive()) {
    std::vector<Member> members = bundle.content.archive_members(job.diagnostics);
    const auto chosen = members.begin() + static_cast<std::ptrdiff_t>(choose_member(members, job.options));
    bundle = {std::string(base_name(chosen->name)), chosen->open(job.options.jobs > 1), {}, true};
    members.erase(chosen);
    bundle.companions = std::move(members);
  }
  const InputFormat* format = sniff(bundle.content.head(), job.options.input_format);
  if (format == nullptr && !bundle.content.head().empty()) format = named(job.options.input_format);
  if (format == nullptr) fail_unknown(bundle.content);
  bundle.format_guessed = job.options.input_format.empty();
  if (!bundle.from_archive && path != "-") bundle.companions = folder_members(folder_of(path));
  return {format, std::move(bundle)};
}

}  // namespace t2s
