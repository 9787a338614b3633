// The readable view as a user meets it: where it is the default, and how the other options go with it.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/transforms/readable_functions.hpp"

namespace t2s::test {
namespace {

const std::string start = "System.Runtime.CompilerServices.AsyncMethodBuilderCore.Start";
const std::string async_stacks = "App!Shop.Main;App!Orders.LoadAsync;System.Private.CoreLib!" + start +
                                 ";App!Orders+<LoadAsync>d__5.MoveNext;App!B.Burn 40\n"
                                 "App!Orders+<LoadAsync>d__5.MoveNext;App!B.Burn 60\n"
                                 "App!Shop.Main;System.Private.CoreLib!System.Threading.Thread.Sleep 900\n";

std::string readable(const std::string& input, const std::string& options = {}) {
  Sandbox box;
  box.write("in", input);
  return box.succeed("t2s in -q --view readable --format folded -o - 2>&1 " + options);
}

}  // namespace

TEST_CASE("pictures are readable by default, and all that a script may read is raw", "[pipeline]") {
  Sandbox box;
  box.write("t", async_stacks);
  for (const std::string format : {"svg", "dot"}) {
    CAPTURE(format);
    CHECK_THAT(box.succeed("t2s t -o - --format " + format), has("Orders.LoadAsync") && !has("d__5"));
    CHECK_THAT(box.succeed("t2s t -o - --view raw --format " + format), has("d__5"));
  }
  // The page has both views, and opens with the first.
  CHECK(index_of_page(box.succeed("t2s t -o - --format html"))["profiles"][0]["view"] == "readable");
  CHECK(index_of_page(box.succeed("t2s t -o - --format html --view raw"))["profiles"][0]["view"] == "raw");
  for (const std::string line :
       {"t -o -", "t -o - --format chromium", "t -o - --format folded", "t -o - --format pprof | gzip -dc", "top t",
        "diff t t --json", "diff t t -o - --format svg"}) {
    CAPTURE(line);
    CHECK_THAT(box.succeed("t2s " + line), has("d__5"));
  }
}

TEST_CASE("the summary advises the readable view only where it would help", "[pipeline]") {
  Sandbox box;
  box.write("async", async_stacks.substr(0, async_stacks.rfind("App!Shop.Main")));
  box.write("plain", "main;parse;read 1\n");
  for (const char* line : {"top async", "async -o -"})
    CHECK_THAT(box.run(std::string("t2s ") + line).err, has("--view readable"));
  for (const char* line : {"top plain", "top async --view raw", "async -o - --format svg"})
    CHECK_THAT(box.run(std::string("t2s ") + line).err, has("Read ") && !has("--view readable"));
}

TEST_CASE("in the readable view a pattern may give a raw name or a readable one", "[pipeline]") {
  const std::string working = "Orders.LoadAsync;B.Burn 60\nShop.Main;Orders.LoadAsync;B.Burn 40\n";
  CHECK(readable(async_stacks) == working + "Shop.Main;[sleep] 900\n");
  for (const std::string options : {"--include '^Orders.LoadAsync$'", "--include d__5", "--exclude Thread.Sleep",
                                    "--exclude-leaf Thread.Sleep", R"(--exclude-leaf '\[sleep')", "--no-waits"}) {
    CAPTURE(options);
    CHECK(readable(async_stacks, options) == working);
  }
  CHECK(readable(async_stacks, "--include AsyncMethodBuilder") == "Shop.Main;Orders.LoadAsync;B.Burn 40\n");
  CHECK(readable(async_stacks, "--focus Orders.LoadAsync") == "Orders.LoadAsync;B.Burn 100\n");
  CHECK_THAT(readable(async_stacks, "--focus AsyncMethodBuilder"), has("Start;Orders.LoadAsync;B.Burn 40\n"));
  CHECK(readable(async_stacks, "--focus LoadAsync --group 'Orders.LoadAsync=>G'") ==
        "G <<App!Orders.LoadAsync>>;B.Burn 100\n");

  Sandbox box;
  box.write("t", async_stacks);
  CHECK_THAT(box.succeed("t2s top t --view readable --callers d__5"), has("4.0%  Shop.Main"));
}

TEST_CASE("functions that would get one name are told apart by their file, and then by their order in it",
          "[pipeline]") {
  const auto script = [](const std::string& folder, int shift) {
    const auto line = [&](const char* file, int number, int weight) {
      return "JS:run " + folder + file + ":" + std::to_string(number + shift) + ":1 " + std::to_string(weight) + "\n";
    };
    return line("a.js", 9, 1) + line("a.js", 100, 2) + line("b.js", 5, 4);
  };
  const std::string expected = "run (a.js #2) 2\nrun (a.js) 1\nrun (b.js) 4\n";
  CHECK(readable(script("/home/alice/", 0)) == expected);
  CHECK(readable(script("/srv/build/", 3)) == expected);
  CHECK(readable("liba!init 1\nlibb!init 2\n") == "init (liba) 1\ninit (libb) 2\n");
}

TEST_CASE("a function that has its position at some addresses only is still one", "[pipeline]") {
  FrameTable frames;
  const auto add = [&](std::string_view file) {
    return frames.intern({.name = "grow", .module = "libc", .kind = FrameKind::native, .file = file});
  };
  const FrameId printed = add("");
  const FrameId placed = add("malloc.c");
  const ReadableFunctions one(frames);
  CHECK((one[placed].name == "grow" && one[printed].name == "grow" && one[printed].file == "malloc.c"));
  add("arena.c");
  const ReadableFunctions several(frames);
  CHECK((several[placed].name == "grow (malloc.c)" && several[printed].file.empty()));
}

TEST_CASE("rows by file keep files of one name apart, with no more of their folders than that takes", "[pipeline]") {
  Sandbox box;
  box.write(
      "t",
      "JS:f /home/alice/cart/index.js:1:1 6\nJS:g /home/alice/user/index.js:1:1 3\nJS:h /home/alice/app.js:1:1 1\n");
  CHECK_THAT(box.succeed("t2s top t --by file"),
             has("60.0%  cart/index.js\n") && has("30.0%  user/index.js\n") && has("10.0%  app.js\n"));
}

TEST_CASE("the first readable profile is the thread that did most work", "[pipeline]") {
  const std::string trace =
      R"({"shared":{"frames":[{"name":"Main"},{"name":"System.Threading.Thread.Sleep"},{"name":"Work"}]},)"
      R"("profiles":[{"type":"sampled","name":"main","unit":"milliseconds","samples":[[0,1]],"weights":[90]},)"
      R"({"type":"sampled","name":"worker","unit":"milliseconds","samples":[[2]],"weights":[10]}]})";
  Options options;
  CHECK(parse_speedscope(convert_bytes(trace, options)).front().name.starts_with("main"));
  options.reshaping.view = View::readable;
  CHECK(parse_speedscope(convert_bytes(trace, options)).front().name.starts_with("worker"));
}

TEST_CASE("a baseline in the readable view is compared with a trace in that view", "[pipeline]") {
  Sandbox box;
  box.write("t", async_stacks);
  const std::string expected = box.succeed("t2s diff t t --view readable -o - --format folded");
  CHECK_THAT(expected, has("Shop.Main;[sleep] 900 900\n"));
  CHECK(box.succeed("t2s t --view readable -o base.json; t2s diff base.json t --fail-over 0 -o - --format folded") ==
        expected);
  CHECK_THAT(box.run("t2s top base.json --view raw").err, has("has no raw one"));
}

}  // namespace t2s::test
