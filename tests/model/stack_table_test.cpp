// The fast ways through the tree of stacks, against the plain ones.
#include <algorithm>
#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"

namespace t2s::test {
namespace {

using Frames = std::vector<FrameId>;

Frames random_frames(std::mt19937& random, std::size_t kinds) {
  Frames frames(1 + random() % 40);
  for (FrameId& frame : frames) frame = id_at<FrameId>(random() % 6 == 0 ? random() % kinds : 0);
  return frames;
}

Frames frames_in(const StackTable& stacks, StackId stack) {
  Frames frames;
  stacks.frames_of(stack, frames);
  return frames;
}

}  // namespace

TEST_CASE("stacks that are added in batches are those that would be added one by one", "[model]") {
  std::mt19937 random(1);
  StackTable batched;
  StackTable single;
  StackBatch batch;
  for (int round = 0; round < 60; ++round) {
    std::vector<Frames> wanted;
    for (auto count = random() % 50; count > 0; --count) {
      const Frames& frames = wanted.emplace_back(random_frames(random, 3));
      batch.frames().insert(batch.frames().end(), frames.begin(), frames.end());
      batch.end_stack(StackId::root);
      single.extend(StackId::root, frames);
    }
    if (round % 7 == 0) batched.drop_index();
    const auto walks = batch.extend(batched);
    REQUIRE(walks.size() == wanted.size());
    for (std::size_t place = 0; place < walks.size(); ++place)
      REQUIRE(frames_in(batched, walks[place].stack) == wanted[place]);
    REQUIRE(batched.size() == single.size());
  }
}

TEST_CASE("a translated tree has the stacks that would be added one by one", "[model]") {
  std::mt19937 random(3);
  StackTable from;
  for (int count = 0; count < 2000; ++count) from.extend(StackId::root, random_frames(random, 6));
  const Frames new_frames{FrameId{2}, FrameId{0}, FrameId{0}, FrameId::invalid, FrameId{1}, FrameId{2}};
  StackTable translated;
  std::vector<StackId> new_stacks(from.size(), StackId::root);
  const auto translate = [&](StackId old) {
    return translated.child(new_stacks[index_of(from[old].parent)], new_frames[index_of(from[old].frame)]);
  };
  for (std::size_t first = 1; first < from.size();) {
    const std::size_t last = std::min<std::size_t>(from.size(), first + 1 + random() % 3000);
    translated.add_translated({from, new_frames, new_stacks, translate}, std::exchange(first, last), last);
  }
  StackTable single;
  for (std::size_t id = 1; id < from.size(); ++id) {
    Frames frames = frames_in(from, id_at<StackId>(id));
    for (FrameId& frame : frames) frame = new_frames[index_of(frame)];
    REQUIRE(new_stacks[id] == single.extend(StackId::root, frames));
    std::erase(frames, FrameId::invalid);
    REQUIRE(frames_in(translated, new_stacks[id]) == frames);
  }
  CHECK(translated.size() == single.size());
}

TEST_CASE("frames are relabelled in place only if no stacks become equal", "[model]") {
  const FrameId a{0};
  const FrameId b{1};
  const FrameId c{2};
  StackTable stacks;
  const StackId first = stacks.extend(StackId::root, Frames{a, b});
  const StackId second = stacks.extend(StackId::root, Frames{a, c});
  CHECK_FALSE(stacks.relabel(Frames{a, b, b}));
  CHECK(frames_in(stacks, second) == Frames{a, c});
  CHECK(stacks.relabel(Frames{b, b, a}));
  CHECK(stacks.extend(StackId::root, Frames{b, b}) == first);
  CHECK(stacks.extend(StackId::root, Frames{b, a}) == second);
}

TEST_CASE("the canonical order is a depth-first walk by name, over the stacks that are used", "[transforms]") {
  std::mt19937 random(2);
  StackSource source;
  for (const char* name : {"m", "z", "a", "k", "unused"}) source.frames.intern({name, {}, {}});
  TrackBuilder builder(source, Detail::totals);
  const ThreadId thread = source.add_thread({source.add_process({}), 1, {}});
  const MetricId metric = source.metric_id(cpu_time());
  for (Weight weight = 1; weight <= 6000; ++weight) {
    source.stacks.extend(StackId::root, random_frames(random, 5));
    builder.add({thread, metric, 0, weight, source.stacks.extend(StackId::root, random_frames(random, 4))});
  }
  Diagnostics diagnostics;
  builder.finish(diagnostics);
  const Stacks before = stacks_of(source);
  canonicalize(source);
  CHECK(stacks_of(source) == before);
  CHECK(source.tracks.front().runs.size() == before.size());
  CHECK(MetricView(source).total_samples() == 6000);
  CHECK(source.frames.size() == 4);

  const std::vector<bool> used = used_stacks(source);
  CHECK(std::count(used.begin(), used.end(), false) == 0);
  std::vector<std::uint32_t> visited;
  const auto enter = [&](StackId node) { return visited.emplace_back(index_of(node)) > 0; };
  StackChildren(source.stacks, Frames{FrameId{0}, FrameId{1}, FrameId{2}, FrameId{3}}).walk(enter, [](StackId) {});
  std::vector<std::uint32_t> in_order(source.stacks.size() - 1);
  std::iota(in_order.begin(), in_order.end(), 1);
  CHECK((visited == in_order));
}

}  // namespace t2s::test
