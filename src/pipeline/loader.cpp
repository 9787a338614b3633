#include "loader.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "folder_input.hpp"
#include "metric_choice.hpp"
#include "process_archive.hpp"
#include "process_names.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/symbols/elf_symbolizer.hpp"
#include "trace2speedscope/symbols/pdb_symbolizer.hpp"
#include "trace2speedscope/symbols/symbolizer_by_format.hpp"
#include "trace2speedscope/transforms/append.hpp"
#include "trace2speedscope/transforms/jvm_code.hpp"
#include "trace2speedscope/transforms/logical_stacks.hpp"

namespace t2s {
namespace {

constexpr std::string_view where_lines_show =
    ". They add source lines to `top --by line`, to `report`, and to speedscope and pprof with --view readable";

void hide_command_lines(StackSource& source) {
  for (Process& process : source.processes) process.command_line.clear();
}

// The reader of one process's trace knows it by its pid at least.
std::string process_label(const StackSource& source, const std::string& otherwise) {
  if (source.processes.empty()) return otherwise;
  Process process = source.processes.front();
  if (!process.application.empty()) process.name = process.application;
  return process.label();
}

// A message starts with the file's path and may go on to quote its content, and neither belongs in an output that is
// passed on. The fact comes between them.
void record_damage(About& about, std::span<const Diagnostic> entries, const std::string& path,
                   const std::string& name) {
  for (const Diagnostic& entry : entries) {
    if (entry.severity != Severity::damage || about.damage.size() == About::most_listed) continue;
    std::string_view text = entry.text;
    remove_prefix(text, name + ": ");
    const std::string_view fact = fact_of_damage(text);
    about.damage.push_back(file_name_of(path) == path ? std::string(fact) : replace_all(fact, folder_of(path), ""));
  }
}

// The reader of pprof names addresses by itself, and leaves the module's path in their frames and in no others.
bool has_frames_from_binaries(const StackSource& source) {
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    if (!source.frames[id_at<FrameId>(id)].module_path.empty()) return true;
  }
  return false;
}

}  // namespace

std::string_view fact_of_damage(std::string_view message) { return take_until(message, ';'); }

bool Profile::came_from(std::string_view format) const {
  return std::find(formats.begin(), formats.end(), format) != formats.end();
}

Loader::Loader(Job& job, Needs needs, bool allow_empty)
    : job_(job), needs_(needs), allow_empty_(allow_empty), selection_(job.options.selection, job.options.cpus) {}

void Loader::add(const std::string& path) {
  if (is_folder_input(path)) return add_folder(path);
  add_file(path, false);
}

// A file that is named twice counts twice, as it was asked for. One that a folder brings in again does not.
void Loader::add_file(const std::string& path, bool is_of_folder) {
  if (path == "-") return static_cast<void>(add(path, "standard input"));
  const std::string file = resolved_path(path);
  if (parts_.contains(file)) return;
  if (folder_files_.contains(file) || (is_of_folder && named_files_.contains(file)))
    return job_.diagnostics.warn(formatted("{} was given twice, by way of its folder, and counts once", path));
  (is_of_folder ? folder_files_ : named_files_).insert(file);
  for (const std::string& part : add(path, path)) parts_.insert(resolved_path(join_path(folder_of(path), part)));
}

// A service's folder may hold CPU and heap profiles side by side, and --metric then says which are meant.
void Loader::add_folder(const std::string& folder) {
  constexpr std::size_t most_listed = 6;
  const std::vector<std::string> paths = traces_in_folder(folder, job_);
  const std::size_t first = profile_.paths.size();
  const std::size_t traces_before = trace_count_;
  if (paths.size() > 1) lacking_.emplace();
  for (const std::string& path : paths) add_file(path, true);
  const Lacking lacking = std::exchange(lacking_, std::nullopt).value_or(Lacking{});
  if (first == 0) profile_.name = folder;

  if (!lacking.files.empty()) {
    const std::string& metric = job_.options.metric;
    const std::string wanted = metric.empty() ? "samples" : formatted("the metric '{}'", metric);
    if (trace_count_ == traces_before) {
      const std::string others = list_some({lacking.metrics.begin(), lacking.metrics.end()}, 2 * most_listed);
      throw Error::in_file(folder, formatted("none of its traces has {}{}{}", wanted,
                                             others.empty() ? "" : "; --metric can show ", others));
    }
    job_.diagnostics.warn(
        formatted("{}: left out {}, for lack of {}", folder, list_some(lacking.files, most_listed), wanted));
  }
  std::vector<std::string> names;
  for (const std::string& path : std::span(profile_.paths).subspan(first)) names.push_back(file_name_of(path));
  if (!names.empty())
    job_.diagnostics.note(
        formatted("Read {} in {}: {}.", format_count(names.size(), "trace"), folder, list_some(names, most_listed)));
}

std::vector<std::string> Loader::add(const std::string& path, const std::string& name) {
  const auto on_progress = [this](std::uint64_t done, std::uint64_t total) {
    if (job_.progress) job_.progress("Reading", done, total);
  };
  try {
    const std::string file = file_of_input(path);
    std::vector<std::string> parts = add(Content::open(file, {job_.options.jobs > 1, on_progress}), file, name);
    return file == path ? parts : std::vector<std::string>();
  } catch (Error& error) {
    error.name_file(name);
    throw;
  }
}

std::vector<std::string> Loader::add(Content content, const std::string& path, const std::string& name) {
  Diagnostics& diagnostics = job_.diagnostics;
  profile_.name = ++input_count_ == 1 ? name : format_count(input_count_, "input");
  profile_.paths.push_back(path);
  diagnostics.set_file(name);
  const std::size_t first_message = diagnostics.entries().size();

  OpenTrace trace = identify(std::move(content), path, job_);
  if (!profile_.came_from(trace.format->name)) profile_.formats.emplace_back(trace.format->name);
  // A pipe and a temporary file are called something other than their path, and have no name worth keeping.
  const std::string file_name = name == path || file_of_input(name) == path ? file_name_of(name) : "";
  const auto keep_damage = [&](About& about) {
    record_damage(about, std::span(diagnostics.entries()).subspan(first_message), path, name);
  };
  std::vector<std::string> parts_read;
  if (trace.processes.empty()) {
    TraceContent read = read_one(trace, trace.bundle, path, file_name, diagnostics);
    for (const std::string& damage : read.source.about.damage)
      diagnostics.warn("the trace that it was made from was damaged: " + damage);
    keep_damage(read.source.about);
    if (lacking_ && read.source.about.input_count > 1) {
      diagnostics.warn(formatted("is itself the sum of {}; if those are in the folder too, they count twice",
                                 format_count(read.source.about.input_count, "input")));
    }
    if (lacking_ && !has_wanted_metric(read.source)) {
      lacking_->files.push_back(file_name);
      for (const Metric& metric : read.source.metrics) lacking_->metrics.insert(metric.name);
      profile_.paths.pop_back();
    } else {
      add_trace(read, trace.bundle, path);
    }
    parts_read = std::move(read.parts_read);
  } else {
    add_processes(trace, path, file_name);
    keep_damage(profile_.source.about);
  }
  diagnostics.set_file({});
  return parts_read;
}

// `bundle` has the files that came with the trace, which for one process of an archive are the archive's.
TraceContent Loader::read_one(OpenTrace& trace, const Bundle& bundle, const std::string& path,
                              const std::string& file_name, Diagnostics& diagnostics) {
  const Options& options = job_.options;
  auto elf_files = std::make_unique<ElfFiles>(options.symbols, bundle, path == "-" ? "" : path, job_.diagnostics,
                                              download_progress());
  TraceContent content =
      read_trace(trace, file_name, {needs_, options.cpus, options.jobs, elf_files.get()}, diagnostics);
  content.elf_files = std::move(elf_files);
  if (trace.format->name == "pprof") offer_usual_name(content.source, options.metric);
  if (trace.format->name == "v8") offer_estimated_cpu_time(content.source, options.metric, diagnostics);
  return content;
}

ElfFiles::Progress Loader::download_progress() const {
  return [this](std::size_t done, std::size_t total) {
    if (job_.progress) job_.progress("Downloading symbols", done, total);
  };
}

// The processes count as one input. One that ended before its first sample, or never gave the metric, is no fault.
void Loader::add_processes(const OpenTrace& archive, const std::string& path, const std::string& file_name) {
  const Options& options = job_.options;
  const std::size_t traces_before = trace_count_;
  ProcessMessages messages;
  // If no process has the metric, the one that has most else says so.
  std::optional<TraceContent> fallback;
  Nanos start = INT64_MAX;
  Nanos end = 0;
  for (const Member& member : archive.processes) {
    Diagnostics of_process;
    std::optional<TraceContent> read;
    try {
      OpenTrace trace{archive.format, {member.name, member.open(options.jobs > 1), {}, true}};
      read = read_one(trace, archive.bundle, path, file_name, of_process);
    } catch (const Error& error) {
      of_process.damage(error.message());
    }
    if (read) find_applications(read->source);
    messages.add(read ? process_label(read->source, member.name) : member.name, of_process);
    if (!read) continue;
    About& about = read->source.about;
    if (about.span > 0) start = std::min(start, read->last_sample_end - about.span);
    end = std::max(end, read->last_sample_end);
    if (!has_wanted_metric(read->source)) {
      if (!fallback || read->source.metrics.size() > fallback->source.metrics.size()) fallback = std::move(read);
      continue;
    }
    if (trace_count_ > traces_before) {
      about.inputs.clear();
      about.input_count = 0;
    }
    add_trace(*read, archive.bundle, path);
  }
  messages.report(job_.diagnostics);
  if (trace_count_ == traces_before) {
    if (!fallback) throw Error("holds no trace that can be read");
    add_trace(*fallback, archive.bundle, path);
  }
  if (end > start) profile_.source.about.span = std::max(profile_.source.about.span, end - start);
}

bool Loader::has_wanted_metric(const StackSource& source) const {
  if (!job_.options.metric.empty()) return find_metric(source.metrics, job_.options.metric).has_value();
  return !source.metrics.empty() && !source.metrics.front().only_on_request;
}

void Loader::add_trace(TraceContent& content, const Bundle& bundle, const std::string& path) {
  ++trace_count_;
  StackSource& source = content.source;
  selection_.note_cpus(content.cpus_seen, !source.metrics.empty());
  // Collections and compilations are worth a report without any sample, and a source needs a metric to be kept.
  if (allow_empty_ && needs_.events && source.metrics.empty() && source.events.recorded_kinds != 0)
    source.metrics.push_back(wall_time());
  const std::optional<MetricId> metric = choose_metric(content);
  if (!metric) return profile_.source.about.merge(source.about);
  find_applications(source);
  if (!job_.options.keep_command_line) hide_command_lines(source);
  select(source, *metric);
  if (needs_.readable) name_processes_after_applications(source);
  symbolize_trace(content, bundle, path);
  find_jvm_code(source);
  validate_after("symbolizing", source);
  add_to_profile(std::move(source));
}

// Nothing for a trace that has no samples, where that is allowed.
std::optional<MetricId> Loader::choose_metric(const TraceContent& content) {
  const std::vector<Metric>& metrics = content.source.metrics;
  if (metrics.empty() && !content.cpus_seen.numbers.empty()) return std::nullopt;
  if (!job_.options.metric.empty() && !metrics.empty()) return require_metric(metrics, job_.options.metric);
  if (metrics.empty() || metrics.front().only_on_request) {
    std::string fault = formatted("has no samples. {}", content.advice_if_empty);
    if (!metrics.empty()) fault += formatted(". --metric can show what it does have: {}", metric_names(metrics));
    if (!allow_empty_)
      throw Error(fault, job_.options.metric.empty() ? Error::Kind::input : Error::Kind::absent_metric);
    job_.diagnostics.warn(fault);
    if (metrics.empty()) return std::nullopt;
  }
  // A later input follows the first.
  const std::vector<Metric>& earlier = profile_.source.metrics;
  return earlier.empty() ? MetricId{} : find_metric(metrics, earlier.front().name).value_or(MetricId{});
}

void Loader::select(StackSource& source, MetricId metric) {
  put_metric_first(source, metric);
  selection_.apply(source);
  std::vector<MetricAmount> amounts = metric_amounts(source);
  std::swap(amounts.front(), amounts[index_of(metric)]);  // back into the reader's order
  for (const MetricAmount& entry : amounts) {
    const auto is_it = [&](const MetricAmount& known) { return known.metric.name == entry.metric.name; };
    const auto known = std::find_if(profile_.metrics.begin(), profile_.metrics.end(), is_it);
    if (known == profile_.metrics.end()) {
      profile_.metrics.push_back(entry);
    } else if (entry.amount.weight < limits::magnitude - known->amount.weight) {
      known->amount += entry.amount;
    }
  }
  if (!needs_.other_metrics) drop_other_metrics(source);
}

void Loader::symbolize_trace(TraceContent& content, const Bundle& bundle, const std::string& path) {
  // The reader of perf text may have used this machine's binaries, and the debug files of --symbols.
  profile_.takes_lines = profile_.takes_lines || content.elf_files->is_recording_machine();
  if (!content.unnamed) {
    if (profile_.came_from("pprof") && has_frames_from_binaries(content.source))
      profile_.takes_symbols = profile_.takes_elf_files = true;
    return;
  }
  const CodeMap& code = content.unnamed->code;
  profile_.takes_symbols = profile_.takes_symbols || code.has_images() || code.has_elf_modules();
  profile_.takes_elf_files = profile_.takes_elf_files || code.has_elf_modules();
  profile_.takes_lines = profile_.takes_lines || code.wants_lines();
  SymbolFinder symbols(job_.options.symbols, bundle, path == "-" ? "" : path, job_.diagnostics, download_progress());
  ManagedLines lines(symbols, job_.diagnostics);
  PdbSymbolizer pdb_symbolizer(symbols, lines, job_.diagnostics);
  ElfSymbolizer elf_symbolizer(*content.elf_files, needs_.readable, job_.diagnostics);
  SymbolizerByFormat symbolizer(elf_symbolizer, pdb_symbolizer);
  LogicalStacks logical(content.source);
  content.unnamed->join = [&logical](auto... link) { return logical.join(link...); };
  symbolize(content.source, *content.unnamed, symbolizer, job_.diagnostics);
  content.unnamed.reset();
  const std::string elf_causes = elf_symbolizer.why_lines_are_missing();
  content.elf_files.reset();

  profile_.warned_of_lines = profile_.warned_of_lines || lines.skipped_a_pdb();
  std::string causes = lines.why_lines_are_missing();
  if (!elf_causes.empty()) causes += formatted("{}{}", causes.empty() ? "" : "; ", elf_causes);
  if (causes.empty()) return;
  const TopSubject subject = job_.options.report.subject;
  if (subject == TopSubject::line || subject == TopSubject::file || job_.options.symbols_typed) {
    job_.diagnostics.warn("source lines are missing: " + causes);
    profile_.warned_of_lines = true;
  } else {
    profile_.remark_on_lines = formatted("Source lines are missing: {}.", causes);
  }
}

void Loader::add_to_profile(StackSource source) {
  if (profile_.source.metrics.empty()) {
    source.about.merge(profile_.source.about);
    profile_.source = std::move(source);
    return;
  }
  const Metric& first = profile_.source.metrics.front();
  const Metric& next = source.metrics.front();
  if (!is_same_metric(first, next)) {
    throw Error(formatted("measures {} ({}) and the input before it {} ({}); metrics are never added together{}",
                          next.name, next.unit_name(), first.name, first.unit_name(),
                          lacking_ ? ". With --metric, a folder stands for the traces that have that one" : ""));
  }
  append_source(profile_.source, std::move(source));
}

Profile Loader::finish() {
  if (job_.options.strict) {
    if (const auto damage = job_.diagnostics.take_first_damage()) throw Error(*damage + " (fatal under --strict)");
  }
  About& about = profile_.source.about;
  if (!job_.options.title.empty()) about.title = job_.options.title;
  about.notes.insert(about.notes.end(), job_.options.notes.begin(), job_.options.notes.end());
  if (!selection_.had_samples()) return std::move(profile_);
  if (job_.options.symbols_typed && !profile_.takes_symbols && !profile_.takes_lines) {
    job_.diagnostics.warn(formatted("--symbols has no effect: {} has no code that symbol files could name{}",
                                    profile_.name, profile_.came_from("nettrace") ? where_lines_show : ""));
  }

  selection_.warn_of_unmatched(job_.diagnostics);
  if (profile_.source.metrics.empty() || MetricView(profile_.source).tracks.empty())
    throw Error::in_file(profile_.name, selection_.why_empty());
  try {
    if (trace_count_ > 1) check_total_weights(profile_.source);
  } catch (Error& error) {
    error.name_file(profile_.name);
    throw;
  }
  for (AppliedOption& applied : selection_.applied(MetricView(profile_.source)))
    about.options.push_back(std::move(applied));
  validate_after("loading", profile_.source);
  return std::move(profile_);
}

Profile load(const std::vector<std::string>& paths, Job& job, Needs needs, bool allow_empty) {
  std::vector<std::string> ordered = paths;
  put_possible_parts_last(ordered);
  Loader loader(job, needs, allow_empty);
  for (const std::string& path : ordered) loader.add(path);
  return loader.finish();
}

}  // namespace t2s
