#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

TEST_CASE("every file of another profiler is read right, or refused under its true name", "[corpus]") {
  const auto top = corpus_path("other-profilers/public");
  if (!top) return;
  // The first part of a path that fits gives the words that the refusal has to hold.
  const std::vector<std::pair<std::string, std::string>> names{{"expected_collapsed", "counts in brackets"},
                                                               {"firefox/", "Firefox Profiler"},
                                                               {"instruments-deep-copy/", "Instruments"},
                                                               {"CallTreeSummary", "Visual Studio"},
                                                               {"stackprof", "stackprof"},
                                                               {"vtune", "VTune"},
                                                               {"pprof-legacy/", "gperftools"}};
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*top)) {
    const std::string name = entry.path().lexically_relative(*top).generic_string();
    if (!entry.is_regular_file() || !contains(name, "/")) continue;
    CAPTURE(name);
    ++files;
    const std::string bytes = read_unpacked(entry.path().string());
    if (contains(name, ".expected.folded")) {
      CHECK(total_of(load_bytes(bytes).stacks()) == total_of(parse_folded(bytes)));
      continue;
    }
    const auto row =
        std::find_if(names.begin(), names.end(), [&](const auto& pair) { return contains(name, pair.first); });
    if (row != names.end()) CHECK_THAT(load_error(bytes), has(row->second));
  }
  CHECK(files > 50);
}

}  // namespace t2s::test
