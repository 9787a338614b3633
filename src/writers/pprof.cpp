// pprof's profile.proto. It needs only two of protobuf's wire types, so they are written here.
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {
namespace {

class Message {
 public:
  Message& number(unsigned field, std::integral auto value) {
    bytes_.varint(field << 3).varint(static_cast<std::uint64_t>(value));
    return *this;
  }
  Message& bytes(unsigned field, std::string_view value) {
    bytes_.varint(field << 3 | 2).varint(value.size()).bytes(value);
    return *this;
  }
  Message& message(unsigned field, const Message& value) { return bytes(field, value.str()); }
  [[nodiscard]] const std::string& str() const { return bytes_.str(); }

 private:
  ByteWriter bytes_;
};

enum ProfileField : std::uint8_t {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  comment = 13,
  default_sample_type = 14,
};

class PprofWriter {
 public:
  PprofWriter(const StackSource& source, const WriteOptions& options, Output& out)
      : source_(source),
        options_(options),
        out_(out),
        has_counts_(source.counts_samples && source.metrics.front().name != "samples") {
    strings_.intern("");
  }

  void write() {
    const Metric& metric = source_.metrics.front();
    if (has_counts_) put(sample_type, Message().number(1, text("samples")).number(2, text("count")));
    const std::uint32_t metric_name = text(metric.name);
    put(sample_type, Message().number(1, metric_name).number(2, text(metric.unit_name())));
    for (const Track& track : source_.tracks) write_samples(track);
    write_frames();
    for (const std::string& line : {options_.title, options_.remark}) {
      if (!line.empty()) out_ << Message().number(comment, text(line)).str();
    }
    out_ << Message().number(default_sample_type, metric_name).str();
    for (std::size_t id = 0; id < strings_.size(); ++id) out_ << Message().bytes(string_table, strings_[id]).str();
  }

 private:
  std::uint32_t text(std::string_view value) { return strings_.intern(value); }
  void put(ProfileField field, const Message& value) { out_ << Message().message(field, value).str(); }

  // As strings, since pprof sums and scales numeric labels.
  std::string labels_of(const Track& track) {
    const auto spelled = [](std::optional<std::int64_t> id) { return id ? std::to_string(*id) : ""; };
    const Process& process = source_.process_of(track);
    const Thread& thread = source_.thread_of(track);
    Message labels;
    for (const auto& [key, value] : {std::pair("process", process.name), std::pair("pid", spelled(process.pid)),
                                     std::pair("thread", thread.name), std::pair("tid", spelled(thread.tid))}) {
      if (value.empty()) continue;
      const std::uint32_t key_id = text(key);
      labels.message(3, Message().number(1, key_id).number(2, text(value)));
    }
    return labels.str();
  }

  void write_samples(const Track& track) {
    const std::string labels = labels_of(track);
    for (const Run& run : track.runs) {
      ByteWriter leaf_first;
      for (StackId node = run.stack; node != StackId::root; node = source_.stacks[node].parent) {
        leaf_first.varint(index_of(source_.stacks[node].frame) + std::uint64_t{1});
      }
      Message values;
      if (has_counts_) values.number(2, run.samples);
      values.number(2, run.weight);
      out_ << Message().bytes(sample, Message().bytes(1, leaf_first.str()).str() + values.str() + labels).str();
    }
  }

  // One location and one function for each frame. With no system name, pprof leaves the name as it is.
  void write_frames() {
    TextTable modules;
    for (std::size_t id = 1; id <= source_.frames.size(); ++id) {
      const Frame frame = source_.frames[id_at<FrameId>(id - 1)];
      const std::uint32_t module = text(frame.module);
      const std::size_t known_modules = modules.size();
      const std::uint32_t mapping_id = frame.module.empty() ? 0 : modules.intern(frame.module) + 1;
      if (modules.size() > known_modules) put(mapping, Message().number(1, mapping_id).number(5, module).number(7, 1));
      put(location, Message().number(1, id).number(2, mapping_id).message(4, Message().number(1, id)));
      put(function, Message().number(1, id).number(2, text(frame.name)).number(4, module));
    }
  }

  const StackSource& source_;
  const WriteOptions& options_;
  Output& out_;
  bool has_counts_;
  TextTable strings_;
};

}  // namespace

void write_pprof(const StackSource& source, const WriteOptions& options, Output& out) {
  PprofWriter(source, options, out).write();
}

}  // namespace t2s
