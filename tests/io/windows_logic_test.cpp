// The parts of the Windows layer that need no Windows.
#include "io/windows_command.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/wildcards.hpp"

namespace t2s::test {

TEST_CASE("a program is looked for on the PATH, and never in the current folder", "[io]") {
  const std::string path = R"(.;;bin;\bin;C:bin;C:\a\;"D:\b c";\\host\d)";
  CHECK(join(windows_program_candidates("curl.EXE", path), "|") ==
        R"(C:\a\curl.EXE|D:\b c\curl.EXE|\\host\d\curl.EXE)");
  CHECK(join(windows_program_candidates("speedscope", R"(C:\npm)"), "|") ==
        R"(C:\npm\speedscope.exe|C:\npm\speedscope.com|C:\npm\speedscope.cmd|C:\npm\speedscope.bat)");
  CHECK(windows_program_candidates("curl", "").empty());
  CHECK(join(windows_program_candidates(R"(.\app.exe)", path), "|") == R"(.\app.exe)");
}

TEST_CASE("arguments are quoted so that a Windows program gets them back", "[io]") {
  const WindowsCommand command = windows_command(R"(C:\a.exe)", {"a", R"(x\y)", "", R"(b c\)", R"(d\"e)"}, "cmd");
  CHECK(command.application == R"(C:\a.exe)");
  CHECK(command.line == R"(a x\y "" "b c\\" "d\\\"e")");
  CHECK(command.environment.empty());
}

TEST_CASE("no argument of a batch file stands in the interpreter's command line", "[io]") {
  const std::string file = R"(C:\a&calc %PATH% ^!.json)";
  const WindowsCommand command = windows_command(R"(C:\n\s.CMD)", {"s", file, ""}, R"(C:\w\cmd.exe)");
  CHECK(command.application == R"(C:\w\cmd.exe)");
  CHECK(command.line == R"(cmd.exe /d /v:off /s /c ""%T2S_WORD_0%" "%T2S_WORD_1%" """)");
  CHECK(command.environment == ChildProcess::Environment{{"NoDefaultCurrentDirectoryInExePath", "1"},
                                                         {"T2S_WORD_0", R"(C:\n\s.CMD)"},
                                                         {"T2S_WORD_1", file}});
  CHECK_THROWS_WITH(windows_command("s.bat", {"s", "a\"&calc"}, "cmd"), has("cannot safely"));
}

TEST_CASE("wildcards match files in any letter case, in names and in folders", "[io]") {
  Sandbox box;
  for (const char* name : {"b.ETL", "a.etl", "ä.etl", "a.etl.zip", ".t2s.etl", "d.etl/x", "run1/t", "run2/t", "run3/u"})
    box.write(name, "");
  const auto expanded = [&](const std::string& pattern) {
    return replace_all(join(expand_wildcards({box.path(pattern)}), " "), box.path(), "");
  };
  CHECK(expanded("*.etl") == "a.etl b.ETL ä.etl");
  CHECK(expanded("?.e*l*") == "a.etl a.etl.zip b.ETL ä.etl");
  CHECK(expanded("run?/t") == "run1/t run2/t");
  CHECK(expanded("*.nettrace") == "*.nettrace");
  CHECK(expand_wildcards({"-", "absent"}) == std::vector<std::string>{"-", "absent"});
}

}  // namespace t2s::test
