// The table of readers, and how the one for a file is found.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s {

struct InputFormat {
  std::string_view name;
  bool (*sniff)(std::string_view head);
  void (*read)(Bundle& bundle, ReadContext& context);
  // Whether several such members of one archive are the parts of one recording.
  bool comes_in_parts = false;
  // Whether a recorder wrote it, so that it cannot be made again from another file.
  bool is_recording = false;
  // Without a signature, `sniff` is a guess from the shape of the lines.
  bool has_signature = true;
  // Whether a tool prints it for people to read. Its signature then survives the colour codes of a terminal or a log.
  bool is_printed_report = false;
};

// Both members are empty for an archive, and for content of which nothing is known.
struct Verdict {
  const InputFormat* format = nullptr;
  std::string refusal{};  // "is a core dump, ..."
};

// `named_format` is that of --input-format, or empty. Formats are in one array, and an earlier one is the better trace.
Verdict examine(Content& content, std::string_view named_format);

struct OpenTrace {
  const InputFormat* format;
  Bundle bundle;
  // For a recording of several processes, their traces. The bundle then has only its companions.
  std::vector<Member> processes{};
};

// Looks inside archives. Throws an error that says what the content is, if it is no trace.
OpenTrace identify(Content content, const std::string& path, Job& job);

// The name of the format, if an existing file is a recording or holds one. It never throws for bad
// input.
std::optional<std::string_view> recording_format_of(const std::string& path);

// dir/app.perf.txt.gz gives dir/app. Only endings that we know go, so that my.app.v2 keeps its name.
std::string stem_of(std::string path);

// The file to open for an input. `perf record --threads` writes a folder, whose file `data` leads to the others.
std::string file_of_input(const std::string& path);

}  // namespace t2s
