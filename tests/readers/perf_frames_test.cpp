#include "perf_text.hpp"
#include "readers/perf/java_inlining.hpp"
#include "readers/perf/jit_maps.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/perf_script_reader.hpp"

namespace t2s::test {
namespace {

// The first sample's frames as the reader leaves them, root first, each as `describe` formats it.
template <class Describe>
std::vector<std::string> frames_as_read(const std::string& text, Needs needs, Describe describe) {
  Diagnostics diagnostics;
  ReadContext context({needs, {}, 1}, diagnostics);
  Bundle bundle{"trace", Content::of_bytes(text), {}, false};
  read_perf_script(bundle, context);
  context.tracks.finish(diagnostics);
  std::vector<FrameId> frames;
  context.source.stacks.frames_of(context.source.tracks.at(0).runs.at(0).stack, frames);
  std::vector<std::string> described;
  described.reserve(frames.size());
  for (const FrameId frame : frames) described.push_back(describe(context.source.frames[frame]));
  return described;
}

const std::string with_source_lines =
    "a 7 1.0: 1 cycles:\n"
    "\t            1510 add\n  sum.hpp:4 (inlined)\n"
    "\t            1510 sum (/opt/app)\n  /src/my app/sum.cpp:31\n"
    "\t            1600 sum (/opt/app)\n  /src/my app/sum.cpp:35\n"
    "\t            1700 main (/opt/app)\n  ??:0\n"
    "\t            9000 [unknown] (/usr/lib/libc.so.6)\n  libc.so.6[9000]\n\n";

}  // namespace

TEST_CASE("source lines are kept if they are needed, and never split a function", "[perf]") {
  const auto line_of = [](const Frame& frame) {
    return formatted("{} {}:{} {}", frame.name, frame.line_file, frame.line, frame.file);
  };
  CHECK(frames_as_read(with_source_lines, {.lines = true}, line_of) ==
        std::vector<std::string>{"libc.so.6!? :0 ", "main :0 ", "sum /src/my app/sum.cpp:35 ",
                                 "sum /src/my app/sum.cpp:31 ", "add sum.hpp:4 "});
  CHECK(frames_as_read(with_source_lines, {}, line_of) ==
        std::vector<std::string>{"libc.so.6!? :0 ", "main :0 ", "sum :0 ", "sum :0 ", "add :0 "});
}

TEST_CASE("a frame knows its module's path, and whether it is inlined or has a name", "[perf]") {
  const auto facts_of = [](const Frame& frame) {
    return formatted("{}{}{}", frame.module_path, frame.inlined ? " inlined" : "", frame.has_name ? "" : " unnamed");
  };
  for (const bool lines : {false, true}) {
    CHECK(
        frames_as_read(with_source_lines, {.lines = lines}, facts_of) ==
        std::vector<std::string>{"/usr/lib/libc.so.6 unnamed", "/opt/app", "/opt/app", "/opt/app", "/opt/app inlined"});
  }
}

TEST_CASE("overloads keep their parameters out of their names", "[perf]") {
  const std::string text = "a 7 1.0: 1 cycles:\n\t 10 _ZN4shop5scaleEi (/a)\n\t 20 _ZN4shop5scaleEd (/a)\n\n";
  CHECK(frames_as_read(text, {}, [](const Frame& frame) { return std::string(frame.overload); }) ==
        std::vector<std::string>{"(double)", "(int)"});
  Options full_names;
  full_names.format = "folded";
  full_names.reshaping.names = NameStyle::full_names;
  CHECK(convert_bytes(text, full_names) == "a!shop::scale;a!shop::scale 1\n");
}

TEST_CASE("a Java agent's inlined calls become frames", "[perf]") {
  std::string text;
  for (const char* symbol :
       {"shop/Cart::total_[j];shop/Item::price_[i]", "shop/Cart::total->shop/Item::price",
        "shop/Cart::total_[j]->shop/Item::price_[i]", "shop/Cart::total;shop/Item::price", "shop/Cart::total_[j]"}) {
    text += formatted("java 30 1.0: 1 cycles:\n\t 7f0010 {} (/tmp/perf-30.map)\n\n", symbol);
  }
  CHECK(load_bytes(text + text).stacks() ==
        Stacks{{"jit!shop/Cart::total;jit!shop/Item::price", 8}, {"jit!shop/Cart::total", 2}});
}

TEST_CASE("a later line of a JIT map hides only what it covers", "[perf]") {
  perf::JitMap map;
  for (const char* line : {"120 10 hidden", "100 100 outer", "140 20 inner", "300 0 empty", "no numbers"})
    map.add_line(line);
  std::string names;
  for (const std::uint64_t address : {0xFFU, 0x100U, 0x125U, 0x140U, 0x15FU, 0x160U, 0x1FFU, 0x200U, 0x300U}) {
    names.append(map.find(address).value_or("-")).append(" ");
  }
  CHECK(names == "- outer outer inner inner outer outer - - ");
}

TEST_CASE("a semicolon or an arrow that is part of a name splits nothing", "[perf]") {
  using Methods = std::vector<std::string_view>;
  CHECK(perf::split_inlined_calls("La/B;::f(La/C;La/D;)La/E;;La/F;::g()La/E;_[i];La/G;::h") ==
        Methods{"La/B;::f(La/C;La/D;)La/E;", "La/F;::g()La/E;", "La/G;::h"});
  for (const std::string_view symbol :
       {"La/B;::f(La/C;)La/E;", "RegExp:a::b;c::d", "Ptr::operator->", "JS:a->b", "py::f:/odd;path/a.py"}) {
    CHECK(perf::split_inlined_calls(symbol) == Methods{symbol});
  }
}

}  // namespace t2s::test
