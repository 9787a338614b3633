// From samples to events. Times are in microseconds, and a sample lasts 100 unless a test says otherwise.
#include <algorithm>
#include <random>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/track_builder.hpp"
#include "trace2speedscope/model/validate.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/writers/folded.hpp"
#include "trace2speedscope/writers/speedscope.hpp"

namespace t2s::test {
namespace {

using Events = std::vector<std::string>;

struct Samples {
  explicit Samples(Detail detail = Detail::runs) : builder(source, detail) {
    const ProcessId process = source.add_process({});
    for (std::int64_t tid = 0; tid < 4; ++tid) source.add_thread({process, tid, {}});
    source.metric_id(wall_time());
  }

  Samples& add(Nanos time, std::string_view stack, Nanos length = 100, std::size_t thread = 0) {
    builder.add({id_at<ThreadId>(thread), MetricId{}, time, length, add_stack(source, stack)});
    return *this;
  }

  std::vector<ParsedProfile> write(bool all_threads = false) {
    builder.finish(diagnostics);
    REQUIRE(validate(source) == std::nullopt);
    canonicalize(source);
    std::string json;
    Output out(function_sink([&](std::string_view bytes) { json += bytes; }));
    write_speedscope(MetricView(source), {.all_threads = all_threads}, out);
    out.finish();
    return parse_speedscope(json);
  }

  Events events() { return write().front().events; }

  StackSource source;
  TrackBuilder builder;
  Diagnostics diagnostics;
};

}  // namespace

TEST_CASE("interleaved samples come out by thread and in order of time", "[model]") {
  const auto profiles = Samples().add(500, "B").add(300, "X", 100, 1).add(100, "A").add(100, "Y", 50, 1).write();
  REQUIRE(profiles.size() == 2);
  CHECK(profiles[0].events == Events{"O A 100", "C A 200", "O B 500", "C B 600"});
  CHECK(profiles[1].events == Events{"O Y 100", "C Y 150", "O X 300", "C X 400"});
}

TEST_CASE("a stack of three has depths 0, 1 and 2", "[views]") {
  CHECK(Samples().add(100, "Main;A;B").events() ==
        Events{"O Main 100", "O A 100", "O B 100", "C B 200", "C A 200", "C Main 200"});
}

TEST_CASE("an invalid frame is skipped and its callers stay", "[model]") {
  StackSource source;
  const std::vector frames{source.frames.intern({"Main", {}, {}}), FrameId::invalid,
                           source.frames.intern({"B", {}, {}})};
  CHECK(source.stacks.extend(StackId::root, frames) == add_stack(source, "Main;B"));
}

TEST_CASE("samples that touch give one open and one close", "[views]") {
  CHECK(Samples().add(100, "A").add(200, "A").events() == Events{"O A 100", "C A 300"});
  CHECK(Samples().add(100, "A").add(200, "A").add(300, "A", 0).events() == Events{"O A 100", "C A 300"});
  CHECK(Samples(Detail::samples).add(100, "A").add(200, "B", 0).add(200, "A").events() == Events{"O A 100", "C A 300"});
}

TEST_CASE("a gap closes everything", "[views]") {
  Samples samples;
  for (const Nanos time : {100, 200, 700, 1100, 1200, 1300}) samples.add(time, "A");
  CHECK(samples.events() == Events{"O A 100", "C A 300", "O A 700", "C A 800", "O A 1100", "C A 1400"});
}

TEST_CASE("a frame under another caller is closed and opened again", "[views]") {
  CHECK(Samples().add(100, "P;A").add(200, "Q;A").events() ==
        Events{"O P 100", "O A 100", "C A 200", "C P 200", "O Q 200", "O A 200", "C A 300", "C Q 300"});
}

TEST_CASE("at one instant closes come first, deepest first, and then opens, shallowest first", "[views]") {
  const Events events = Samples().add(100, "M;A;B").add(200, "M;C;D").events();
  CHECK(Events(events.begin() + 3, events.begin() + 7) == Events{"C B 200", "C A 200", "O C 200", "O D 200"});
}

TEST_CASE("two samples of zero length at one instant are invalid, and the builder resolves them", "[model]") {
  Samples invalid;
  const StackId stack = add_stack(invalid.source, "A");
  invalid.source.tracks.push_back({ThreadId{}, MetricId{}, true, {{100, 0, 0, stack, 1}, {100, 0, 0, stack, 1}}});
  CHECK_THAT(validate(invalid.source).value_or(""), has("second sample of zero length"));

  Samples resolved;
  CHECK(resolved.add(100, "A", 0).add(100, "B", 0).add(200, "C").events() == Events{"O C 200", "C C 300"});
  CHECK(MetricView(resolved.source).total_samples() == 3);
  CHECK_THAT(resolved.diagnostics.entries().at(0).text, has("moved 1 sample"));
}

TEST_CASE("an overlapping sample starts where the last one ends", "[model]") {
  CHECK(Samples().add(100, "A").add(150, "B").events() == Events{"O A 100", "C A 200", "O B 200", "C B 300"});
}

TEST_CASE("a long profile has the same bytes on any number of threads", "[writers]") {
  Samples samples;
  std::mt19937 random(1);
  Nanos time = 0;
  for (int count = 0; count < 9000; ++count) {
    std::string stack = "main";
    // A stretch of deep stacks overflows the buffer that the shallow ones before it have sized.
    for (auto depth = random() % (count / 1000 == 6 ? 120 : 6); depth > 0; --depth)
      stack += ";f" + std::to_string(random() % 9);
    const Nanos length = count < 300 || count > 8700 ? 0 : static_cast<Nanos>(random() % 3 * 100);
    samples.add(time, stack, length);
    time += length + (length == 0 || random() % 8 == 0 ? 50 : 0);
  }
  samples.write();
  for (const auto write : {write_speedscope, write_folded}) {
    for (const bool all_threads : {false, true}) {
      const auto written = [&](unsigned jobs) {
        std::string bytes;
        Output out(function_sink([&](std::string_view part) { bytes += part; }));
        write(MetricView(samples.source), {all_threads, {}, {}, {}, 0, jobs}, out);
        out.finish();
        return bytes;
      };
      const std::string alone = written(1);
      CHECK((written(2) == alone && written(4) == alone));
    }
  }
}

TEST_CASE("only the frames that differ are closed and opened, at any depth", "[views]") {
  const auto repeated = [](std::string_view frame, std::size_t count) {
    std::string frames;
    for (; count > 0; --count) frames.append(";").append(frame);
    return frames;
  };
  for (const std::size_t shared : {0U, 1U, 94U, 95U, 96U, 300U}) {
    for (const std::size_t own : {0U, 1U, 94U, 95U, 96U, 300U}) {
      const std::string start = "main" + repeated("S", shared);
      const std::string other = start + repeated("B", own);
      const Events events = Samples().add(100, start + ";A").add(200, other).add(300, start + ";A").events();
      Events expected{"O main 100"};
      const auto expect = [&](std::size_t count, const char* event) { expected.insert(expected.end(), count, event); };
      expect(shared, "O S 100");
      expected.insert(expected.end(), {"O A 100", "C A 200"});
      expect(own, "O B 200");
      expect(own, "C B 300");
      expected.insert(expected.end(), {"O A 300", "C A 400"});
      expect(shared, "C S 400");
      expect(1, "C main 400");
      CAPTURE(shared, own);
      CHECK(events == expected);
    }
  }
}

TEST_CASE("events are whole where times or frame numbers have many digits", "[writers]") {
  CHECK(Samples().add(999'999'999'999'900, "A").add(1'000'000'000'000'000, "B").events() ==
        Events{"O A 999999999999900", "C A 1000000000000000", "O B 1000000000000000", "C B 1000000000000100"});

  // Frames are numbered in the order of their names, and the other thread makes this one's the 100,001st.
  Samples many;
  for (Nanos frame = 0; frame < 100'000; ++frame) many.add(100 * frame, "f" + std::to_string(frame), 100, 1);
  many.add(0, "last");
  many.builder.finish(many.diagnostics);
  canonicalize(many.source);
  std::string json;
  Output out(function_sink([&](std::string_view bytes) { json += bytes; }));
  write_speedscope(MetricView(many.source), {}, out);
  out.finish();
  CHECK(contains(json, R"([{"type":"O","frame":100000,"at":0},{"type":"C","frame":100000,"at":100}])"));
}

TEST_CASE("random samples give nested events that conserve every stack's weight", "[views]") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Samples per_thread;
    Samples together(Detail::totals);
    std::map<std::string, Stacks> expected;
    Stacks expected_together;
    for (int count = 0; count < 60; ++count) {
      std::string stack = "f0";
      for (auto depth = random() % 5; depth > 0; --depth) stack += ";f" + std::to_string(random() % 3);
      const auto time = static_cast<Nanos>(random() % 40 * 50);
      const auto length = static_cast<Nanos>(random() % 4 * 50);
      const std::size_t thread = random() % 4;
      per_thread.add(time, stack, length, thread);
      together.add(time, stack, length, thread);
      if (length == 0) continue;
      expected["Thread (" + std::to_string(thread) + ")"][stack] += length;
      expected_together[stack] += length;
    }
    std::map<std::string, Stacks> written;
    for (const ParsedProfile& profile : per_thread.write()) written[profile.name.substr(0, 10)] = profile.stacks;
    REQUIRE(written == expected);
    REQUIRE(all_stacks(together.write(true)) == expected_together);
  }
}

}  // namespace t2s::test
