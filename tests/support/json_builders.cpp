#include "json_builders.hpp"

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

std::string v8_node(int id, std::string_view name, std::string_view more, std::string_view url) {
  const bool is_built_in = name.starts_with('(') || url.empty();
  return formatted(R"({{"id":{},"callFrame":{{"functionName":"{}","url":"{}","lineNumber":{},"columnNumber":{}}}{}}})",
                   id, name, is_built_in ? "" : url, is_built_in ? -1 : 9, is_built_in ? -1 : 4, more);
}

std::string cpu_profile(const std::vector<std::string>& nodes, std::string_view samples, std::string_view deltas) {
  return formatted(R"({{"nodes":[{}],"startTime":5000,"endTime":6000,"samples":[{}],"timeDeltas":[{}]}})",
                   join(nodes, ","), samples, deltas);
}

std::vector<std::string> usual_v8_nodes() {
  return {v8_node(1, "(root)", R"(,"children":[2,4,5,6])"),
          v8_node(2, "main", R"(,"hitCount":1,"children":[3])"),
          v8_node(3, "work", R"(,"hitCount":3,"positionTicks":[{"line":11,"ticks":2},{"line":12,"ticks":1}])"),
          v8_node(4, "(idle)"),
          v8_node(5, "(garbage collector)"),
          v8_node(6, "(program)")};
}

std::string trace_event(char phase, std::string_view name, std::string_view time, std::string_view more, int tid) {
  return formatted(R"({{"ph":"{}","pid":1,"tid":{},"ts":{}{},"name":"{}"}})", phase, tid, time, more, name);
}

std::string complete_event(std::string_view name, int time, int length, int tid) {
  return trace_event('X', name, std::to_string(time), formatted(R"(,"dur":{})", length), tid);
}

std::string event_array(const std::vector<std::string>& events) { return formatted("[{}]", join(events, ",\n")); }

std::string cpu_profile_specimen() {
  return cpu_profile(usual_v8_nodes(), "6,2,3,3,5,3,4,5,6", "70,10,20,30,30,40,30,50,60");
}

std::string old_cpu_profile_specimen() {
  return R"json({"head":{"functionName":"(root)","id":1,"children":[{"children":[{"functionName":"work","url":"a.js",
    "lineNumber":7,"id":3,"hitCount":3,"children":[]}],"functionName":"main","id":2,"hitCount":1}]},
    "startTime":2,"endTime":2.5,"samples":[2,3,3,3],"timestamps":[2000010,2000030,2000060,2000100,2000150]})json";
}

std::string heap_profile_specimen() {
  const std::string work = v8_node(3, "work", R"(,"selfSize":4096,"children":[])");
  const std::string main = v8_node(2, "main", formatted(R"(,"selfSize":512,"children":[{}])", work));
  return formatted(R"({{"head":{},"samples":[{{"size":4096,"nodeId":3,"ordinal":1}}]}})",
                   v8_node(1, "(root)", formatted(R"(,"selfSize":0,"children":[{}])", main)));
}

std::string devtools_specimen() {
  const auto start = [](int id, int tid) {
    return trace_event('P', "Profile", "100", formatted(R"(,"id":"0x{}","args":{{"data":{{"startTime":100}}}})", id),
                       tid);
  };
  const auto chunk = [](int id, std::string_view time, std::string_view nodes, std::string_view samples,
                        std::string_view deltas) {
    constexpr int profiler_thread = 99;
    const std::string data = formatted(
        R"("cpuProfile":{{"nodes":[{}],"samples":[{}]}},"lines":[21,22],"timeDeltas":[{}])", nodes, samples, deltas);
    return trace_event('P', "ProfileChunk", time, formatted(R"(,"args":{{"data":{{{}}}}},"id":"0x{}")", data, id),
                       profiler_thread);
  };
  const auto tree = [](std::string_view name) {
    return join({v8_node(1, "(root)"), v8_node(2, name, R"(,"parent":1)")}, ",");
  };
  const std::string events = event_array({
      chunk(1, "300", v8_node(3, "paint", R"(,"parent":2)"), "3,2", "20,40"),
      start(1, 1),
      start(2, 2),
      chunk(2, "250", tree("onmessage"), "2,2", "50,7"),
      chunk(1, "200", tree("onclick"), "2,2", "5,10"),
      complete_event("RunTask", 100, 90),
      trace_event('M', "process_name", "0", R"(,"args":{"name":"Renderer"})"),
      trace_event('M', "thread_name", "0", R"(,"args":{"name":"Worker"})", 2),
  });
  return formatted(R"({{"metadata":{{"source":"DevTools","startTime":"2026-03-01T10:00:00.123Z"}},"traceEvents":{}}})",
                   events);
}

std::string slices_specimen() {
  return event_array({trace_event('B', "a", "10"), complete_event("b", 20, 30), trace_event('B', "c", "25.5"),
                      trace_event('E', "", "30"), trace_event('E', "a", "100"), complete_event("d", 0, 7, 2)});
}

std::string hermes_specimen() {
  return R"json({"traceEvents":[],"samples":[{"ts":"10","pid":5,"tid":"6","sf":2},{"ts":"30","pid":5,"tid":"6","sf":3},
    {"ts":"35","pid":5,"tid":"6","sf":4},{"ts":"42","pid":5,"tid":"6","sf":1}],"stackFrames":{"1":{"name":"[root]"},
    "2":{"name":"render(http://host:8081/a.js:12:3)","funcLine":"10","parent":1},"3":{"name":"[GC Young Gen]","parent":2},
    "4":{"name":"render(http://host:8081/a.js:14:3)","funcLine":"10","parent":1}}})json";
}

}  // namespace t2s::test
