// From inputs to one source: read, select, narrow to one metric, name the addresses, add together.
#pragma once

#include <string>
#include <vector>

#include "input_formats.hpp"
#include "trace2speedscope/views/inventory.hpp"

namespace t2s {

struct Profile {
  StackSource source;
  std::string name;  // of its input, for messages
  std::string format;
  Nanos duration = 0;
  // Every metric that the selection has, the default first.
  std::vector<MetricAmount> metrics;
};

class Loader {
 public:
  // With `allow_empty`, a trace that has no samples is a warning and not an error.
  Loader(Job& job, Detail detail, bool allow_empty = false);

  // For threads that the traces leave nameless, by tid.
  void name_threads(std::map<std::int64_t, std::string> names) { thread_names_ = std::move(names); }

  // `name` is what messages call it.
  void add(const std::string& path, const std::string& name);
  void add(const std::string& path) { add(path, path == "-" ? "standard input" : path); }
  void add(Content content, const std::string& path, const std::string& name);
  // Fails under --strict if there was damage, and if the selection left nothing.
  Profile finish();

 private:
  void read(OpenTrace& trace, const std::string& path);
  std::optional<MetricId> choose_metric(const ReadContext& context);
  void check_selection_applies(const ReadContext& context, MetricId metric);
  void merge(StackSource source);
  [[noreturn]] void fail_empty_selection() const;

  Job& job_;
  Detail detail_;
  bool allow_empty_;
  Selector selector_;
  std::map<std::int64_t, std::string> thread_names_;
  Profile profile_;
  std::size_t input_count_ = 0;
  std::set<std::uint32_t> cpus_seen_;
  // What there was before the selection, to list if it leaves nothing.
  std::vector<ProcessAmount> choices_;
};

Profile load(const std::vector<std::string>& paths, Job& job, Detail detail);

}  // namespace t2s
