#include "svg_search_data.hpp"

#include <string>
#include <string_view>

#include "packed_text.hpp"
#include "report_json.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s {
namespace {

// XML parsers refuse a very long text, so it goes in parts.
void write_packed_parts(std::string_view name, std::string_view bytes, Output& out) {
  constexpr std::size_t part = 1'000'000;
  const std::string text = packed_text(bytes);
  for (std::size_t at = 0; at < text.size(); at += part)
    out << "<metadata data-packed=\"" << name << "\">" << std::string_view(text).substr(at, part) << "</metadata>\n";
}

}  // namespace

void write_search_data(const StackSource& source, const std::vector<Weight>& inclusive, Output& out) {
  Json names = Json::array();
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    names.push_back(Json::array({frame.name, frame.module}));
  }
  write_packed_parts("names", compact_json(names), out);

  // A recursive call can add nothing to a match, so it is left out.
  ByteWriter nodes;
  std::vector<std::uint32_t> times_on_path(source.frames.size());
  std::uint64_t levels_up = 0;
  Weight last_weight = 0;
  StackChildren(source.stacks)
      .walk(
          [&](StackId node) {
            const std::uint32_t frame = index_of(source.stacks[node].frame);
            const Weight weight = inclusive[index_of(node)];
            if (times_on_path[frame]++ > 0 || weight == 0) return weight > 0;
            const bool repeats_weight = std::exchange(last_weight, weight) == weight;
            nodes.varint(frame).varint(2 * std::exchange(levels_up, 0) + (repeats_weight ? 0 : 1));
            if (!repeats_weight) nodes.varint(static_cast<std::uint64_t>(weight));
            return true;
          },
          [&](StackId node) {
            if (--times_on_path[index_of(source.stacks[node].frame)] == 0 && inclusive[index_of(node)] > 0) ++levels_up;
          });
  write_packed_parts("nodes", nodes.str(), out);
}

}  // namespace t2s
