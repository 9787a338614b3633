#include "trace2speedscope/readers/pprof_reader.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "labels.hpp"
#include "locations.hpp"
#include "readers/stack_depth.hpp"
#include "sample_types.hpp"
#include "tables.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::pprof {
namespace {

class SampleAdder {
 public:
  SampleAdder(const Tables& tables, Budget& budget, ReadContext& context)
      : tables_(tables),
        budget_(budget),
        context_(context),
        types_(tables, context),
        threads_(tables, budget, context),
        locations_(name_locations(tables, budget, context)) {}

  void add_all(Input& input) {
    constexpr std::size_t batch_size = 64;
    RecordReader records(input);
    while (const std::optional<Record> record = records.next()) {
      if (record->key == key::sample) queue(*record);
      if (queued_threads_.size() == batch_size) add_queued();
    }
    add_queued();
    if (unreadable_.count > 0) {
      context_.diagnostics.damage(formatted("skipped {} that could not be read; the first is {}",
                                            format_count(unreadable_.count, "sample"), unreadable_.first));
    }
    if (unlisted_.count > 0) {
      context_.diagnostics.damage(formatted("{} are shown as ?!?, since their locations are missing; the first is {}",
                                            format_count(unlisted_.count, "frame"), unlisted_.first));
    }
  }

 private:
  void queue(const Record& record) {
    if (!sample_.parse(record, true)) return unreadable_.add(formatted("corrupt, at byte {}", record.offset));
    if (sample_.values.size() != types_.size()) {
      return unreadable_.add(formatted("at byte {}, with {} for {}", record.offset,
                                       format_count(sample_.values.size(), "value"),
                                       format_count(types_.size(), "sample type")));
    }
    queue_stack(record);
    queued_threads_.push_back(threads_.thread_of(sample_.labels));
    queued_values_.insert(queued_values_.end(), sample_.values.begin(), sample_.values.end());
  }

  // drop_frames ends a stack at its first match, but as in pprof not before some frame has been kept.
  void queue_stack(const Record& record) {
    std::vector<FrameId>& frames = batch_.frames();
    const std::size_t start = frames.size();
    bool may_drop = false;
    std::reverse(sample_.locations.begin(), sample_.locations.end());
    for (const std::uint64_t id : sample_.locations) {
      const std::optional<std::size_t> position = tables_.locations.position_of(id);
      if (!position) {
        unlisted_.add(unlisted_.count > 0 ? "" : formatted("id {}, in the sample at byte {}", id, record.offset));
        frames.push_back(context_.source.frames.unnamed({}, FrameKind::native));
        continue;
      }
      const Chain& chain = locations_.chains[*position];
      if (may_drop && chain.dropped == Chain::Dropped::all) break;
      for (const FrameId frame : locations_.frames_of(chain)) frames.push_back(frame);
      if (frames.size() - start > limits::stack_depth || (may_drop && chain.dropped == Chain::Dropped::callees)) break;
      may_drop = may_drop || chain.dropped == Chain::Dropped::nothing;
    }
    if (frames.size() - start > limits::stack_depth) throw Error::at_offset(record.offset, too_deep_stack());
    if (frames.size() == start) frames.push_back(context_.source.frames.marker(Marker::no_stack));
    budget_.spend((frames.size() - start) * sizeof(StackNode));
    batch_.end_stack(StackId::root);
  }

  void add_queued() {
    std::size_t index = 0;
    for (const StackWalk& walk : batch_.extend(context_.source.stacks)) {
      types_.add(queued_threads_[index], walk.stack,
                 std::span(queued_values_).subspan(index * types_.size(), types_.size()));
      ++index;
    }
    queued_threads_.clear();
    queued_values_.clear();
  }

  const Tables& tables_;
  Budget& budget_;
  ReadContext& context_;
  SampleTypes types_;
  LabelledThreads threads_;
  Locations locations_;
  SampleRecord sample_;
  StackBatch batch_;
  std::vector<ThreadId> queued_threads_;
  std::vector<std::int64_t> queued_values_;
  Tally unreadable_;
  Tally unlisted_;
};

// A number with no name and no unit could pass for anything.
void require_sample_types(const Tables& tables, std::uint64_t size) {
  const auto is_named = [&](const ValueType& type) { return tables.has_text(type.type) && tables.has_text(type.unit); };
  const std::vector<ValueType>& types = tables.sample_types;
  if (!types.empty() && std::all_of(types.begin(), types.end(), is_named) &&
      tables.has_text(tables.default_sample_type))
    return;
  throw Error(formatted("{}, and lacks the {} that say what its samples measure",
                        tables.fault.empty() ? formatted("the profile ends at byte {}", size) : tables.fault,
                        types.empty() ? "sample types" : "strings"));
}

bool lacks_strings(const Tables& tables) {
  const auto lacks_path = [&](const Mapping& mapping) {
    return !tables.has_text(mapping.path) || !tables.has_text(mapping.build_id);
  };
  const auto lacks_label = [&](const auto& label) {
    return !tables.has_text(label.first) || !tables.has_text(label.second.rbegin()->first);
  };
  return std::any_of(tables.mappings.rows().begin(), tables.mappings.rows().end(), lacks_path) ||
         std::any_of(tables.label_values.begin(), tables.label_values.end(), lacks_label) ||
         !tables.has_text(tables.drop_frames) || !tables.has_text(tables.keep_frames);
}

// Other writers put command lines into comments, and those must reach no output.
void describe_profile(const Tables& tables, About& about) {
  constexpr std::uint64_t second = 1'000'000'000;
  constexpr std::size_t longest_note = 2000;
  if (tables.time != 0) about.date = format_date(tables.time / second);
  // Some agents write the date of the end here.
  constexpr std::uint64_t ten_years = second * 3600 * 24 * 3650;
  if (tables.duration < ten_years) about.span = static_cast<Nanos>(tables.duration);
  for (const Text comment : tables.own_comments()) {
    std::string_view text = tables.text(comment).substr(0, longest_note);
    const bool is_damage = remove_prefix(text, "Damage: ") && remove_suffix(text, ".");
    std::vector<std::string>& lines = is_damage ? about.damage : about.notes;
    if (lines.size() < About::most_listed && !text.empty()) lines.push_back(valid_utf8(text));
  }
}

}  // namespace
}  // namespace t2s::pprof

namespace t2s {

void read_pprof(Bundle& bundle, ReadContext& context) {
  const std::shared_ptr<const Storage> storage = bundle.content.storage(context.diagnostics);
  Input first_pass(storage_source(storage));
  const pprof::Tables tables = pprof::read_tables(first_pass);
  pprof::require_sample_types(tables, storage->size());
  if (!tables.fault.empty()) context.diagnostics.damage(tables.fault);
  if (pprof::lacks_strings(tables)) context.diagnostics.damage("the strings of some mappings or labels are missing");
  pprof::describe_profile(tables, context.source.about);
  context.advice_if_empty =
      "The program may have been idle. Go fills a block or mutex profile only after runtime.SetBlockProfileRate or "
      "SetMutexProfileFraction";

  pprof::Budget budget(storage->size());
  Input second_pass(storage_source(storage));
  pprof::SampleAdder(tables, budget, context).add_all(second_pass);
}

bool is_own_pprof(Content& content) {
  // Ours starts with a sample type, and Go's own profiles need not be read to the end.
  return content.head().starts_with(static_cast<char>(pprof::key::sample_type)) &&
         !pprof::read_tables(content.input()).own_comments().empty();
}

}  // namespace t2s
