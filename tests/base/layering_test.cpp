#include <filesystem>
#include <map>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// Each folder may also use itself and base. docs/architecture.md has the same table.
const std::map<std::string, std::string> may_include{
    {"base", ""},
    {"io", ""},
    {"model", ""},
    {"names", "model"},
    {"symbols", "model io names"},
    {"readers", "model io symbols"},
    {"transforms", "model names"},
    {"views", "model"},
    {"analysis", "model views"},
    {"writers", "model views analysis io"},
    {"record", "io"},
    {"pipeline", "io model names symbols readers transforms views analysis writers record"},
    {"cli", "pipeline io"},
};

void check_includes(const std::string& folder, std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (!remove_prefix(line, "#include ")) continue;
    CAPTURE(line);
    CHECK_FALSE(contains(line, "../"));
    const bool is_system_header = contains(line, "<sys/") || contains(line, "<unistd") || contains(line, "<windows");
    CHECK((!is_system_header || folder == "io"));
    CHECK((line != "<iostream>" && line != "<regex>"));
    if (!remove_prefix(line, "\"trace2speedscope/")) continue;
    const std::string used(take_until(line, '/'));
    CHECK((used == folder || used == "base" || contains(may_include.at(folder), used)));
  }
}

}  // namespace

TEST_CASE("each folder includes only what the architecture allows", "[base]") {
  std::size_t files = 0;
  for (const std::string& top : {project_path("src"), project_path("include/trace2speedscope")}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      CAPTURE(entry.path().string());
      check_includes(entry.path().lexically_relative(top).begin()->string(), read_unpacked(entry.path().string()));
      ++files;
    }
  }
  CHECK(files > 100);
}

}  // namespace t2s::test
