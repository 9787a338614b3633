#include <set>
#include <string>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/names/readable_name.hpp"

namespace t2s::test {
namespace {

// The readable names of a recording's functions, each with its signature. A second pass must leave the name alone.
std::set<std::string> readable_names_in(const std::string& path, std::string_view only_module = {}) {
  const Loaded loaded = load_file(path);
  std::set<std::string> found;
  for (std::size_t id = 0; id < loaded.source.frames.size(); ++id) {
    const Frame frame = loaded.source.frames[id_at<FrameId>(id)];
    if (frame.kind == FrameKind::marker || !frame.has_name || (!only_module.empty() && frame.module != only_module))
      continue;
    const ReadableName name = readable_name(frame);
    CHECK(readable_name({name.name, {}, frame.module, frame.kind}).name == name.name);
    found.insert(name.name + name.signature);
  }
  return found;
}

}  // namespace

TEST_CASE("no name that a compiler made remains in real recordings", "[corpus]") {
  for (const char* file :
       {"causes/names.nettrace.gz", "nettrace/webapi.nettrace.gz", "causes/orders.srcline.perf.txt.gz",
        "causes/words.rust-v0.perf.txt.gz", "perf/recorded/node.default.txt.gz"}) {
    const auto path = corpus_path(file);
    if (!path) return;
    const std::set<std::string> names = readable_names_in(*path);
    CHECK(names.size() > 10);
    for (const std::string& name : names) {
      CAPTURE(file, name);
      CHECK_FALSE(name.starts_with("_R"));
      for (const std::string_view mark :
           {"`", ">d__", ">b__", ">g__", "<>", "__Canon", ".ctor", "pMT", "{lambda", "JS:", ".isra"})
        CHECK_FALSE(contains(name, mark));
    }
  }
}

TEST_CASE("a method that is added renames no other", "[corpus]") {
  const auto before = corpus_path("gate/dotnet/renumA.nettrace.gz");
  const auto after = corpus_path("gate/dotnet/renumB.nettrace.gz");
  if (!before || !after) return;
  const std::set<std::string> names = readable_names_in(*before, "Spin");
  CHECK(names.size() > 1);
  CHECK(names == readable_names_in(*after, "Spin"));
}

}  // namespace t2s::test
