#include "trace2speedscope/transforms/projection.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s {
namespace {

// What a function is after the projection. Its other facts are those that merge_facts() leaves.
Frame identity_of(const Frame& frame) {
  return {.name = frame.name,
          .module = frame.module,
          .file = frame.file,
          .first_line = frame.first_line,
          .column = frame.column};
}

struct MergedFacts {
  FrameKind kind;
  Marker marker;
  bool has_name;
  bool name_has_module;
  Origin origin;
};

// The result must not depend on which frame came first.
MergedFacts merge_facts(const MergedFacts& a, const MergedFacts& b) {
  return {std::min(a.kind, b.kind), std::min(a.marker, b.marker), a.has_name || b.has_name,
          a.name_has_module && b.name_has_module, std::min(a.origin, b.origin)};
}

// A frame that stands for a whole file or module. A marker or a group belongs to neither, and stays as it is.
Frame container_frame(const Frame& frame, std::string_view name, Frame facts) {
  const bool stands_alone = frame.kind == FrameKind::marker || frame.kind == FrameKind::group;
  facts.name = name.empty() && stands_alone ? frame.name : (name.empty() ? "?" : name);
  facts.kind = frame.kind;
  facts.marker = frame.marker;
  facts.origin = frame.origin;
  return facts;
}

// By frame id: what to add to a name that several definitions share, such as " (app.js:10)".
std::map<FrameId, std::string> definition_suffixes(const StackSource& source) {
  using Definition = std::tuple<std::string_view, std::uint32_t, std::uint32_t>;
  std::map<std::string_view, std::map<Definition, std::vector<FrameId>>> by_name;
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    // The raw view merges functions that differ only in their module. The readable one merges no two.
    const std::string_view file =
        frame.file.empty() && source.view == View::readable && frame.has_module() ? frame.module : frame.file;
    if (!file.empty() || frame.first_line != 0)
      by_name[frame.name][{file, frame.first_line, frame.column}].push_back(id_at<FrameId>(id));
  }
  std::map<FrameId, std::string> suffixes;
  for (const auto& [name, definitions] : by_name) {
    if (definitions.size() < 2) continue;
    std::map<std::string, int> times_used;
    for (const auto& [definition, frames] : definitions) {
      const auto& [file, line, column] = definition;
      std::string position =
          std::string(base_name(file)) + (line == 0 || source.view == View::readable ? "" : formatted(":{}", line));
      if (const int times = ++times_used[position]; times > 1) position += formatted(" #{}", times);
      for (const FrameId frame : frames) suffixes[frame] = formatted(" ({})", position);
    }
  }
  return suffixes;
}

// .NET methods that are shown under one name are one function, such as overloads and the lambdas of one method. They
// all take the first of their positions, and each line keeps its own file.
void share_managed_positions(StackSource& source) {
  using Name = std::pair<std::string_view, std::string_view>;
  using Position = std::pair<std::string_view, std::uint32_t>;
  std::map<Name, Position> first;
  for (std::size_t id = 0; id < source.frames.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    if (frame.kind != FrameKind::managed || frame.first_line == 0) continue;
    const Position own{frame.file, frame.first_line};
    Position& shared = first.try_emplace({frame.name, frame.module}, own).first->second;
    shared = std::min(shared, own);
  }
  if (first.empty()) return;
  map_frames(source, [&](FrameId /*id*/, Frame frame, std::string& /*buffer*/) {
    const auto shared = first.find({frame.name, frame.module});
    if (shared != first.end()) std::tie(frame.file, frame.first_line) = shared->second;
    return frame;
  });
}

void aggregate_by_name(StackSource& source) {
  const std::map<FrameId, std::string> suffixes = definition_suffixes(source);
  map_frames(source, [&](FrameId id, const Frame& frame, std::string& buffer) {
    Frame named{.name = frame.name,
                .kind = frame.kind,
                .marker = frame.marker,
                .has_name = frame.has_name,
                .origin = frame.origin};
    if (const auto suffix = suffixes.find(id); suffix != suffixes.end())
      named.name = buffer.assign(frame.name).append(suffix->second);
    return named;
  });
}

}  // namespace

Frame without_line(Frame frame) {
  frame.line_file = {};
  frame.line = 0;
  frame.inlined = false;
  return frame;
}

void map_frames(StackSource& source, const FrameMap& map) {
  // The first pass finds the frames that merge, and the facts that each function is left with.
  FrameTable identities;
  std::vector<MergedFacts> facts;
  std::vector<FrameId> new_ids(source.frames.size());
  std::string buffer;
  for (std::size_t id = 0; id < new_ids.size(); ++id) {
    const Frame mapped = map(id_at<FrameId>(id), source.frames[id_at<FrameId>(id)], buffer);
    Frame identity = identity_of(mapped);
    identity.line_file = mapped.line_file;
    identity.line = mapped.line;
    new_ids[id] = identities.intern(identity);
    const MergedFacts own{mapped.kind, mapped.marker, mapped.has_name, mapped.name_has_module, origin_of(mapped)};
    facts.resize(identities.function_count(), own);
    MergedFacts& merged = facts[index_of(identities.function_of(new_ids[id]))];
    merged = merge_facts(merged, own);
  }
  FrameTable frames;
  for (std::size_t id = 0; id < identities.size(); ++id) {
    Frame frame = identities[id_at<FrameId>(id)];
    const MergedFacts& merged = facts[index_of(identities.function_of(id_at<FrameId>(id)))];
    frame.kind = merged.kind;
    frame.marker = merged.marker;
    frame.has_name = merged.has_name;
    frame.name_has_module = merged.name_has_module;
    frame.origin = merged.origin;
    frames.intern(frame);
  }
  replace_frames(source, std::move(frames), new_ids);
}

Frame projected_frame(const StackSource& source, FrameId id, NameStyle style, const ReadableFunctions* readable,
                      std::string& buffer) {
  const Frame raw = source.frames[id];
  Frame frame = readable != nullptr ? (*readable)[id] : raw;
  // The origin is guessed from the recorder's name and the module's path, which are about to go.
  frame.origin = origin_of(raw);
  if (frame.marker == Marker::preempted && source.view == View::raw) {
    frame.marker = Marker::waiting;
    frame.name = marker_name(Marker::waiting);
  }
  if (style == NameStyle::full_names) {
    buffer = frame.full_name();
    frame.name = buffer;
    frame.name_has_module = !frame.module.empty();
  }
  return frame;
}

void project(StackSource& source, NameStyle style, const ReadableFunctions* readable) {
  map_frames(source, [&](FrameId id, const Frame& /*frame*/, std::string& buffer) {
    return projected_frame(source, id, style, readable, buffer);
  });
  if (readable != nullptr) share_managed_positions(source);
}

void aggregate(StackSource& source, Granularity granularity) {
  if (granularity == Granularity::line || (granularity == Granularity::function && !source.frames.has_lines())) return;
  if (granularity == Granularity::name) return aggregate_by_name(source);
  map_frames(source, [granularity](FrameId /*id*/, const Frame& frame, std::string& /*buffer*/) {
    if (granularity == Granularity::file)
      return container_frame(frame, frame.file_of_line(), {.file = frame.file_of_line()});
    if (granularity == Granularity::module) return container_frame(frame, frame.module, {.module = frame.module});
    return without_line(frame);
  });
}

}  // namespace t2s
