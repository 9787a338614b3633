#include "trace2speedscope/writers/html.hpp"

#include "about_text.hpp"
#include "assets.hpp"
#include "escape.hpp"
#include "palette.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Inside a script element, "<" could begin its end.
std::string script_string(std::string_view text) { return replace_all(json_string(text), "<", "\\u003c"); }

template <class WriteItem>
void write_list(std::size_t count, Output& out, WriteItem write_item) {
  out << '[';
  for (std::size_t index = 0; index < count; ++index) {
    if (index > 0) out << ',';
    write_item(index);
  }
  out << ']';
}

void write_thread(const MetricView& profile, const Track& track, Output& out) {
  const std::vector<Run>& runs = track.runs;
  out << "\n{\"name\":" << script_string(profile.source.label_of(track)) << ",\"steps\":";
  write_list(runs.size(), out, [&](std::size_t index) {
    out << std::int64_t{index_of(runs[index].stack)} - (index == 0 ? 0 : index_of(runs[index - 1].stack));
  });
  out << ",\"weights\":";
  write_list(runs.size(), out, [&](std::size_t index) { out << runs[index].weight; });
  out << '}';
}

void write_profile(const MetricView& profile, const WriteOptions& options, Output& out) {
  const Metric& metric = profile.metric;
  out << "{\"title\":" << script_string(options.title)
      << ",\"subtitle\":" << script_string(subtitle_of(profile, options))
      << ",\"unit\":" << script_string(metric.unit_name()) << ",\"decimals\":" << metric.decimals << ",\n\"about\":";
  const std::vector<std::string> about = about_lines(profile.source.about);
  write_list(about.size(), out, [&](std::size_t index) { out << script_string(about[index]); });
  out << ",\n\"legend\":";
  const std::vector<LegendEntry> legend = legend_of(profile.frames);
  write_list(legend.size(), out, [&](std::size_t index) {
    out << '[' << script_string(legend[index].label) << ',' << script_string(legend[index].colour) << ']';
  });
  out << ",\n\"frames\":";
  write_list(profile.frames.size(), out, [&](std::size_t id) {
    const Frame frame = profile.frames[id_at<FrameId>(id)];
    out << "\n[" << script_string(frame.name) << ',' << script_string(frame.module) << ",\"" << colour_of(frame)
        << "\"]";
  });
  const auto node_at = [&](std::size_t index) { return profile.stacks[id_at<StackId>(index + 1)]; };
  out << ",\n\"nodeFrames\":";
  write_list(profile.stacks.size() - 1, out, [&](std::size_t index) { out << index_of(node_at(index).frame); });
  out << ",\n\"parentDistances\":";
  write_list(profile.stacks.size() - 1, out,
             [&](std::size_t index) { out << index + 1 - index_of(node_at(index).parent); });
  out << ",\n\"threads\":";
  write_list(profile.tracks.size(), out, [&](std::size_t index) { write_thread(profile, profile.tracks[index], out); });
  out << '}';
}

}  // namespace

void write_html(const MetricView& profile, const WriteOptions& options, Output& out) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
      << R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'">)" << '\n'
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">)"
      << "\n<title>" << xml_text(options.title) << "</title>\n<style>\n"
      << assets::page_css << "</style>\n</head>\n<body>\n"
      << assets::page_html << R"(<script id="profile" type="application/json">)";
  write_profile(profile, options, out);
  out << "</script>\n<script>\n"
      << assets::labels_js << assets::page_model_js << assets::page_js << "</script>\n</body>\n</html>\n";
}

}  // namespace t2s
