#include "trace2speedscope/writers/dot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "about_text.hpp"
#include "clip_name.hpp"
#include "escape.hpp"
#include "palette.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/views/totals.hpp"

namespace t2s {
namespace {

constexpr double least_node_percent = 0.5;
constexpr double least_edge_percent = 0.1;
// More than this cannot be read on one page.
constexpr std::size_t most_nodes = 48;

// Self weight counts most, or long chains of wrappers would crowd out the functions that do the work.
std::vector<bool> choose_nodes(const std::vector<Totals>& totals, Weight total) {
  std::vector<std::size_t> order(totals.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t id) { return percent_of(totals[id].total, total) < least_node_percent; });
  const auto interest = [&](std::size_t id) {
    return 30 * percent_of(totals[id].self, total) + percent_of(totals[id].total, total);
  };
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return interest(a) > interest(b); });
  order.resize(std::min(order.size(), most_nodes));
  std::vector<bool> shown(totals.size());
  for (const std::size_t id : order) shown[id] = true;
  return shown;
}

void write_node(std::size_t id, const Frame& frame, Totals weights, const MetricView& profile, Weight total,
                Output& out) {
  const Metric& metric = profile.metric;
  std::string label = dot_text(clip_name(printable(frame.name), 44)) + "\\n";
  if (!frame.module.empty() && frame.has_name) label += dot_text(clip_back(printable(frame.module), 44)) + "\\n";
  if (weights.self > 0)
    label += formatted("self {} ({})\\n", metric.format(weights.self), format_share(weights.self, total));
  label += formatted("total {} ({})", metric.format(weights.total), format_share(weights.total, total));
  out << formatted(R"(  n{} [label="{}" tooltip="{}" fillcolor="{}" fontsize={:.0f}];)", id, label,
                   dot_text(clip_back(frame.name, 1000)), colour_of(frame),
                   10 + 2 * std::sqrt(percent_of(weights.self, total)))
      << '\n';
}

}  // namespace

void write_dot(const MetricView& profile, const WriteOptions& options, Output& out) {
  const Weight total = profile.total_weight();
  const std::vector<Totals> totals = function_totals(profile.source, profile.self_weights());
  const std::vector<bool> shown = choose_nodes(totals, total);
  Weight shown_self = 0;
  for (std::size_t id = 0; id < totals.size(); ++id) shown_self += shown[id] ? totals[id].self : 0;

  std::string heading = dot_text(subtitle_of(profile, options));
  for (const std::string& line : wrap_lines(about_lines(profile.source.about), 100)) heading += "\\l" + dot_text(line);
  out << "digraph profile {\n"
      << formatted(R"(  graph [labelloc=t labeljust=l fontname="Helvetica" fontsize=16 ranksep=0.3 label="{}\l{}\l)",
                   dot_text(clip_back(options.title, 100)), heading)
      << formatted(R"({} of {}, with {} of the self weight. A dashed call passes through others.\l\l"];)",
                   std::count(shown.begin(), shown.end(), true), format_count(totals.size(), "function"),
                   format_share(shown_self, total))
      << "\n  node [shape=box style=\"filled,rounded\" color=\"#555555\" fontname=\"Helvetica\"];\n"
      << "  edge [color=\"#666666\" fontname=\"Helvetica\" fontsize=10];\n";
  for (std::size_t id = 0; id < totals.size(); ++id) {
    if (shown[id]) write_node(id, profile.frames[id_at<FrameId>(id)], totals[id], profile, total, out);
  }
  // However light, the heaviest call into a node stays, so that no node floats free.
  std::vector<bool> has_caller(totals.size());
  for (const Call& call : calls_between(profile, shown)) {
    const double percent = percent_of(call.weight, total);
    if (percent < least_edge_percent && has_caller[index_of(call.callee)]) continue;
    if (call.caller != call.callee) has_caller[index_of(call.callee)] = true;
    out << formatted(R"(  n{} -> n{} [label=" {}" penwidth={:.1f} weight={:.0f}{}];)", index_of(call.caller),
                     index_of(call.callee), format_share(call.weight, total), 1 + percent / 16, 1 + percent,
                     call.direct ? "" : " style=dashed")
        << '\n';
  }
  out << "}\n";
}

}  // namespace t2s
