// The format of https://www.speedscope.app/file-format-schema.json. A timeline is an evented profile; all else is a
// sampled one.
#include <algorithm>
#include <set>

#include "escape.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/views/timeline.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const StackSource& source, const WriteOptions& options, Output& out)
      : source_(source),
        options_(options),
        metric_(source.metrics.front()),
        out_(out),
        lists_(source.stacks,
               label_frames(source.frames.size(), [](FrameId frame) { return std::to_string(index_of(frame)); }), ',') {
  }

  void write() {
    out_ << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":)"
         << json_string(options_.exporter) << R"(,"name":)" << json_string(options_.title)
         << R"(,"activeProfileIndex":0,"shared":{"frames":[)";
    write_frames();
    out_ << R"(]},"profiles":[)";
    if (options_.all_threads) {
      write_sampled(all_threads_label(), source_.total_weight(), source_.stack_totals());
    } else {
      write_threads();
    }
    out_ << "]}\n";
  }

 private:
  void write_frames() {
    for (std::size_t id = 0; id < source_.frames.size(); ++id) {
      const Frame frame = source_.frames[id_at<FrameId>(id)];
      out_ << (id == 0 ? "\n" : ",\n") << R"({"name":)" << json_string(frame.name);
      // The viewer gives frames of one file neighbouring colours.
      if (!frame.module.empty()) out_ << R"(,"file":)" << json_string(frame.module);
      out_ << '}';
    }
  }

  [[nodiscard]] std::string all_threads_label() const {
    std::set<std::string> processes;
    for (const Track& track : source_.tracks) processes.insert(source_.process_of(track).label());
    return processes.size() == 1 && !processes.begin()->empty() ? *processes.begin() + " · all threads" : "all threads";
  }

  void write_threads() {
    Nanos end = options_.origin;
    for (const Track& track : source_.tracks) end = std::max(end, track.runs.empty() ? 0 : track.runs.back().end());
    for (const Track& track : source_.tracks) {
      const Weight weight = track.weight();
      if (weight == 0) continue;
      if (source_.is_timeline(track)) {
        write_head("evented", source_.label_of(track), weight, options_.origin, end);
        write_events(track);
      } else {
        write_sampled(source_.label_of(track), weight, track.runs);
      }
    }
  }

  void write_head(std::string_view type, const std::string& label, Weight weight, Weight start, Weight end) {
    std::string name = label + (label.empty() ? "" : " · ") + metric_.spell_with_name(weight);
    if (!options_.remark.empty()) name += " · " + options_.remark;
    out_ << (std::exchange(first_profile_, false) ? "\n" : ",\n") << R"({"type":")" << type << R"(","name":)"
         << json_string(name) << R"(,"unit":")" << (metric_.unit == Unit::count ? "none" : metric_.unit_name())
         << R"(","startValue":)" << start << R"(,"endValue":)" << spell_decimal(end, metric_.decimals);
  }

  void write_events(const Track& track) {
    for (std::size_t id = opens_.size(); id < source_.frames.size(); ++id) {
      opens_.emplace_back(formatted(R"({{"type":"O","frame":{},"at":)", id));
      closes_.emplace_back(formatted(R"({{"type":"C","frame":{},"at":)", id));
    }
    out_ << R"(,"events":[)";
    Timeline timeline(source_.stacks, track.runs);
    // An event is ended only when the next begins, since the last has no comma.
    Fragment ending;
    while (const Transition* transition = timeline.next()) {
      const Fragment time(std::to_string(transition->time) + "},");
      const auto write_event = [&](const Fragment& head) {
        out_ << ending << head;
        ending = time;
      };
      for (const FrameId frame : transition->closed) write_event(closes_[index_of(frame)]);
      for (const FrameId frame : transition->opened) write_event(opens_[index_of(frame)]);
    }
    --ending.size;
    out_ << ending;
    out_ << "]}";
  }

  void write_sampled(const std::string& label, Weight total, const std::vector<Run>& runs) {
    write_head("sampled", label, total, 0, total);
    std::vector<Weight> weights;
    StackId previous = StackId::root;
    out_ << R"(,"samples":[)";
    for (const Run& run : runs) {
      if (run.weight == 0) continue;
      if (std::exchange(previous, run.stack) == run.stack) {
        weights.back() += run.weight;
        continue;
      }
      out_ << (weights.empty() ? "[" : ",[") << lists_.of(run.stack) << ']';
      weights.push_back(run.weight);
    }
    out_ << R"(],"weights":[)";
    for (const Weight& weight : weights) {
      out_ << (&weight == weights.data() ? "" : ",") << spell_decimal(weight, metric_.decimals);
    }
    out_ << "]}";
  }

  const StackSource& source_;
  const WriteOptions& options_;
  const Metric& metric_;
  Output& out_;
  StackText lists_;
  std::vector<Fragment> opens_;
  std::vector<Fragment> closes_;
  bool first_profile_ = true;
};

}  // namespace

void write_speedscope(const StackSource& source, const WriteOptions& options, Output& out) {
  SpeedscopeWriter(source, options, out).write();
}

}  // namespace t2s
