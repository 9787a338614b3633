#include "trace2speedscope/writers/svg.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "about_text.hpp"
#include "assets.hpp"
#include "clip_name.hpp"
#include "escape.hpp"
#include "palette.hpp"
#include "svg_search_data.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/views/flame_layout.hpp"

namespace t2s {
namespace {

// In pixels. assets/svg/graph.js has the same figures, but follows the width of its window.
constexpr int page_width = 1200;
constexpr int margin = 12;
constexpr int graph_width = page_width - 2 * margin;
constexpr int row_height = 18;
constexpr double letter_width = 7.25;
// Narrower boxes than a ten-thousandth of the whole would only make the file large.
constexpr Weight most_boxes_in_a_row = 10'000;

struct FlameGraph {
  std::string title;
  // What a reader has to know, above the graph.
  std::vector<std::string> paragraphs;
  std::vector<LegendEntry> legend;
  std::vector<Weight> inclusive;  // by stack id
  std::vector<FlameBox> boxes;
  std::function<std::string(StackId)> colour;
  std::function<std::string(StackId)> details;
};

std::vector<FlameBox> boxes_of(const StackTable& stacks, const std::vector<Weight>& inclusive) {
  return lay_out_flames(stacks, inclusive, std::max<Weight>(1, inclusive.front() / most_boxes_in_a_row));
}

// Returns where the graph starts.
int write_svg_heading(const FlameGraph& graph, std::string& svg) {
  constexpr std::size_t letters_in_a_title = 110;
  constexpr std::size_t letters_in_a_line = 170;
  int y = margin;
  const auto add_paragraph = [&](const std::string& text, std::size_t letters, int height) {
    svg += "<g>";
    for (const std::string& line : wrap_lines({text}, letters))
      svg += formatted(R"(<text x="{}" y="{}">{}</text>)", margin, (y += height) - 5, xml_text(line));
    svg += "</g>\n";
  };
  svg += "<g id=\"heading\">\n<g id=\"about\">\n";
  add_paragraph(graph.title, letters_in_a_title, row_height + 6);
  for (const std::string& paragraph : graph.paragraphs) add_paragraph(paragraph, letters_in_a_line, row_height);
  svg += "</g>\n<g id=\"legend\">";
  std::size_t x = margin;
  for (const LegendEntry& entry : graph.legend) {
    svg += formatted(R"(<rect x="{}" y="{}" width="12" height="12" rx="2" fill="{}"/><text x="{}" y="{}">{}</text>)", x,
                     y + 8, entry.colour, x + 17, y + 18, xml_text(entry.label));
    x += 36 + 7 * entry.label.size();
  }
  svg += "</g>\n</g>\n";
  return y + row_height + margin;
}

void write_box(const MetricView& profile, const FlameGraph& graph, const FlameBox& box, std::uint32_t graph_top,
               Output& out) {
  const Weight total = graph.boxes.front().width;
  const double x = margin + percent_of(box.left, total) * graph_width / 100;
  const double width = percent_of(box.width, total) * graph_width / 100;
  const std::uint32_t y = graph_top + box.depth * row_height;
  const bool is_root = box.stack == StackId::root;
  const Frame frame = is_root ? Frame{"all", {}, {}} : profile.frames[profile.stacks[box.stack].frame];
  const auto letters = static_cast<std::size_t>(std::max(0.0, (width - 6) / letter_width));
  // Lines of the tooltip: the name, the figures, and the module.
  out << formatted(R"(<g data-left="{}" data-width="{}"><title>{}&#10;{}{}{}</title>)", box.left, box.width,
                   xml_text(frame.name), xml_text(graph.details(box.stack)), frame.module.empty() ? "" : "&#10;",
                   xml_text(frame.module))
      << formatted(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)", x, y,
                   width > 3 ? width - 0.8 : width, row_height - 1, is_root ? "#e6e6e6" : graph.colour(box.stack))
      << formatted(R"(<text x="{:.2f}" y="{}">{}</text></g>)", x + 3, y + 13,
                   letters < 3 ? "" : xml_text(clip_name(printable(frame.name), letters)))
      << '\n';
}

void write_flame_graph(const MetricView& profile, FlameGraph graph, bool has_script, Output& out) {
  const std::vector<std::string> about = about_lines(profile.source.about);
  graph.paragraphs.insert(graph.paragraphs.begin() + 1, about.begin(), about.end());
  std::string heading;
  const auto graph_top = static_cast<std::uint32_t>(write_svg_heading(graph, heading));
  std::uint32_t rows = 0;
  for (const FlameBox& box : graph.boxes) rows = std::max(rows, box.depth + 1);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << formatted(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)",
                   page_width, graph_top + rows * row_height + margin)
      << "\n<title>" << xml_text(graph.title) << "</title>\n<style>\n"
      << assets::svg_css << "</style>\n"
      << R"(<rect id="paper" width="100%" height="100%" fill="#fff"/>)" << '\n'
      << heading << "<g id=\"frames\">\n";
  for (const FlameBox& box : graph.boxes) write_box(profile, graph, box, graph_top, out);
  out << "</g>\n";
  if (has_script) {
    write_search_data(profile.source, graph.inclusive, out);
    out << "<script><![CDATA[\n"
        << assets::unpack_js << assets::common_js << assets::svg_js << "startGraph();\n]]></script>\n";
  }
  out << "</svg>\n";
}

}  // namespace

void write_svg_difference(const Comparison& comparison, const WriteOptions& options, Output& out) {
  const MetricView profile(comparison.source);
  const Metric& metric = profile.metric;
  const std::vector<Weight> before = profile.stacks.sum_subtrees(comparison.old_weights);
  const std::vector<Weight> after = profile.stacks.sum_subtrees(comparison.new_weights);
  const auto points = [&](StackId stack) { return comparison.points(before[index_of(stack)], after[index_of(stack)]); };
  FlameGraph graph;
  graph.inclusive = after;
  graph.boxes = boxes_of(profile.stacks, after);
  // Full colour never stands for less than this, or noise would look like a change.
  double largest = 5;
  for (const FlameBox& box : graph.boxes) largest = std::max(largest, std::abs(points(box.stack)));
  Weight vanished = 0;
  for (std::size_t id = 1; id < after.size(); ++id) vanished += after[id] == 0 ? comparison.old_weights[id] : 0;

  graph.title = options.title;
  graph.paragraphs = {
      formatted("{} before, {} after · widths are the new profile's · {} of the old one was in stacks that are gone",
                metric.format_with_name(comparison.old_total), metric.format(comparison.new_total),
                format_share(vanished, comparison.old_total))};
  graph.legend = {{formatted("Share grew by {:.1f} points", largest), colour_of_change(1)},
                  {"No change", colour_of_change(0)},
                  {formatted("Share shrank by {:.1f} points", largest), colour_of_change(-1)}};
  graph.colour = [&](StackId stack) { return colour_of_change(points(stack) / largest); };
  graph.details = [&](StackId stack) {
    const std::uint32_t id = index_of(stack);
    return formatted("{} ({}), was {} ({}): {:+.2f} points", metric.format(after[id]),
                     format_share(after[id], comparison.new_total), metric.format(before[id]),
                     format_share(before[id], comparison.old_total), points(stack));
  };
  write_flame_graph(profile, std::move(graph), true, out);
}

void write_svg(const MetricView& profile, const WriteOptions& options, Output& out) {
  const Metric& metric = profile.metric;
  const std::vector<Weight> self = profile.self_weights();
  const std::vector<Weight> inclusive = profile.stacks.sum_subtrees(self);
  const auto colour = [&](StackId stack) { return colour_of(profile.frames[profile.stacks[stack].frame]); };
  const auto details = [&](StackId stack) {
    const Weight weight = inclusive[index_of(stack)];
    return formatted("{} ({:.2f}%), self {}", metric.format(weight), percent_of(weight, inclusive.front()),
                     metric.format(self[index_of(stack)]));
  };
  std::vector<std::string> paragraphs{explain_total(profile, profile.tracks.size(), options.waiting)};
  if (!options.remark.empty()) paragraphs.push_back(formatted("To fit a size: {}.", options.remark));
  for (std::size_t index = 0; options.own_keys && index < options.findings.size(); ++index)
    paragraphs.push_back(formatted("Finding {}: {}", index + 1, options.findings[index]));
  write_flame_graph(profile,
                    {options.title, std::move(paragraphs), legend_of(profile.frames), inclusive,
                     boxes_of(profile.stacks, inclusive), colour, details},
                    options.own_keys, out);
}

}  // namespace t2s
