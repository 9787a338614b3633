// Turns a speedscope document into samples, once its frames and profiles have their meaning.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "document.hpp"
#include "guessed_meaning.hpp"
#include "own_key.hpp"
#include "readers/json/json_start.hpp"
#include "stored_meaning.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/speedscope_reader.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "units.hpp"

namespace t2s {
namespace speedscope {
namespace {

Weight scaled(double value, double scale) {
  if (value * scale >= static_cast<double>(limits::magnitude))
    throw Error("a time or weight is over the limit of 2^61");
  return std::llround(value * scale);
}

// The file has a thread's number of samples, but not each run's. Every run had at least one, and the rest are shared
// out by weight. Rounding the running total, and not each share, keeps the sum exact.
void spread_samples(Track& track, std::uint64_t samples) {
  const std::uint64_t least = samples >= track.runs.size() ? 1 : 0;
  const std::uint64_t rest = samples - least * track.runs.size();
  const Weight total = track.weight();
  Weight weight_so_far = 0;
  std::uint64_t shared_out = 0;
  for (Run& run : track.runs) {
    weight_so_far += run.weight;
    const double part = static_cast<double>(weight_so_far) / static_cast<double>(total);
    const auto due = static_cast<std::uint64_t>(std::llround(static_cast<double>(rest) * part));
    const std::uint64_t share = due - std::exchange(shared_out, due);
    run.samples = static_cast<std::uint32_t>(std::min<std::uint64_t>(least + share, UINT32_MAX));
  }
}

class Importer {
 public:
  Importer(Document& document, const Meaning& meaning, ReadContext& context)
      : document_(document), meaning_(meaning), context_(context), source_(context.source) {}

  void import() {
    import_stacks();
    for (const ProfileEntry& profile : document_.profiles) {
      if (!profile.spans.empty()) origin_ = std::min({origin_, profile.start_value, profile.spans.front().start});
    }
    for (std::size_t index = 0; index < document_.profiles.size(); ++index) {
      import_profile(document_.profiles[index], meaning_.profiles[index]);
      document_.profiles[index] = {};
    }
    warn_of_vanished_weights(vanished_weights_, context_.diagnostics);
    if (sample_counts_.empty()) return;
    // The builder holds some runs back until it is finished, and finishing it a second time changes nothing.
    context_.tracks.finish(context_.diagnostics);
    for (Track& track : source_.tracks) {
      if (const auto count = sample_counts_.find(track.thread); count != sample_counts_.end())
        spread_samples(track, count->second);
    }
  }

 private:
  struct ImportedStack {
    StackId stack = StackId::root;
    std::optional<ProcessId> process{};
  };

  void import_stacks() {
    stacks_.resize(document_.stacks.size());
    for (std::size_t id = 1; id < stacks_.size(); ++id) {
      const StackNode& node = document_.stacks[id_at<StackId>(id)];
      const ImportedStack caller = stacks_[index_of(node.parent)];
      FrameMeaning frame;
      if (index_of(node.frame) < meaning_.frames.size()) {
        frame = meaning_.frames[index_of(node.frame)];
      } else {
        document_.bad_events.add(formatted("names frame {}, which is not in the list", index_of(node.frame)));
      }
      stacks_[id] = {source_.stacks.child(caller.stack, frame.frame), caller.process ? caller.process : frame.process};
    }
  }

  void import_profile(const ProfileEntry& profile, const ProfileMeaning& meaning) {
    threads_.clear();
    const std::optional<double> nanoseconds = nanoseconds_in(profile.unit);
    const int decimals = source_.metrics[index_of(meaning.metric)].decimals;
    const double scale = nanoseconds.value_or(static_cast<double>(power_of_ten(decimals)));
    for (const Span& span : profile.spans) {
      const Nanos start = scaled(span.start - origin_, scale);
      const Weight weight = scaled(span.end - origin_, scale) - start;
      add(meaning, nanoseconds ? std::optional(start) : std::nullopt, weight, span.stack, span.count);
    }
    if (profile.samples.size() != profile.weights.size()) {
      document_.bad_events.add(formatted("is that '{}' has {} but {}", profile.name,
                                         format_count(profile.samples.size(), "sample"),
                                         format_count(profile.weights.size(), "weight")));
    }
    for (std::size_t index = 0; index < std::min(profile.samples.size(), profile.weights.size()); ++index) {
      if (profile.weights[index] < 0)
        document_.bad_events.add(
            formatted("is weight {} of '{}', which is negative or no number", index, profile.name));
      const Weight weight = scaled(std::max(0.0, profile.weights[index]), scale);
      if (weight == 0 && profile.weights[index] > 0) ++vanished_weights_;
      add(meaning, std::nullopt, weight, profile.samples[index]);
    }
  }

  void add(const ProfileMeaning& meaning, std::optional<Nanos> time, Weight weight, StackId listed,
           std::uint32_t entries = 1) {
    if (weight <= 0) return;
    auto [stack, process] = stacks_[index_of(listed)];
    if (stack == StackId::root) stack = source_.stacks.child(stack, source_.frames.marker(Marker::no_stack));
    const auto [thread, is_new] = threads_.try_emplace(process.value_or(meaning.thread.process));
    if (is_new) {
      Thread of_process = meaning.thread;
      of_process.process = thread->first;
      thread->second = source_.add_thread(std::move(of_process));
      if (const auto count = meaning.samples.find(thread->first); count != meaning.samples.end())
        sample_counts_[thread->second] = count->second;
    }
    context_.tracks.add({thread->second, meaning.metric, time, weight, stack, std::nullopt, entries});
  }

  Document& document_;
  const Meaning& meaning_;
  ReadContext& context_;
  StackSource& source_;
  std::vector<ImportedStack> stacks_;  // by the document's stack id
  // Of the current profile, whose samples may be of several processes.
  std::map<ProcessId, ThreadId> threads_;
  std::map<ThreadId, std::uint64_t> sample_counts_;
  std::uint64_t vanished_weights_ = 0;
  double origin_ = HUGE_VAL;
};

}  // namespace
}  // namespace speedscope

bool looks_like_speedscope(std::string_view head) {
  if (outermost_json_shape(head) != JsonShape::object) return false;
  const auto has_key = [head](std::string_view key) { return has_json_key(head, key); };
  return (has_key("$schema") && contains(head, "speedscope.app")) || (has_key("shared") && has_key("frames")) ||
         (has_key("profiles") && (has_key("events") || has_key("samples")));
}

void read_speedscope(Bundle& bundle, ReadContext& context) {
  skip_lines_above_json(bundle.content, context.diagnostics);
  speedscope::Document document =
      speedscope::parse_document(bundle.content.input(), context.options.needs.detail != Detail::totals);
  if (document.frames.empty() && document.fault) throw Error(*document.fault);
  if (document.fault) context.diagnostics.damage(*document.fault + "; everything before that was read");
  context.source.sample_counts = SampleCounts::none;
  const bool needs_lines = context.options.needs.lines;
  auto key = speedscope::parse_own_key(document, needs_lines, context.diagnostics);
  document.own_key.reset();
  const speedscope::Meaning meaning =
      key ? speedscope::stored_meaning(std::move(*key), document, needs_lines, context.source)
          : speedscope::guess_meaning(document, context);
  speedscope::Importer(document, meaning, context).import();
  if (document.bad_events.count > 0) {
    context.diagnostics.damage(formatted("skipped or mended {}; the first {}",
                                         format_count(document.bad_events.count, "faulty value"),
                                         document.bad_events.first));
  }
  context.advice_if_empty = document.fault || document.bad_events.count > 0
                                ? "The file is faulty, and no sample could be read from it"
                                : "Its list of profiles is empty, or they have no weight";
}

}  // namespace t2s
