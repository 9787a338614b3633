#include "task_events.hpp"

#include <array>
#include <random>
#include <stdexcept>

#include "support/async_run.hpp"
#include "support/in_memory.hpp"

namespace t2s::test {
namespace {

struct Story {
  AsyncRun run;
  Weight latency = 0;
};

// The first byte of a pair has the kind of event and its thread, and the second two small ids and a stack.
Story story_of(std::string_view bytes) {
  constexpr std::array<std::string_view, 4> stacks{"pool;resume;Serve*;Order*", "pool;resume;Order*;Load*",
                                                   "pool;task;Job*", "pool;timer;Tick;resume;Load*"};
  constexpr std::uint32_t requests = 3;
  Story story;
  AsyncRun& run = story.run;
  for (std::uint32_t request = 1; request <= requests; ++request) run.at(request, 0).starts_request(request, "/a");
  unsigned time = 1;
  for (; bytes.size() >= 2; bytes.remove_prefix(2), ++time) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    const auto second = static_cast<unsigned char>(bytes[1]);
    const std::uint32_t task = second & 7U;
    const std::uint32_t other = second >> 3 & 7U;
    const std::string_view stack = stacks.at(second >> 6);
    run.at(1 + (first >> 6), time);
    switch ((first & 63U) % 18) {
      case 0: run.in(task); break;
      case 1: run.runs(stack, 1); break;
      case 2: run.throws(stack); break;
      case 3: run.blocks_for(task, stack); break;
      case 4: run.wakes_from(task); break;
      case 5: run.returns_from(task); break;
      case 6: run.schedules(task, stack); break;
      case 7: run.starts_task(task); break;
      case 8: run.completes_task(task); break;
      case 9: run.yields(task, stack); break;
      case 10: run.resumes_yield(task); break;
      case 11: run.suspends(task, stack); break;
      case 12: run.begins_step(task); break;
      case 13: run.ends_step(); break;
      case 14: other == 0 ? run.sets_timer(task, stack) : run.fires_timer(task); break;
      case 15: other < 4 ? run.starts_call(4 + other, stack, "host") : run.stops_call(task); break;
      default: run.awaits(other, task, stack);
    }
  }
  for (std::uint32_t request = 1; request <= requests; ++request)
    run.at(request, time).in(request).stops_request().runs("Main", 1);
  story.latency = Weight{requests} * time * ms;
  return story;
}

Weight total_of(const std::string& trace, const Options& options) {
  Options as_speedscope = options;
  as_speedscope.format = "speedscope";
  return load_bytes(convert_bytes(trace, as_speedscope)).view().total_weight();
}

}  // namespace

void follow_task_events(std::string_view bytes) {
  const Story story = story_of(bytes);
  const std::string trace = story.run.trace(bytes.size() % 2 == 0 ? AsyncRun::Form::nettrace : AsyncRun::Form::etl);
  if (total_of(trace, with_metric("latency")) != story.latency)
    throw std::logic_error("the parts of the requests do not add up to their durations");
  Options readable;
  readable.reshaping.view = View::readable;
  if (total_of(trace, readable) != total_of(trace, {})) throw std::logic_error("the two views have different totals");
}

std::vector<std::string> task_event_seeds() {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::string> seeds(40);
  for (std::size_t index = 0; index < seeds.size(); ++index) {
    while (seeds[index].size() < 300 + index) seeds[index] += static_cast<char>(random());
  }
  return seeds;
}

void read_with_event_sources(std::string_view bytes) {
  Options options = with_metric("latency");
  options.format = "chromium";
  options.event_payloads = true;
  convert_bytes(std::string(bytes), options);
}

std::vector<std::string> event_source_seeds() {
  using enum AsyncRun::Form;
  AsyncRun run;
  run.starts_request(1, "/a/1").logs("text").starts_call(2, "Serve*;Send*", "host").awaits(3, 4, "Serve*;Send*");
  run.at(2, 5).wakes_from(4).in(2).runs("pool;resume;Send*", 2).stops_call(1).stops_request().returns_from(4);
  return {run.trace(nettrace), run.trace(nettrace_6), run.trace(etl), run.trace(self_describing_etl)};
}

}  // namespace t2s::test
