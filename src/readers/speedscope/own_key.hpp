// The key of our own in a speedscope file, checked against the rest of the document. The writer's speedscope_key.hpp
// gives its layout.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "document.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s::speedscope {

struct StoredFacts {
  FrameKind kind = FrameKind::plain;
  Marker marker = Marker::none;
  Origin origin = Origin::other;
  bool has_name = true;
  bool name_has_module = false;
  bool file_is_module = false;
  std::string file{};
  std::optional<std::string> module{};  // if the viewer's "file" is not the module
};

struct StoredProcess {
  Process process;
  std::optional<std::size_t> frame{};
};

struct StoredThread {
  std::size_t process = 0;
  std::optional<std::int64_t> tid{};
  std::string name{};
  std::optional<std::uint64_t> samples{};
  std::optional<double> cpu_share{};
};

struct StoredLocation {
  std::size_t frame = 0;
  std::size_t file = 0;
  std::uint32_t line = 0;
};

// The stacks' frames are indexes into `locations`. The profiles have only their spans, samples and weights.
struct StoredLines {
  std::vector<std::string> files;
  std::vector<StoredLocation> locations;
  StackTable stacks;
  std::vector<ProfileEntry> profiles;
};

// Every index in here is in range.
struct OwnKey {
  Metric metric;  // without its unit
  View view = View::raw;
  About about;
  std::vector<StoredFacts> facts;
  std::vector<std::size_t> frame_facts;
  std::vector<StoredProcess> processes;
  std::vector<StoredThread> threads;
  bool summed = false;
  // Of a file with repetitions, whose `lines` have a profile for each thread.
  std::vector<std::size_t> process_frames;
  std::optional<StoredLines> lines;
};

// Nothing if the document has no key; and nothing, with a warning, if its key is of a later version or does not fit it.
std::optional<OwnKey> parse_own_key(const Document& document, bool needs_lines, Diagnostics& diagnostics);

}  // namespace t2s::speedscope
