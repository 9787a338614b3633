// One page that needs no network. The profile goes in as JSON, which assets/page_model.js describes.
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
  for (std::size_t place = 0; place < count; ++place) {
    if (place > 0) out << ',';
    write_item(place);
  }
  out << ']';
}

void write_thread(const StackSource& source, const Track& track, Output& out) {
  const std::vector<Run>& runs = track.runs;
  out << "\n{\"name\":" << script_string(source.label_of(track)) << ",\"steps\":";
  write_list(runs.size(), out, [&](std::size_t place) {
    out << std::int64_t{index_of(runs[place].stack)} - (place == 0 ? 0 : index_of(runs[place - 1].stack));
  });
  out << ",\"weights\":";
  write_list(runs.size(), out, [&](std::size_t place) { out << runs[place].weight; });
  out << '}';
}

void write_profile(const StackSource& source, const WriteOptions& options, Output& out) {
  const Metric& metric = source.metrics.front();
  out << "{\"title\":" << script_string(options.title)
      << ",\"subtitle\":" << script_string(subtitle_of(source, options))
      << ",\"unit\":" << script_string(metric.unit_name()) << ",\"decimals\":" << metric.decimals << ",\n\"legend\":";
  const std::vector<LegendEntry> legend = legend_of(source.frames);
  write_list(legend.size(), out, [&](std::size_t place) {
    out << '[' << script_string(legend[place].label) << ',' << script_string(legend[place].colour) << ']';
  });
  out << ",\n\"frames\":";
  write_list(source.frames.size(), out, [&](std::size_t id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    out << "\n[" << script_string(frame.name) << ',' << script_string(frame.module) << ",\"" << colour_of(frame)
        << "\"]";
  });
  const auto node_at = [&](std::size_t place) { return source.stacks[id_at<StackId>(place + 1)]; };
  out << ",\n\"nodeFrames\":";
  write_list(source.stacks.size() - 1, out, [&](std::size_t place) { out << index_of(node_at(place).frame); });
  out << ",\n\"parentDistances\":";
  write_list(source.stacks.size() - 1, out,
             [&](std::size_t place) { out << place + 1 - index_of(node_at(place).parent); });
  out << ",\n\"threads\":";
  write_list(source.tracks.size(), out, [&](std::size_t place) { write_thread(source, source.tracks[place], out); });
  out << '}';
}

}  // namespace

void write_html(const StackSource& source, const WriteOptions& options, Output& out) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; )"
      << R"(style-src 'unsafe-inline'; script-src 'unsafe-inline'">)" << '\n'
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">)"
      << "\n<title>" << xml_text(options.title) << "</title>\n<style>\n"
      << assets::page_css << "</style>\n</head>\n<body>\n"
      << assets::page_html << R"(<script id="profile" type="application/json">)";
  write_profile(source, options, out);
  out << "</script>\n<script>\n"
      << assets::labels_js << assets::page_model_js << assets::page_js << "</script>\n</body>\n</html>\n";
}

}  // namespace t2s
