#include "two_sides.hpp"

#include <functional>
#include <set>
#include <utility>

#include "metric_choice.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/transforms/append.hpp"
#include "trace2speedscope/transforms/match_functions.hpp"
#include "trace2speedscope/transforms/projection.hpp"

namespace t2s {
namespace {

// In this order a folder comes before those that hold it.
using Folders = std::set<std::string, std::greater<>>;

void add_folders_of(const std::vector<std::string>& paths, Folders& folders) {
  for (const std::string& path : paths) {
    const std::string name = name_without_folder(path);
    if (const std::size_t length = path.rfind(name); length > 0 && !name.empty())
      folders.insert(path.substr(0, length));
  }
}

// A folder goes only where a word starts with it, so that the folder `a/` leaves `data/x` as it is.
std::string without_folders(std::string_view text, const Folders& folders) {
  std::string kept;
  while (!text.empty()) {
    if (kept.empty() || contains(" ('\"`", {&kept.back(), 1})) {
      for (const std::string& folder : folders) {
        if (remove_prefix(text, folder)) break;
      }
    }
    if (text.empty()) break;
    kept += text.front();
    text.remove_prefix(1);
  }
  return kept;
}

}  // namespace

void require_same_metric(const Profile& before, const Profile& after) {
  const Metric& old_metric = before.source.metrics.front();
  const Metric& new_metric = after.source.metrics.front();
  if (is_same_metric(old_metric, new_metric)) return;
  throw Error(formatted("{} measures {} ({}) and {} measures {} ({}); different metrics cannot be compared",
                        before.name, old_metric.name, old_metric.unit_name(), after.name, new_metric.name,
                        new_metric.unit_name()));
}

StackSource join_sides(StackSource before, StackSource after) {
  match_renumbered_functions(before, after);
  append_source(before, std::move(after));
  check_total_weights(before);
  // One function may have come with other facts from each side, such as its kind. Interning it again makes it one.
  map_frames(before, [](FrameId /*id*/, const Frame& frame, std::string& /*buffer*/) { return frame; });
  return before;
}

std::string name_without_folder(std::string path) {
  path.erase(path.find_last_not_of(path_separators()) + 1);
  return file_name_of(path);
}

std::vector<std::string> warnings_to_pass_on(const Job& job, WithDamage with_damage) {
  Folders folders;
  add_folders_of(job.options.inputs, folders);
  add_folders_of(job.options.symbols.paths, folders);
  std::vector<std::string> warnings;
  for (const Diagnostic& entry : job.diagnostics.entries()) {
    const bool is_damage = entry.severity == Severity::damage;
    if (entry.severity == Severity::note || (is_damage && with_damage == WithDamage::no)) continue;
    const std::string text = without_folders(entry.text, folders);
    warnings.emplace_back(is_damage ? fact_of_damage(text) : std::string_view(text));
  }
  return warnings;
}

}  // namespace t2s
