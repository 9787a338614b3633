// From inputs to one source: read, choose the metric, select, symbolize, add together.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "read_trace.hpp"
#include "selection_stage.hpp"

namespace t2s {

struct Profile {
  // Its first metric is the one that was chosen.
  StackSource source;
  std::string name;                // of its input, for messages
  std::vector<std::string> paths;  // of its inputs; "-" for one that is no file
  std::vector<std::string> formats;
  // Every metric that the selection has, the default first.
  std::vector<MetricAmount> metrics;
  // Whether any input has code that symbol files could name, or give source lines to.
  bool takes_symbols = false;
  bool takes_lines = false;
  // Whether some of that code is Linux's, whose symbols are in ELF files.
  bool takes_elf_files = false;
  // Whether a warning has said why .NET code lacks source lines.
  bool warned_of_lines = false;
  // The same in a sentence for the summary, where lines are only an extra.
  std::string remark_on_lines;
  // Set by reshape(), if some async work could not be put under its callers.
  std::string remark_on_async_work;

  [[nodiscard]] bool came_from(std::string_view format) const;
  [[nodiscard]] bool may_have_dotnet_events() const { return came_from("nettrace") || came_from("etl"); }
};

class Loader {
 public:
  // With `allow_empty`, a trace that has no samples is a warning and not an error.
  Loader(Job& job, Needs needs, bool allow_empty = false);

  // Each returns the names of the files beside it that were read as its parts. `name` is what messages call it.
  std::vector<std::string> add(const std::string& path, const std::string& name);
  std::vector<std::string> add(Content content, const std::string& path, const std::string& name);
  // A file, a folder of traces, or "-" for standard input.
  void add(const std::string& path);
  // Fails under --strict if there was damage, and if the selection left nothing.
  Profile finish();

 private:
  void add_folder(const std::string& folder);
  void add_file(const std::string& path, bool is_of_folder);
  TraceContent read_one(OpenTrace& trace, const Bundle& bundle, const std::string& path, const std::string& file_name,
                        Diagnostics& diagnostics);
  [[nodiscard]] ElfFiles::Progress download_progress() const;
  void add_processes(const OpenTrace& archive, const std::string& path, const std::string& file_name);
  [[nodiscard]] bool has_wanted_metric(const StackSource& source) const;
  void add_trace(TraceContent& content, const Bundle& bundle, const std::string& path);
  std::optional<MetricId> choose_metric(const TraceContent& content);
  void select(StackSource& source, MetricId metric);
  void symbolize_trace(TraceContent& content, const Bundle& bundle, const std::string& path);
  void add_to_profile(StackSource source);

  Job& job_;
  Needs needs_;
  bool allow_empty_;
  SelectionStage selection_;
  Profile profile_;
  // The resolved paths of the files that were read: as inputs, as traces of a folder, and as parts of either.
  std::set<std::string> named_files_;
  std::set<std::string> folder_files_;
  std::set<std::string> parts_;
  // While a folder of several traces is read: those that lack the metric, and all the metrics that they have.
  struct Lacking {
    std::vector<std::string> files;
    std::set<std::string> metrics;
  };
  std::optional<Lacking> lacking_;
  std::size_t input_count_ = 0;
  std::size_t trace_count_ = 0;  // an input may hold several
};

// A message on damage may go on to quote the input, after its first semicolon. This is the part before that.
std::string_view fact_of_damage(std::string_view message);

Profile load(const std::vector<std::string>& paths, Job& job, Needs needs, bool allow_empty = false);

}  // namespace t2s
