#include "folder_input.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "archive_choice.hpp"
#include "input_formats.hpp"
#include "near_misses.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/pprof_reader.hpp"

namespace t2s {
namespace {

constexpr std::size_t most_files_listed = 4;

// Of several forms of one recording, the earliest here keeps most.
enum class Form : std::uint8_t { original, perf_text, converted, folded };

struct FolderTrace {
  std::string name;
  std::string path;
  const InputFormat* format;
  Form form;
  bool is_own_output;
  PairKey first_bytes;
};

bool is_own_output(std::string_view format, Content& content) {
  static const FixedRegex exporter(R"re(\A[^\n]*"exporter":"trace2speedscope)re");
  if (format == "pprof") return is_own_pprof(content);
  return (format == "speedscope" || format == "chromium") && exporter.occurs_in(content.head());
}

Form form_of(std::string_view name, const InputFormat& format, bool is_own) {
  if (format.name == "folded") return Form::folded;
  // Trace events may be a recording themselves, but dotnet-trace gives its conversions this ending.
  if (is_own || format.name == "speedscope" || format.name == "perfview" || contains(name, ".chromium.json"))
    return Form::converted;
  return format.name == "perf" && !format.is_recording ? Form::perf_text : Form::original;
}

class FolderSurvey {
 public:
  FolderSurvey(const std::string& folder, Job& job) : folder_(folder), job_(job) {}

  std::vector<std::string> traces() && {
    const std::vector<std::string> names = list_folder(folder_);
    if (const auto description = describe_foreign_folder(names)) throw Error(formatted("is {}", *description));
    for (const std::string& name : names) look_at(name);
    leave_out_other_forms();
    leave_out_output();
    if (traces_.empty()) fail_no_trace();
    report();
    std::vector<std::string> paths;
    paths.reserve(traces_.size());
    for (FolderTrace& trace : traces_) paths.push_back(std::move(trace.path));
    return paths;
  }

 private:
  void look_at(const std::string& name) {
    if (name.starts_with('.') || trace_chance_of(name) == TraceChance::none) return;
    const std::string path = join_path(folder_, name);
    const std::string file = file_of_input(path);
    if (path_kind(file) == PathKind::folder) return folders_.push_back(name);
    // Opening a named pipe would wait for ever.
    if (path_kind(file) != PathKind::file) return unread_.add(formatted("{}: is not a regular file", name));
    try {
      Job quiet;
      quiet.options.input_format = job_.options.input_format;
      OpenTrace trace = identify(Content::open(file), file, quiet);
      const InputFormat& format = *trace.format;
      if (trace_chance_of(name) == TraceChance::if_signed && !format.has_signature)
        throw Error(formatted("may be {} text, but is read as that only if it is named", format.name));
      // identify() takes any file for the format that --input-format names.
      const std::string_view head = trace.bundle.content.head();
      if (!quiet.options.input_format.empty() && trace.processes.empty() && !format.sniff(head))
        throw Error(formatted("is not in the format {}", format.name));
      const PairKey first_bytes =
          fingerprint_of(trace.processes.empty() ? head : trace.processes[0].open(false).head());
      const bool is_own = is_own_output(format.name, trace.bundle.content);
      traces_.push_back({name, path, &format, form_of(name, format, is_own), is_own, first_bytes});
    } catch (const Error& error) {
      std::string_view cause = error.message();
      remove_prefix(cause, formatted("{}: ", file));
      if (!is_same_file(file, job_.options.output)) unread_.add(formatted("{}: {}", name, cause));
    }
  }

  // What we wrote may have any name, and may be the sum of the others. Other tools' conversions are known by their
  // names alone: app.folded beside app.nettrace.
  void leave_out_other_forms() {
    const auto is_foreign = [](const FolderTrace& trace) { return !trace.is_own_output && trace.form != Form::folded; };
    const bool has_foreign = std::any_of(traces_.begin(), traces_.end(), is_foreign);
    const auto rank_of = [](const FolderTrace& trace) {
      return std::tuple(trace.is_own_output, trace.form, trace.format);
    };
    std::map<std::string, const FolderTrace*> best_by_stem;
    for (const FolderTrace& trace : traces_) {
      const FolderTrace*& best = best_by_stem[stem_of(trace.name)];
      if (best == nullptr || rank_of(trace) < rank_of(*best)) best = &trace;
    }
    std::map<std::pair<std::string, std::uint64_t>, std::string> by_stem_and_bytes;
    std::map<std::string, std::string> by_target;
    std::vector<FolderTrace> kept;
    for (const FolderTrace& trace : traces_) {
      const std::string stem = stem_of(trace.name);
      const FolderTrace& best = *best_by_stem[stem];
      const std::string& copied =
          by_stem_and_bytes.try_emplace({stem, trace.first_bytes.first}, trace.name).first->second;
      if (trace.form != Form::original && rank_of(trace) != rank_of(best)) {
        other_forms_.push_back(formatted("{} (beside {})", trace.name, best.name));
      } else if (trace.is_own_output && has_foreign) {
        other_forms_.push_back(formatted("{} (which this program wrote)", trace.name));
      } else if (copied != trace.name) {
        other_forms_.push_back(formatted("{} (a copy of {})", trace.name, copied));
      } else if (const auto [first, is_new] = by_target.try_emplace(resolved_path(trace.path), trace.name); !is_new) {
        other_forms_.push_back(formatted("{} (the same file as {})", trace.name, first->second));
      } else {
        kept.push_back(trace);
      }
    }
    traces_ = std::move(kept);
  }

  void leave_out_output() {
    const auto is_output = [&](const FolderTrace& trace) { return is_same_file(trace.path, job_.options.output); };
    const auto output = std::find_if(traces_.begin(), traces_.end(), is_output);
    if (job_.options.output.empty() || output == traces_.end()) return;
    if (!output->is_own_output || traces_.size() == 1) {
      throw Error::usage(formatted(
          "the output {} is one of its traces, which is never overwritten; name another with -o", output->name));
    }
    other_forms_.push_back(formatted("{} (the output)", output->name));
    traces_.erase(output);
  }

  [[noreturn]] void fail_no_trace() const {
    std::string message = "holds no trace or profile";
    if (!folders_.empty()) message += formatted("; folders inside it are not searched: {}", listed(folders_));
    if (unread_.count > 0) message += formatted(". {}", unread_.first);
    throw Error(message);
  }

  void report() const {
    const auto warn = [this](const std::string& text) { job_.diagnostics.warn(formatted("{}: {}", folder_, text)); };
    if (unread_.count > 0) {
      warn(formatted("left out {} that could not be read as a trace; the first is {}",
                     format_count(unread_.count, "file"), unread_.first));
    }
    if (!folders_.empty()) warn(formatted("did not search the folders inside it: {}", listed(folders_)));
    if (!other_forms_.empty())
      warn(formatted("left out {}, so that no recording counts twice; name a file to read it", listed(other_forms_)));

    const auto [best, worst] = std::minmax_element(
        traces_.begin(), traces_.end(), [](const FolderTrace& a, const FolderTrace& b) { return a.form < b.form; });
    if (best->form != worst->form)
      warn(formatted("if {} was made from another file here, such as {}, it counts twice", worst->name, best->name));
    std::map<std::string, std::string> by_stem;
    for (const FolderTrace& trace : traces_) {
      const auto [first, is_new] = by_stem.try_emplace(stem_of(trace.name), trace.name);
      if (is_new) continue;
      warn(formatted("if {} and {} are one recording, it counts twice", first->second, trace.name));
      break;
    }
    std::map<std::uint64_t, std::string> by_bytes;
    for (const FolderTrace& trace : traces_) {
      if (const auto [first, is_new] = by_bytes.try_emplace(trace.first_bytes.first, trace.name); !is_new)
        return warn(formatted("{} seems to be a copy of {}, and both count", trace.name, first->second));
    }
  }

  static std::string listed(const std::vector<std::string>& names) { return list_some(names, most_files_listed); }

  const std::string& folder_;
  Job& job_;
  std::vector<FolderTrace> traces_;
  std::vector<std::string> folders_;
  std::vector<std::string> other_forms_;
  Tally unread_;
};

// Whether the path is X.something.ending, and X.ending is among the others.
bool extends_another(const std::string& path, const std::set<std::string>& others) {
  const std::size_t ending = path.rfind('.');
  for (std::size_t dot = path.find('.', path.size() - file_name_of(path).size()); dot < ending;
       dot = path.find('.', dot + 1)) {
    if (others.contains(to_lower(path.substr(0, dot) + path.substr(ending)))) return true;
  }
  return false;
}

}  // namespace

bool is_folder_input(const std::string& path) {
  return path != "-" && path_kind(path) == PathKind::folder && file_of_input(path) == path;
}

std::vector<std::string> traces_in_folder(const std::string& folder, Job& job) try {
  std::vector<std::string> paths = FolderSurvey(folder, job).traces();
  put_possible_parts_last(paths);
  return paths;
} catch (Error& error) {
  error.name_file(folder);
  throw;
}

void put_possible_parts_last(std::vector<std::string>& paths) {
  std::set<std::string> given;
  for (const std::string& path : paths) given.insert(to_lower(path));
  std::stable_partition(paths.begin(), paths.end(),
                        [&](const std::string& path) { return !extends_another(path, given); });
}

}  // namespace t2s
