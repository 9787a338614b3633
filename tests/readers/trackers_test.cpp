#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/readers/thread_tracker.hpp"
#include "trace2speedscope/readers/wall_time.hpp"

namespace t2s::test {

TEST_CASE("an id stands for the process or thread that started last", "[model]") {
  StackSource source;
  ThreadTracker tracker(source);
  const ThreadId first = tracker.thread(5, 6);
  CHECK(tracker.thread(5, 6) == first);
  CHECK(tracker.thread(7, 6) != first);

  tracker.end_process(5);
  CHECK(tracker.has_ended(5));
  CHECK(tracker.thread(5, 6) == first);

  const ProcessId successor = tracker.start_process(5);
  CHECK_FALSE(tracker.has_ended(5));
  CHECK_FALSE(tracker.find_thread(5, 6));
  const ThreadId second = tracker.thread(5, 6);
  CHECK(tracker[second].process == successor);
  CHECK(tracker[first].process != successor);

  const ThreadId third = tracker.start_thread(5, 6);
  CHECK(third != second);
  CHECK(tracker.thread(5, 6) == third);
}

TEST_CASE("a thread that was met without a pid keeps its first owner", "[model]") {
  StackSource source;
  ThreadTracker tracker(source);
  const ThreadId thread = tracker.thread({}, 6);
  CHECK_FALSE(tracker[tracker[thread].process].pid);
  tracker.set_owner_if_unknown(thread, 5);
  tracker.set_owner_if_unknown(thread, 9);
  tracker.set_name_if_unknown(tracker.process(5), "app");
  tracker.set_name_if_unknown(tracker.process(5), "other");
  CHECK(tracker[tracker[thread].process].label() == "app (5)");
  CHECK(tracker.thread({}, 6) == thread);
}

TEST_CASE("measured wall time gives each stack the time until the thread's next event", "[model]") {
  Diagnostics diagnostics;
  ReadContext context({}, diagnostics);
  const ThreadId thread = ThreadTracker(context.source).thread(1, 1);
  WallTime wall(context, context.source.metric_id(wall_time()));
  const auto at = [&](Nanos time, std::string_view frames) {
    return ThreadEvent{thread, time, add_stack(context.source, frames)};
  };
  constexpr Nanos interval = 10;

  wall.switch_in(at(100, "a"), interval);
  wall.sample(at(103, "b"), interval);
  wall.switch_out(at(110, "unused"), Marker::waiting);
  wall.sample(at(111, "inside the switch"), interval);
  wall.switch_in(at(150, "c"), interval);
  // The switch out between these two was lost.
  wall.switch_in(at(500, "d"), interval);
  wall.stop_tracking(thread, 502);
  wall.switch_in(at(900, "e"), interval);
  wall.finish();
  context.tracks.finish(diagnostics);
  CHECK(stacks_of(context.source) == Stacks{{"a", 3}, {"b", 7}, {"c;[waiting]", 40}, {"c", 10}, {"d", 2}, {"e", 10}});
}

}  // namespace t2s::test
