#include "trace2speedscope/writers/pprof.hpp"

#include <protozero/pbf_builder.hpp>
#include <utility>

#include "about_text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// The numbers of the fields, from profile.proto in google/pprof.
enum class ProfileField : protozero::pbf_tag_type {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  duration_nanos = 10,
  comment = 13,
  default_sample_type = 14,
};
enum class ValueTypeField : protozero::pbf_tag_type { type = 1, unit = 2 };
enum class SampleField : protozero::pbf_tag_type { location_id = 1, value = 2, label = 3 };
enum class LabelField : protozero::pbf_tag_type { key = 1, text = 2 };
enum class MappingField : protozero::pbf_tag_type {
  id = 1,
  filename = 5,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
};
enum class LocationField : protozero::pbf_tag_type { id = 1, mapping_id = 2, line = 4 };
enum class LineField : protozero::pbf_tag_type { function_id = 1, line = 2 };
enum class FunctionField : protozero::pbf_tag_type { id = 1, name = 2, filename = 4, start_line = 5 };

using protozero::pbf_builder;

// Ids in the format count from 1.
class PprofWriter {
 public:
  PprofWriter(const MetricView& profile, Output& out)
      : profile_(profile),
        out_(out),
        has_counts_(profile.has_sample_count() && profile.source.sample_counts == SampleCounts::exact) {
    strings_.intern("");
  }

  void write(const WriteOptions& options) {
    if (has_counts_) write_sample_type(sample_count());
    write_sample_type(profile_.metric);
    for (const Track& track : profile_.tracks) write_samples(track);
    for (std::size_t id = 0; id < profile_.frames.size(); ++id) write_location(id_at<FrameId>(id));
    std::vector<std::string> comments = about_lines(profile_.source.about);
    comments.insert(comments.begin(), {options.title, options.remark});
    for (const std::string& comment : comments) {
      if (!comment.empty()) message_.add_int64(ProfileField::comment, text(comment));
    }
    if (profile_.source.about.span > 0) message_.add_int64(ProfileField::duration_nanos, profile_.source.about.span);
    message_.add_int64(ProfileField::default_sample_type, text(profile_.metric.name));
    for (std::size_t id = 0; id < strings_.size(); ++id) {
      message_.add_string(ProfileField::string_table, strings_[id].data(), strings_[id].size());
      flush();
    }
  }

 private:
  // Protobuf allows only UTF-8 in a string, and Linux may cut a thread's name inside a character.
  std::uint32_t text(std::string_view value) { return strings_.intern(valid_utf8(value)); }

  // A message is just its fields one after the other, so the outermost can be written as it grows.
  void flush() {
    out_ << buffer_;
    buffer_.clear();
  }

  void write_sample_type(const Metric& metric) {
    pbf_builder<ValueTypeField> type(message_, ProfileField::sample_type);
    type.add_int64(ValueTypeField::type, text(metric.name));
    type.add_int64(ValueTypeField::unit, text(metric.unit_name()));
  }

  // As strings, since pprof sums and scales numeric labels.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> labels_of(const Track& track) {
    const auto as_text = [](std::optional<std::int64_t> id) { return id ? std::to_string(*id) : ""; };
    const Process& process = profile_.source.process_of(track);
    const Thread& thread = profile_.source.thread_of(track);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> labels;
    for (const auto& [key, value] : {std::pair("process", process.name), std::pair("pid", as_text(process.pid)),
                                     std::pair("thread", thread.name), std::pair("tid", as_text(thread.tid))}) {
      if (value.empty()) continue;
      const std::uint32_t key_id = text(key);
      labels.emplace_back(key_id, text(value));
    }
    return labels;
  }

  void write_samples(const Track& track) {
    const auto labels = labels_of(track);
    std::vector<std::uint64_t> leaf_first;
    for (const Run& run : track.runs) {
      flush();
      leaf_first.clear();
      for (StackId node = run.stack; node != StackId::root; node = profile_.stacks[node].parent)
        leaf_first.push_back(index_of(profile_.stacks[node].frame) + std::uint64_t{1});
      pbf_builder<SampleField> sample(message_, ProfileField::sample);
      sample.add_packed_uint64(SampleField::location_id, leaf_first.begin(), leaf_first.end());
      if (has_counts_) sample.add_int64(SampleField::value, run.samples);
      sample.add_int64(SampleField::value, run.weight);
      for (const auto& [key, value] : labels) {
        pbf_builder<LabelField> label(sample, SampleField::label);
        label.add_int64(LabelField::key, key);
        label.add_int64(LabelField::text, value);
      }
    }
  }

  // Zero for no module.
  std::uint64_t mapping_of(std::string_view module) {
    if (module.empty()) return 0;
    const std::size_t known = modules_.size();
    const std::uint64_t id = modules_.intern(module) + std::uint64_t{1};
    if (modules_.size() == known) return id;
    pbf_builder<MappingField> mapping(message_, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, id);
    mapping.add_int64(MappingField::filename, text(module));
    mapping.add_bool(MappingField::has_functions, true);
    if (profile_.frames.has_lines()) {
      mapping.add_bool(MappingField::has_filenames, true);
      mapping.add_bool(MappingField::has_line_numbers, true);
    }
    return id;
  }

  // A line has no file of its own in the format, so a function is listed once for each file that its lines are in.
  // With no system name, pprof leaves the name as it is.
  std::uint64_t function_of(FrameId id, const Frame& frame) {
    const std::uint32_t file = text(frame.file_of_line().empty() ? frame.module : frame.file_of_line());
    const std::size_t known = functions_.size();
    const std::uint64_t number =
        functions_.intern({index_of(profile_.frames.function_of(id)), file}) + std::uint64_t{1};
    if (functions_.size() == known) return number;
    pbf_builder<FunctionField> function(message_, ProfileField::function);
    function.add_uint64(FunctionField::id, number);
    function.add_int64(FunctionField::name, text(frame.name));
    function.add_int64(FunctionField::filename, file);
    if (frame.first_line != 0) function.add_int64(FunctionField::start_line, frame.first_line);
    return number;
  }

  void write_location(FrameId id) {
    flush();
    const Frame frame = profile_.frames[id];
    const std::uint64_t mapping = mapping_of(frame.module);
    const std::uint64_t function = function_of(id, frame);
    pbf_builder<LocationField> location(message_, ProfileField::location);
    location.add_uint64(LocationField::id, index_of(id) + std::uint64_t{1});
    location.add_uint64(LocationField::mapping_id, mapping);
    pbf_builder<LineField> line(location, LocationField::line);
    line.add_uint64(LineField::function_id, function);
    if (const std::uint32_t number = frame.line != 0 ? frame.line : frame.first_line; number != 0)
      line.add_int64(LineField::line, number);
  }

  const MetricView& profile_;
  Output& out_;
  bool has_counts_;
  std::string buffer_;
  pbf_builder<ProfileField> message_{buffer_};
  TextTable strings_;
  TextTable modules_;
  InternTable<PairKey> functions_;
};

}  // namespace

void write_pprof(const MetricView& profile, const WriteOptions& options, Output& out) {
  PprofWriter(profile, out).write(options);
}

}  // namespace t2s
