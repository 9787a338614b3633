// The events of a Chromium file that are no samples.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/dotnet_run.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "trace2speedscope/writers/chromium.hpp"

namespace t2s::test {
namespace {

// "name category begin-end args" for each asynchronous slice, paired by its id as a viewer does.
std::vector<std::string> async_slices(const std::string& text) {
  std::map<std::string, nlohmann::json> open;
  std::vector<std::string> slices;
  const auto file = nlohmann::json::parse(text);
  for (const nlohmann::json& event : file.at("traceEvents")) {
    if (event.at("ph") == "b") REQUIRE(open.emplace(event.at("id2").at("local"), event).second);
    if (event.at("ph") != "e") continue;
    const nlohmann::json& begin = open.at(event.at("id2").at("local"));
    for (const char* key : {"name", "cat", "pid"}) CHECK(begin.at(key) == event.at(key));
    slices.push_back(begin.at("name").get<std::string>() + " " + begin.at("cat").get<std::string>() + " " +
                     begin.at("ts").dump() + "-" + event.at("ts").dump() +
                     (begin.contains("args") ? " " + begin.at("args").dump() : ""));
  }
  CHECK(slices.size() == open.size());
  return slices;
}

DotnetRun run_with_collection_and_compilation() {
  DotnetRun run;
  run.stays(1, 0, 10, "Shop.Main").collects(1, 2, 4, 2, DotnetRun::large_allocation).compiles(5, 6, 7, "Load");
  return run;
}

}  // namespace

TEST_CASE("Chromium output has collections and compilations beside stacks that do not change", "[writers]") {
  Options options;
  options.format = "chromium";
  const std::string trace = run_with_collection_and_compilation().nettrace();
  const std::string text = convert_bytes(trace, options);
  CHECK(async_slices(text) ==
        std::vector<std::string>{R"(GC gc 2000-4000 {"generation":2,"number":1,"reason":"large allocation"})",
                                 "GC pause gc 2000-4000", R"(JIT jit 6000-7000 {"method":"Compiled.Load"})"});
  CHECK(self_in_chromium(text) == Stacks{{"Shop.Main", 10 * ms}});

  options.selection.from = {3 * ms};
  options.selection.to = {5 * ms};
  CHECK_THAT(join(async_slices(convert_bytes(trace, options)), "\n"), has("GC pause gc 3000-4000") && !has("JIT"));
}

TEST_CASE("Chromium output has no events without a clock, and gives them up first for a size", "[writers]") {
  DotnetRun run = run_with_collection_and_compilation();
  for (unsigned time = 10; time < 500; ++time) run.compiles(5, time, time + 1, "More");
  Options options;
  options.format = "chromium";
  options.max_size = 5'000;
  const std::string small = convert_bytes(run.nettrace(), options);
  CHECK(small.size() <= 5'000);
  CHECK(async_slices(small).size() < 30);
  CHECK_THAT(small, has("no requests, collections or other events from "));
  CHECK(self_in_chromium(small) == Stacks{{"Shop.Main", 10 * ms}});

  options.max_size.reset();
  options.all_threads = true;
  CHECK(async_slices(convert_bytes(run.nettrace(), options)).empty());
}

TEST_CASE("requests that overlap are slices of their own, and an EventSource's events are instants", "[writers]") {
  StackSource source = load_bytes(DotnetRun().stays(1, 0, 10, "Shop.Main").nettrace()).source;
  Events& events = source.events;
  const ThreadId thread = source.tracks.front().thread;
  const std::uint32_t name = events.texts.intern("GET /\"a\"");
  events.requests = {{thread, 1 * ms, 4 * ms, name}, {thread, 2 * ms, 6 * ms, name, false}};
  events.instants = {{thread, 3 * ms, events.texts.intern("Shop/Sold"), {{"item", "</b>\n"}}}};
  std::string text;
  Output out(function_sink([&](std::string_view part) { text += part; }));
  write_chromium(MetricView(source), {}, out);
  out.finish();
  CHECK(async_slices(text) ==
        std::vector<std::string>{R"(GET /"a" request 1000-5000)", R"(GET /"a" request 2000-8000 {"finished":false})"});
  CHECK(nlohmann::json::parse(text).at("traceEvents").back() == nlohmann::json::parse(R"(
    {"name": "Shop/Sold", "cat": "event", "ph": "i", "pid": 42, "tid": 1, "ts": 3000, "s": "t",
     "args": {"item": "</b>\n"}})"));
}

}  // namespace t2s::test
