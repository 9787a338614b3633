#include "loader.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "metric_choice.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/symbols/pdb_symbolizer.hpp"
#include "trace2speedscope/transforms/append.hpp"

namespace t2s {
namespace {

constexpr std::string_view where_lines_show =
    ". They add source lines to `top --by line`, to `report`, and to speedscope and pprof with --view readable";

void hide_command_lines(StackSource& source) {
  for (Process& process : source.processes) process.command_line.clear();
}

void apply_thread_names(StackSource& source, const std::map<std::int64_t, std::string>& names) {
  for (Thread& thread : source.threads) {
    if (const auto name = names.find(thread.tid.value_or(0)); name != names.end()) thread.name = name->second;
  }
}

// A message starts with the file's path and may go on to quote its content, and neither belongs in an output that is
// passed on. The fact comes between them, and ends at the first semicolon.
void record_damage(About& about, std::span<const Diagnostic> entries, const std::string& path,
                   const std::string& name) {
  for (const Diagnostic& entry : entries) {
    if (entry.severity != Severity::damage || about.damage.size() == About::most_listed) continue;
    std::string_view text = entry.text;
    remove_prefix(text, name + ": ");
    const std::string_view fact = take_until(text, ';');
    about.damage.push_back(file_name_of(path) == path ? std::string(fact) : replace_all(fact, folder_of(path), ""));
  }
}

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

bool Profile::came_from(std::string_view format) const {
  return std::find(formats.begin(), formats.end(), format) != formats.end();
}

Loader::Loader(Job& job, Needs needs, bool allow_empty)
    : job_(job), needs_(needs), allow_empty_(allow_empty), selection_(job.options.selection, job.options.cpus) {}

std::vector<std::string> Loader::add(const std::string& path, const std::string& name) {
  const auto on_progress = [this](std::uint64_t done, std::uint64_t total) {
    if (job_.progress) job_.progress("Reading", done, total);
  };
  try {
    return add(Content::open(path, {job_.options.jobs > 1, on_progress}), path, name);
  } catch (Error& error) {
    error.name_file(name);
    throw;
  }
}

std::vector<std::string> Loader::add(Content content, const std::string& path, const std::string& name) {
  const Options& options = job_.options;
  Diagnostics& diagnostics = job_.diagnostics;
  profile_.name = ++input_count_ == 1 ? name : format_count(input_count_, "input");
  diagnostics.set_file(name);
  const std::size_t first_message = diagnostics.entries().size();

  OpenTrace trace = identify(std::move(content), path, job_);
  if (!profile_.came_from(trace.format->name)) profile_.formats.emplace_back(trace.format->name);
  // A pipe and a temporary file are called something other than their path, and have no name worth keeping.
  TraceContent read =
      read_trace(trace, name == path ? file_name_of(path) : "", {needs_, options.cpus, options.jobs}, diagnostics);
  for (const std::string& damage : read.source.about.damage)
    diagnostics.warn("the trace that it was made from was damaged: " + damage);
  record_damage(read.source.about, std::span(diagnostics.entries()).subspan(first_message), path, name);
  selection_.note_cpus(read.cpus_seen, !read.source.metrics.empty());

  if (const std::optional<MetricId> metric = choose_metric(read)) {
    if (!options.keep_command_line) hide_command_lines(read.source);
    apply_thread_names(read.source, thread_names_);
    select(read.source, *metric);
    symbolize_trace(read, trace.bundle, path);
    validate_after("symbolizing", read.source);
    add_to_profile(std::move(read.source));
  } else {
    profile_.source.about.merge(read.source.about);
  }
  diagnostics.set_file({});
  return std::move(read.parts_read);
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
    if (std::none_of(profile_.metrics.begin(), profile_.metrics.end(), is_it)) profile_.metrics.push_back(entry);
  }
  if (!needs_.other_metrics) drop_other_metrics(source);
}

void Loader::symbolize_trace(TraceContent& content, const Bundle& bundle, const std::string& path) {
  if (!content.unnamed) return;
  const CodeMap& code = content.unnamed->code;
  profile_.takes_symbols = profile_.takes_symbols || code.has_images();
  profile_.takes_lines = profile_.takes_lines || code.wants_lines();
  const auto on_progress = [this](std::size_t done, std::size_t total) {
    if (job_.progress) job_.progress("Downloading symbols", done, total);
  };
  SymbolFinder symbols(job_.options.symbols, bundle, path == "-" ? "" : path, job_.diagnostics, on_progress);
  ManagedLines lines(symbols, job_.diagnostics);
  PdbSymbolizer symbolizer(symbols, lines);
  symbolize(content.source, *content.unnamed, symbolizer, job_.diagnostics);
  content.unnamed.reset();

  profile_.warned_of_lines = profile_.warned_of_lines || lines.skipped_a_pdb();
  const std::string causes = lines.why_lines_are_missing();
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
    throw Error(formatted("measures {} ({}) and the input before it {} ({}); metrics are never added together",
                          next.name, next.unit_name(), first.name, first.unit_name()));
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
    job_.diagnostics.warn(formatted("--symbols has no effect: {} has no code that PDBs could name{}", profile_.name,
                                    profile_.came_from("nettrace") ? where_lines_show : ""));
  }

  selection_.warn_of_unmatched(job_.diagnostics);
  if (profile_.source.metrics.empty() || MetricView(profile_.source).tracks.empty())
    throw Error::in_file(profile_.name, selection_.why_empty());
  try {
    if (input_count_ > 1) check_total_weights(profile_.source);
  } catch (Error& error) {
    error.name_file(profile_.name);
    throw;
  }
  for (AppliedOption& applied : selection_.applied(MetricView(profile_.source)))
    about.options.push_back(std::move(applied));
  validate_after("loading", profile_.source);
  return std::move(profile_);
}

Profile load(const std::vector<std::string>& paths, Job& job, Needs needs) {
  // *.etl names the parts of an unmerged recording too, and they must not count twice. Only the reader can tell a part
  // from a recording with a similar name, so whatever may be one waits until the others have been read.
  std::set<std::string> given;
  for (const std::string& path : paths) given.insert(to_lower(path));
  std::vector<std::string> ordered = paths;
  std::stable_partition(ordered.begin(), ordered.end(),
                        [&](const std::string& path) { return !extends_another(path, given); });

  Loader loader(job, needs);
  std::set<std::pair<std::string, std::string>> parts;
  for (const std::string& path : ordered) {
    if (parts.contains({folder_of(path), file_name_of(path)})) continue;
    for (std::string& part : loader.add(path)) parts.emplace(folder_of(path), std::move(part));
  }
  return loader.finish();
}

}  // namespace t2s
