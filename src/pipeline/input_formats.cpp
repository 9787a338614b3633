#include "input_formats.hpp"

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "altered_files.hpp"
#include "archive_choice.hpp"
#include "near_misses.hpp"
#include "process_archive.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/readers/chromium_reader.hpp"
#include "trace2speedscope/readers/counted_stacks_reader.hpp"
#include "trace2speedscope/readers/etl_reader.hpp"
#include "trace2speedscope/readers/folded_reader.hpp"
#include "trace2speedscope/readers/folded_survey.hpp"
#include "trace2speedscope/readers/jfr_reader.hpp"
#include "trace2speedscope/readers/macos_sample_reader.hpp"
#include "trace2speedscope/readers/nettrace_reader.hpp"
#include "trace2speedscope/readers/perf_data_reader.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"
#include "trace2speedscope/readers/perfview_reader.hpp"
#include "trace2speedscope/readers/pprof_reader.hpp"
#include "trace2speedscope/readers/speedscope_reader.hpp"
#include "trace2speedscope/readers/v8_reader.hpp"
#include "trace2speedscope/readers/xctrace_reader.hpp"

namespace t2s {
namespace {

// In an archive, an earlier format wins over a later one.
constexpr std::array input_formats{
    InputFormat{.name = "nettrace", .sniff = looks_like_nettrace, .read = read_nettrace, .is_recording = true},
    InputFormat{.name = "etl", .sniff = looks_like_etl, .read = read_etl, .comes_in_parts = true, .is_recording = true},
    InputFormat{.name = "perf", .sniff = looks_like_perf_script, .read = read_perf_script, .has_signature = false},
    InputFormat{.name = "perf", .sniff = looks_like_perf_data, .read = read_perf_data, .is_recording = true},
    InputFormat{.name = "jfr", .sniff = looks_like_jfr, .read = read_jfr, .is_recording = true},
    InputFormat{.name = "speedscope", .sniff = looks_like_speedscope, .read = read_speedscope},
    InputFormat{.name = "chromium", .sniff = looks_like_chromium, .read = read_chromium},
    InputFormat{.name = "v8", .sniff = looks_like_v8, .read = read_v8},
    InputFormat{.name = "perfview", .sniff = looks_like_perfview_xml, .read = read_perfview_xml},
    InputFormat{.name = "perfview", .sniff = looks_like_perfview_json, .read = read_perfview_json},
    InputFormat{.name = "xctrace", .sniff = looks_like_xctrace, .read = read_xctrace},
    InputFormat{.name = "pprof", .sniff = looks_like_pprof, .read = read_pprof},
    InputFormat{
        .name = "sample", .sniff = looks_like_macos_sample, .read = read_macos_sample, .is_printed_report = true},
    InputFormat{.name = "dtrace", .sniff = looks_like_dtrace, .read = read_dtrace, .is_printed_report = true},
    InputFormat{.name = "bpftrace", .sniff = looks_like_bpftrace, .read = read_bpftrace, .is_printed_report = true},
    InputFormat{.name = "bcc", .sniff = looks_like_bcc, .read = read_bcc, .is_printed_report = true},
    InputFormat{.name = "folded", .sniff = looks_like_folded, .read = read_folded, .has_signature = false},
};
constexpr const InputFormat& nettrace_format = input_formats.front();
constexpr const InputFormat& folded_format = input_formats.back();

template <class Test>
const InputFormat* first_format(Test test) {
  for (const InputFormat& format : input_formats) {
    if (test(format)) return &format;
  }
  return nullptr;
}

const InputFormat* recording_format_in(std::string_view head) {
  return first_format([&](const InputFormat& format) { return format.is_recording && format.sniff(head); });
}

Verdict refusal(std::string_view description) { return {nullptr, formatted("is {}", description)}; }

// A thread's id and a time to the microsecond, as perf prints them before each sample.
bool has_perf_sample(std::string_view head) {
  static const FixedRegex sample(R"re((?m)^[^"\n]* \d+(/\d+)? +(\[\d+\] +)?\d+[.,]\d{6,9}: )re");
  return sample.occurs_in(head);
}

Verdict folded_unless_difference(const FoldedSurvey& survey) {
  if (!survey.is_difference()) return {&folded_format};
  return refusal(
      "folded stacks with two counts on each line, as a diff tool writes; give `diff` the two profiles themselves. If "
      "the first number is part of a name, add --input-format folded");
}

// The tests go from the surest to the loosest, so that no name in a file can make it pass for something else.
Verdict guess_format(std::string_view head) {
  const FoldedSurvey survey = survey_folded(head);
  // Of all other formats, only perf's tracepoints without stacks can end every line in a number.
  const bool is_surely_folded = survey.is_flawless() && (survey.with_callers > 0 || !has_perf_sample(head));
  if (!is_surely_folded) {
    if (const auto description = describe_lookalike_json(head)) return refusal(*description);
    const auto is_signed = [&](const InputFormat& format) { return format.has_signature && format.sniff(head); };
    if (const InputFormat* format = first_format(is_signed)) {
      const auto description = format->is_printed_report ? describe_decorated_text(head) : std::nullopt;
      return description ? refusal(*description) : Verdict{format};
    }
    if (const auto description = describe_foreign_binary(head)) return refusal(*description);
    if (const auto description = describe_unreadable_text(head)) return refusal(*description);
    // Some other tool's banner, or the program's own output, may stand above text that we do read.
    if (!survey.is_mostly_stacks_with_callers() && !has_perf_sample(head)) {
      if (const auto description = describe_foreign_text(head)) return refusal(*description);
    }
  }
  if (const auto description = describe_decorated_text(head)) return refusal(*description);
  const InputFormat* format = is_surely_folded ? &folded_format : first_format([&](const InputFormat& candidate) {
    return !candidate.has_signature && candidate.sniff(head);
  });
  return format == &folded_format ? folded_unless_difference(survey) : Verdict{format};
}

Verdict check_named_format(std::string_view head, std::string_view name) {
  const InputFormat* format =
      first_format([&](const InputFormat& candidate) { return candidate.name == name && candidate.sniff(head); });
  if (format != nullptr && format->has_signature) return {format};
  const InputFormat* named = first_format([&](const InputFormat& candidate) { return candidate.name == name; });
  if (named != nullptr && !named->has_signature) {
    if (const auto description = describe_unreadable_text(head)) return refusal(*description);
  }
  return {format};
}

std::optional<std::string_view> describe_alteration(Content& content) {
  const std::string_view head = content.head();
  return describe_altered_binary(
      head, {.was_decoded = content.was_decoded(), .has_signature = recording_format_in(head) != nullptr});
}

// Content shows only what is inside gzip, so the file's own bytes are read again.
void refuse_altered_gzip(Content& content, const std::string& path) {
  if (!content.plain_path().empty() || content.was_decoded() || path == "-" || path_kind(path) != PathKind::file)
    return;
  static_cast<void>(content.head());
  const std::string packed = open_storage(path)->bytes_at(0, 64 * limits::kibibyte);
  if (const auto description =
          describe_altered_binary(packed, {.failed_to_unpack = content.input().damage().has_value()}))
    throw Error(refusal(*description).refusal);
}

[[noreturn]] void fail_unknown(Content& content) {
  if (const auto& damage = content.input().damage()) throw Error(*damage);
  if (trim(content.head()).empty()) throw Error("is empty");
  if (const auto description = describe_no_break_spaces(content.head())) throw Error(refusal(*description).refusal);
  throw Error(formatted("is in an unknown format; expected one of {}, plain or in gzip, zstd, zip or tar",
                        join(input_format_names(), ", ")));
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
      if (const InputFormat* format = recording_format_in(content.head())) return format->name;
      if (!content.is_archive()) continue;
      for (Member& inner : content.archive_members(ignored)) unopened.push_back(std::move(inner));
    } catch (const Error&) {
      continue;  // What cannot be opened is not known to be a recording.
    }
  }
  return std::nullopt;
}

std::string stem_of(std::string path) {
  path.erase(path.find_last_not_of(path_separators()) + 1);  // a shell completes a folder's name with a slash
  const std::string name = file_name_of(path);
  std::string_view stem = name;
  const auto remove_one_of = [&stem](std::initializer_list<std::string_view> endings) {
    for (const std::string_view ending : endings) {
      if (stem.size() > ending.size() && remove_suffix_any_case(stem, ending)) return;
    }
  };
  remove_one_of({".gz", ".zip", ".zst", ".tgz"});
  remove_one_of({".tar"});
  remove_one_of({".txt", ".json", ".dump", ".out", ".xml"});
  remove_one_of({".nettrace", ".netperf", ".etl", ".diagsession", ".trace", ".perf.data", ".perf", ".data", ".script",
                 ".folded", ".collapsed", ".speedscope", ".chromium", ".pb", ".pprof", ".jfr", ".cpuprofile",
                 ".heapprofile", ".perfView"});
  return path.substr(0, path.size() - name.size()).append(stem);
}

std::string file_of_input(const std::string& path) {
  if (path == "-" || path_kind(path) != PathKind::folder) return path;
  const std::string main_file = join_path(path, "data");
  return recording_format_of(main_file) == "perf" ? main_file : path;
}

std::vector<std::string> input_format_names() {
  std::vector<std::string> names;
  for (const InputFormat& format : input_formats) {
    if (names.empty() || names.back() != format.name) names.emplace_back(format.name);
  }
  return names;
}

Verdict examine(Content& content, std::string_view named_format) {
  if (const auto description = describe_alteration(content)) return refusal(*description);
  if (content.is_archive()) return {};
  return named_format.empty() ? guess_format(content.head()) : check_named_format(content.head(), named_format);
}

OpenTrace identify(Content content, const std::string& path, Job& job) {
  const std::string& named_format = job.options.input_format;
  refuse_altered_gzip(content, path);
  Bundle bundle{file_name_of(path), std::move(content), {}, false};
  Verdict verdict = examine(bundle.content, named_format);
  while (verdict.refusal.empty() && bundle.content.is_archive()) {
    std::vector<Member> members = bundle.content.archive_members(job.diagnostics);
    if (std::vector<Member> processes = process_traces_among(members);
        !processes.empty() && (named_format.empty() || named_format == nettrace_format.name)) {
      bundle.companions = std::move(members);
      bundle.from_archive = true;
      return {&nettrace_format, std::move(bundle), std::move(processes)};
    }
    const std::size_t index = choose_member(members, named_format, job.diagnostics);
    const auto chosen = members.begin() + static_cast<std::ptrdiff_t>(index);
    bundle = {std::string(base_name(chosen->name)), chosen->open(job.options.jobs > 1), {}, true};
    members.erase(chosen);
    bundle.companions = std::move(members);
    verdict = examine(bundle.content, named_format);
  }
  if (!verdict.refusal.empty()) throw Error(verdict.refusal);
  if (verdict.format == nullptr && !bundle.content.head().empty())
    verdict.format = first_format([&](const InputFormat& format) { return format.name == named_format; });
  if (verdict.format == nullptr) fail_unknown(bundle.content);
  bundle.format_guessed = named_format.empty();
  if (!bundle.from_archive && path != "-") bundle.companions = folder_members(folder_of(path));
  return {verdict.format, std::move(bundle)};
}

}  // namespace t2s
