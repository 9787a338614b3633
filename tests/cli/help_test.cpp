#include <algorithm>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

TEST_CASE("each command's help leads with its common options, and shows every option once", "[cli]") {
  Sandbox box;
  box.succeed("t2s --generate bash >completions");
  for (const auto& [command, common] : {std::pair{"convert", "--all-threads"},
                                        {"record", "--duration"},
                                        {"report", "--markdown"},
                                        {"check", "--commands"},
                                        {"top", "--callers"},
                                        {"diff", "--output"},
                                        {"info", "--json"}}) {
    CAPTURE(command);
    const std::string help = box.succeed(formatted("t2s {} --help | tee help", command));
    const std::size_t start = help.find("\nCommon options:\n");
    REQUIRE(start < help.find("\n  -"));
    const std::string first_screen = help.substr(0, help.find("\n\n", start));
    CHECK_THAT(first_screen.substr(start), has(common));
    CHECK(std::count(first_screen.begin(), first_screen.end(), '\n') < 40);
    for (const std::string_view line : split(help, '\n')) CHECK(line.size() <= 100);

    const std::string offered = box.succeed(formatted(
        R"(bash -c '. ./completions; COMP_WORDS=(t {} --); COMP_CWORD=2; _trace2speedscope; printf "%s\n" "${{COMPREPLY[@]}}"' | sort)",
        command));
    CHECK(box.succeed(R"(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' help | grep -vx -e --generate | sort)") == offered);
  }
}

}  // namespace t2s::test
