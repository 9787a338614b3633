// Cut and damaged files give a valid profile or a clear error: load_bytes() and convert_bytes() throw at anything else.
#include <algorithm>
#include <random>
#include <set>

#include "fuzz/targets.hpp"
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/perf_data_builder.hpp"
#include "support/sandbox.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s::test {
namespace {

struct Trace {
  std::string bytes;
  // Text and perf's pipe can end between any two samples, and nothing shows that more was to come.
  bool shows_cuts;
};

std::vector<Trace> specimens() {
  return {{nettrace_specimen(), true},
          {nettrace_specimen({3, 4}), true},
          {kernel_nettrace_specimen(), true},
          {etl_specimen({8, false, 1, 1024}), true},
          {etl_specimen({4, true, 1, 1024}), true},
          {gzipped(perf_specimen()), true},
          {perf_data_specimen().file(), true},
          {perf_data_specimen().pipe(), false},
          {build_zip({{"a", nettrace_specimen()}}), true},
          {speedscope_specimen(), true},
          {perf_specimen(), false}};
}

std::vector<Trace> real_traces() {
  const std::string perf = project_path("tests/data/shop.pid.txt.gz");
  return {{read_unpacked(project_path("tests/data/dynamic-methods.nettrace.gz")), true},
          {read_whole_file(perf, SIZE_MAX), true}};
}

void check_cuts(const Trace& trace, const std::set<std::size_t>& lengths) {
  const std::uint64_t all_samples = load_bytes(trace.bytes).view().total_samples();
  std::uint64_t most_samples = 0;
  for (const std::size_t length : lengths) {
    CAPTURE(trace.bytes.substr(0, 8), length);
    try {
      const Loaded loaded = load_bytes(trace.bytes.substr(0, length));
      const std::uint64_t samples = loaded.view().total_samples();
      REQUIRE(samples <= all_samples);
      if (trace.shows_cuts) {
        REQUIRE(loaded.damaged());
        REQUIRE(samples >= most_samples);
      }
      most_samples = std::max(most_samples, samples);
    } catch (const Error& error) {
      CAPTURE(error.message());
      REQUIRE((most_samples == 0 || !trace.shows_cuts));
    }
  }
  // Refusing every cut would pass all of the above. The longest start lacks at most the last block or buffer.
  CAPTURE(trace.bytes.substr(0, 8));
  CHECK(most_samples > 0);
  CHECK(2 * most_samples >= all_samples);
}

void flip_bytes(const std::string& trace, int tries) {
  std::mt19937 random(static_cast<unsigned>(trace.size()));
  int accepted = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    std::string damaged = trace;
    for (auto flips = 1 + random() % 3; flips > 0; --flips)
      damaged[random() % damaged.size()] = static_cast<char>(random());
    CAPTURE(trace.substr(0, 8), attempt);
    std::string written;
    try {
      written = convert_bytes(damaged);
    } catch (const Error& error) {
      REQUIRE(error.kind() != Error::Kind::usage);
      continue;
    }
    REQUIRE_FALSE(parse_speedscope(written).empty());
    ++accepted;
  }
  CAPTURE(trace.substr(0, 8));
  CHECK(accepted > 0);
}

std::set<std::size_t> seeded_lengths(std::size_t size, std::size_t count) {
  std::mt19937 random(static_cast<unsigned>(size));
  std::set<std::size_t> lengths;
  while (lengths.size() < count) lengths.insert(random() % size);
  return lengths;
}

}  // namespace

TEST_CASE("a specimen cut at any byte says so, and a longer start never gives fewer samples", "[damage]") {
  for (const Trace& trace : specimens()) {
    std::set<std::size_t> lengths;
    for (std::size_t length = 0; length < trace.bytes.size(); ++length) lengths.insert(length);
    check_cuts(trace, lengths);
  }
}

TEST_CASE("so does a real trace, cut at every block and at seeded lengths", "[damage]") {
  for (const Trace& trace : real_traces()) {
    std::set<std::size_t> lengths = seeded_lengths(trace.bytes.size(), 200);
    const std::string block_start = "\x06\x05\x05\x01";
    for (auto at = trace.bytes.find(block_start); at != std::string::npos; at = trace.bytes.find(block_start, at + 1))
      lengths.insert(at + 1);
    check_cuts(trace, lengths);
  }
}

TEST_CASE("flipped bytes give a valid profile or an error", "[damage]") {
  for (const Trace& trace : specimens()) flip_bytes(trace.bytes, 300);
  flip_bytes(convert_bytes(perf_specimen()), 1000);
  for (const Trace& trace : real_traces()) flip_bytes(trace.bytes, 50);
}

TEST_CASE("real ETL files survive cuts and flipped bytes", "[corpus]") {
  const auto path = corpus_path("etl/win11-cswitch-plain.etl.gz");
  if (!path) return;
  const std::string trace = read_unpacked(*path);
  std::set<std::size_t> lengths = seeded_lengths(trace.size(), 200);
  for (std::size_t at = 0; at < trace.size(); at += ByteCursor(trace).at(at).u32()) lengths.insert(at);
  check_cuts({trace, true}, lengths);
  flip_bytes(trace, 50);
}

TEST_CASE("the fuzzers' seeds are accepted", "[damage]") {
  for (const FuzzTarget& target : fuzz_targets()) {
    CAPTURE(target.name);
    const std::vector<std::string> seeds = target.seeds();
    CHECK_FALSE(seeds.empty());
    for (const std::string& seed : seeds) CHECK(target.run(seed));
  }
}

// Each folder is named after a fuzz target, and each file's name starts with what the target has to do with it.
TEST_CASE("inputs that once gave a wrong result stay fixed", "[damage]") {
  const std::string top = project_path("tests/fuzz/found");
  std::size_t replayed = 0;
  for (const std::string& folder : list_folder(top)) {
    const auto target = std::find_if(fuzz_targets().begin(), fuzz_targets().end(),
                                     [&](const FuzzTarget& candidate) { return candidate.name == folder; });
    CAPTURE(folder);
    REQUIRE(target != fuzz_targets().end());
    for (const std::string& name : list_folder(join_path(top, folder))) {
      CAPTURE(name);
      REQUIRE((name.starts_with("read-") || name.starts_with("refuse-")));
      const std::string bytes = read_whole_file(join_path(join_path(top, folder), name), SIZE_MAX);
      CHECK(target->run(bytes) == name.starts_with("read-"));
      ++replayed;
    }
  }
  CHECK(replayed > 0);
}

}  // namespace t2s::test
