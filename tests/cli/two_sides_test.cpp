// What `diff` and `check` do to make two sides comparable, and what their pages pass on.
#include "support/catch.hpp"
#include "support/elf_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/this_machine.hpp"

namespace t2s::test {

TEST_CASE("the pages of diff and check name their inputs without folders", "[cli]") {
  Sandbox box;
  box.write("private/old/1.folded", "main;work 30\nmain;rest 10\nmain;more 10\nmain;last 10\nconfidential\n");
  box.write("private/old/junk.bin", "\x01\x02\x03");
  box.write("private/new/1.folded", "main;work 30\n");
  const std::string command = GENERATE("diff", "check");
  const Ran ran = box.run(
      formatted(R"(t2s {} "$PWD/private/old/" private/new --symbols private/pdbs --markdown -o page.html)", command));
  REQUIRE(ran.status == 0);
  CHECK_THAT(ran.err, has(box.path("private/old/")) && has("confidential"));
  const std::string page = box.read("page.html");
  CHECK_THAT(page, has("old/: left out 1 file") && has("--symbols pdbs is not") && has("skipped 1 line"));
  CHECK_THAT(page + ran.out, !has("private/") && !has("confidential"));
  if (command == "diff") CHECK_THAT(page, has("<title>From old to new<"));
}

TEST_CASE("diff gives a perf trace its inlined calls if the other side is readable, whichever is first", "[cli]") {
  Sandbox box;
  const MachineNames here = this_machine_names();
  box.write("t.txt",
            formatted("# hostname : {}\n# os release : {}\n# arch : {}\napp 1 1.0: 5 cycles:\n\t318 solve ({})\n\n",
                      here.host_name, here.os_release, here.architecture, box.write("app", build_elf(elf_program()))));
  box.succeed("t2s t.txt --view readable -o stored.json");
  CHECK_THAT(box.succeed("t2s diff stored.json t.txt --fail-over 1"), has("stir"));
  CHECK_THAT(box.succeed("t2s diff t.txt stored.json --fail-over 1"), has("stir"));
}

TEST_CASE("check warns if it cannot follow samples up to their callers", "[cli]") {
  Sandbox box;
  const std::string sample = "app 1 1.0: 5 cycles:\n\t10 qsort (/lib/libc.so.6)\n";
  box.write("bare.txt", sample + "\n");
  box.write("whole.txt", sample + "\t20 main (/opt/app)\n\n");
  CHECK_THAT(box.run("t2s check bare.txt bare.txt").err, has("100.0% of the new side's samples have no caller"));
  const Ran whole = box.run("t2s check whole.txt whole.txt");
  CHECK(whole.status == 0);
  CHECK_THAT(whole.err, !has("no caller"));
}

}  // namespace t2s::test
