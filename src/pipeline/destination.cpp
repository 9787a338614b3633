#include "destination.hpp"

#include <array>
#include <utility>

#include "input_formats.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/deflate.hpp"
#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/writers/chromium.hpp"
#include "trace2speedscope/writers/dot.hpp"
#include "trace2speedscope/writers/folded.hpp"
#include "trace2speedscope/writers/pprof.hpp"
#include "trace2speedscope/writers/speedscope.hpp"
#include "trace2speedscope/writers/svg.hpp"

namespace t2s {
namespace {

using Lines = OutputFormat::Lines;
using Shows = OutputFormat::Shows;
using Viewer = OutputFormat::Viewer;

// speedscope loads this depth, and overflows its stack at twice as much.
constexpr std::uint32_t speedscope_depth = 5000;

constexpr std::array output_formats{
    OutputFormat{.name = "speedscope",
                 .ending = ".speedscope.json",
                 .write = write_speedscope,
                 .shows = Shows::timelines,
                 .how_to_open = "Open it at https://www.speedscope.app, which uploads nothing.",
                 .deepest = speedscope_depth,
                 .viewer = Viewer::speedscope,
                 .usual_view = UsualView::raw_with_advice,
                 .lines = Lines::hidden,
                 .has_own_keys = true,
                 .has_sample_lists = true},
    OutputFormat{.name = "chromium",
                 .ending = ".chromium.json",
                 .write = write_chromium,
                 .shows = Shows::timelines,
                 .how_to_open = "Open it at https://ui.perfetto.dev or https://www.speedscope.app.",
                 .deepest = speedscope_depth,
                 .viewer = Viewer::speedscope,
                 .has_events = true,
                 .has_fractions = false,
                 .has_units = false},
    OutputFormat{.name = "folded",
                 .ending = ".folded",
                 .write = write_folded,
                 .write_difference = write_folded_difference,
                 .shows = Shows::sums,
                 .how_to_open = "Draw it with flamegraph.pl or inferno.",
                 .has_about = false,
                 .has_modules = false,
                 .has_fractions = false},
    OutputFormat{.name = "pprof",
                 .ending = ".pb.gz",
                 .write = write_pprof,
                 .shows = Shows::threads,
                 .how_to_open = "Open it with `go tool pprof -http=: {}`.",
                 .lines = Lines::shown,
                 .has_fractions = false,
                 .always_gzipped = true},
    OutputFormat{.name = "svg",
                 .ending = ".svg",
                 .write = write_svg,
                 .write_difference = write_svg_difference,
                 .shows = Shows::sums,
                 .how_to_open = "Open it in a browser.",
                 .deepest = 1000,
                 .viewer = Viewer::browser,
                 .usual_view = UsualView::readable,
                 .has_findings = true},
    OutputFormat{.name = "html",
                 .ending = ".html",
                 .write = nullptr,
                 .shows = Shows::sums,
                 .how_to_open = "Open it in a browser.",
                 .deepest = speedscope_depth,
                 .viewer = Viewer::browser,
                 .usual_view = UsualView::readable,
                 .has_findings = true},
    OutputFormat{.name = "dot",
                 .ending = ".dot",
                 .write = write_dot,
                 .shows = Shows::sums,
                 .how_to_open = "Draw it with `dot -Tsvg -O {}`.",
                 .usual_view = UsualView::readable},
};

const OutputFormat& format_for(std::string_view name, std::string_view path) {
  for (const OutputFormat& format : output_formats) {
    const std::string_view ending = format.ending.substr(0, format.ending.find(".gz"));
    if (name.empty() ? remove_suffix_any_case(path, ending) : name == format.name) return format;
  }
  return output_formats.front();
}

// The output of a folder lies beside it. "." and ".." have no name to give it, so it gets their real one, here.
std::string output_stem_of(const std::string& input) {
  std::string stem = stem_of(input);
  if (!stem.empty() && file_name_of(stem) != "." && file_name_of(stem) != "..") return stem;
  stem = file_name_of(resolved_path(input));
  return stem.empty() ? "profile" : stem;
}

void refuse_to_overwrite(const Options& options, const std::string& output) {
  if (is_same_file(options.config, output)) throw Error::usage(formatted("the output {} is the config file", output));
  // `-o *.nettrace` names the first of several recordings, and one of those cannot be made again as a profile can.
  const auto recording = output == "-" ? std::nullopt : recording_format_of(output);
  if (recording) {
    throw Error::usage(formatted("the output {} is a recording ({}), which is never overwritten; name another with -o",
                                 output, *recording));
  }
  for (const std::string& input : options.inputs) {
    if (!is_same_file(input, output)) continue;
    throw Error::usage(formatted("the output {} is the input itself, which is never overwritten; name another with -o",
                                 output == "-" ? input : output));
  }
}

}  // namespace

std::vector<std::string> output_format_names() {
  std::vector<std::string> names;
  names.reserve(output_formats.size());
  for (const OutputFormat& format : output_formats) names.emplace_back(format.name);
  return names;
}

Destination choose_destination(const Options& options, const std::string& stem) {
  Destination destination{options.output, nullptr, Packing::none};
  if (destination.path.empty()) {
    if (options.inputs.size() > 1) throw Error::usage("several inputs need -o to name the output");
    const std::string_view ending = format_for(options.format, {}).ending;
    if (stem.empty() && options.inputs.front() == "-") {
      destination.path = std::string(1, '-');
    } else {
      destination.path = (stem.empty() ? output_stem_of(options.inputs.front()) : stem) + std::string(ending);
    }
  }
  refuse_to_overwrite(options, destination.path);
  std::string_view unpacked = destination.path;
  if (remove_suffix_any_case(unpacked, ".gz")) {
    destination.packing = Packing::gzip;
  } else if (remove_suffix_any_case(unpacked, ".zip")) {
    destination.packing = Packing::zip;
  }
  destination.format = &format_for(options.format, unpacked);
  if (destination.format->always_gzipped && destination.packing == Packing::none) destination.packing = Packing::gzip;
  return destination;
}

std::string how_to_open(const Destination& destination) {
  const OutputFormat& format = *destination.format;
  const bool takes_gzip = format.viewer == Viewer::speedscope || format.always_gzipped;
  const bool is_packed = destination.packing == Packing::zip || (destination.packing == Packing::gzip && !takes_gzip);
  return (is_packed ? "Unpack it first. " : "") + replace_all(format.how_to_open, "{}", destination.path);
}

void emit(const Destination& destination, unsigned jobs, const WriteContent& write_content,
          std::function<void(std::string_view)> take) {
  std::unique_ptr<Sink> sink = function_sink(std::move(take));
  if (destination.packing == Packing::gzip) sink = gzip_sink(std::move(sink), jobs);
  if (destination.packing == Packing::zip) {
    std::string member = file_name_of(destination.path);
    member.resize(member.size() - std::string_view(".zip").size());
    if (!contains(member, ".")) member += destination.format->ending.substr(0, destination.format->ending.find(".gz"));
    sink = zip_sink(std::move(sink), member, jobs);
  }
  Output out(std::move(sink));
  write_content(out);
  out.finish();
}

std::uint64_t write_file(OutputFile& file, const Destination& destination, Job& job,
                         const WriteContent& write_content) {
  std::uint64_t size = 0;
  if (job.progress) job.progress({}, 0, 0);
  emit(destination, job.options.jobs, write_content, [&](std::string_view bytes) {
    file.write(bytes);
    size += bytes.size();
    if (job.progress && destination.path != "-") job.progress("Writing", size, 0);
  });
  file.commit();
  return size;
}

void print_report(Job& job, const WriteContent& write_content) {
  if (job.progress) job.progress({}, 0, 0);
  OutputFile file("-");
  emit({}, 1, write_content, [&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

}  // namespace t2s
