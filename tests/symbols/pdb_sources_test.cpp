// Inlined calls and lines from Windows PDBs. tests/end_to_end compares those of a real compiler with llvm-symbolizer's.
#include "trace2speedscope/symbols/pdb_sources.hpp"

#include "support/catch.hpp"
#include "support/etl_builder.hpp"
#include "support/file_builders.hpp"
#include "support/pdb_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

struct OpenedPdb {
  explicit OpenedPdb(const PdbBuilder& builder) : pdb(MsfFile(memory_storage(builder.finish()))) {}

  // "outer main.cpp:12 > inner geo.h:101"
  std::string at(std::uint32_t offset) {
    std::vector<std::string> calls;
    for (const PdbCall& call : sources.calls_at(offset))
      calls.push_back(formatted("{} {}:{}", call.name, base_name(call.point.file), call.point.line));
    return join(calls, " > ");
  }

  Pdb pdb;
  PdbSources sources{pdb};
};

// The procedure `p` at line 1 of a.cpp, with one call inlined, whose function starts at line 100 of a.h.
PdbBuilder with_site(PdbBuilder pdb, std::uint32_t function, const std::vector<std::uint32_t>& annotations) {
  const std::uint32_t source = pdb.module("a.obj").file("a.cpp");
  pdb.inlinee(function, pdb.file("a.h"), 100);
  pdb.procedure("p", 0x1000, 0x7000, {{0, source, 1}}, {{1, function, annotations}});
  return pdb;
}

PdbBuilder with_annotations(const std::vector<std::uint32_t>& annotations) {
  PdbBuilder pdb;
  const std::uint32_t function = pdb.function("f");
  return with_site(pdb, function, annotations);
}

// One sample in the innermost call, one that returns just past it, and one in geo::area's own procedure.
std::string trace_of_inlined_calls() {
  EtlBuilder trace;
  trace.image(EtlBuilder::load, 10, 0x10000, "app.exe").pdb(10, 0x10000, some_guid, 26, "app.pdb");
  trace.at(1000).sample_with_stack(10, 11, {0x11024}).at(2000).sample_with_stack(10, 11, {0x11200 + 0x18, 0x11028});
  return trace.at(3000).sample_with_stack(10, 11, {0x11100}).finish();
}

// No stack of that trace reaches the start of its thread.
Stacks rootless_stacks(const std::string& folded) { return parse_folded(replace_all(folded, "[truncated];", "")); }

}  // namespace

TEST_CASE("PDB lines: each inlined call has its line, up to the last byte of its code", "[symbols]") {
  OpenedPdb opened(pdb_with_lines_specimen());
  CHECK(opened.at(0x100F) == "outer main.cpp:10");
  CHECK(opened.at(0x1010) == "outer main.cpp:12 > geo::area geo.h:101");
  CHECK(opened.at(0x1020) == "outer main.cpp:12 > geo::area geo.h:102 > geo::Box::width geo.h:50");
  CHECK(opened.at(0x1027) == opened.at(0x1020));
  CHECK(opened.at(0x1028) == "outer main.cpp:12 > geo::area geo.h:102");
  CHECK(opened.at(0x1030) == "outer main.cpp:13");
  CHECK(opened.at(0x1040).empty());
  const std::vector<PdbCall> calls = opened.sources.calls_at(0x1028);
  CHECK(calls.at(0).start.line == 10);
  CHECK(calls.at(1).start.line == 100);
  CHECK(calls.at(1).start.file == R"(C:\src\geo.h)");
}

TEST_CASE("PDB lines: every kind of annotation moves as the compilers mean it", "[symbols]") {
  // As Microsoft's compiler writes it: the second distance counts from the start of the first range.
  OpenedPdb whole(with_annotations({12, 9, 0x100, 6, 5, 12, 3, 0xD}));
  CHECK(whole.at(0x1108) == "p a.cpp:1 > f a.h:100");
  CHECK(whole.at(0x1109) == "p a.cpp:1");
  CHECK(whole.at(0x110D) == "p a.cpp:1 > f a.h:98");
  CHECK(whole.at(0x1110) == "p a.cpp:1");

  // As clang writes it: after a length, from the end.
  OpenedPdb pieces(with_annotations({11, 0x42, 4, 3, 9, 7, 5, 0, 11, 0x31, 3, 0x4000, 4, 1}));
  CHECK(pieces.at(0x1001) == "p a.cpp:1");
  CHECK(pieces.at(0x1004) == "p a.cpp:1 > f a.h:102");
  CHECK(pieces.at(0x1005) == "p a.cpp:1");
  CHECK(pieces.at(0x1006) == "p a.cpp:1 > f a.cpp:101");
  CHECK(pieces.at(0x5006) == "p a.cpp:1 > f a.cpp:101");
  CHECK(pieces.at(0x5007) == "p a.cpp:1");

  // The offsets of a chunk of cold code are not those of the procedure.
  OpenedPdb cold(with_annotations({12, 4, 0x20, 2, 1, 1, 0, 12, 8, 0}));
  CHECK(cold.at(0x1000) == "p a.cpp:1");
  CHECK(cold.at(0x1020) == "p a.cpp:1 > f a.h:100");
  CHECK(OpenedPdb(with_annotations({6, 201, 12, 1, 0})).at(0x1000) == "p a.cpp:1 > f a.h:0");
}

TEST_CASE("PDB lines: an inlined function is named as its procedure would be", "[symbols]") {
  PdbBuilder pdb;
  const std::uint32_t box = pdb.structure("a::Box<b::C>");
  const std::string large_size = ByteWriter().u16(0x8004).u32(70'000).str();
  const std::uint32_t start = pdb.id(0x1605, ByteWriter().u32(0).str(), "very::");
  const std::uint32_t list = pdb.id(0x1604, ByteWriter().u32(1).u32(start).str(), "");
  const std::uint32_t scope = pdb.id(0x1605, ByteWriter().u32(list).str(), "deep");
  const std::vector<std::pair<std::uint32_t, std::string>> cases{
      {pdb.method("{ctor}", box), "a::Box<b::C>::Box<b::C>"},
      {pdb.method("{dtor}", box), "a::Box<b::C>::~Box<b::C>"},
      {pdb.method("m", pdb.type(0x1504, std::string(16, '\0') + large_size, "Large")), "Large::m"},
      {pdb.method("m", pdb.type(0x1506, std::string(10, '\0'), "Union")), "Union::m"},
      {pdb.method("m", pdb.type(0x1507, std::string(12, '\0'), "Enum")), "Enum::m"},
      {pdb.method("m", pdb.type(0x1609, std::string(20, '\0'), "Wide")), "Wide::m"},
      {pdb.method("m", 0x9999), "m"},
      {pdb.id(0x1601, ByteWriter().u32(scope).u32(0).str(), "f"), "very::deep::f"}};
  for (const auto& [function, name] : cases)
    CHECK(OpenedPdb(with_site(pdb, function, {12, 1, 0})).at(0x1000) == formatted("p a.cpp:1 > {} a.h:100", name));
  CHECK(OpenedPdb(with_site(pdb, 0x9999, {12, 1, 0})).at(0x1000) == "p a.cpp:1");

  OpenedPdb linked(pdb_with_lines_specimen());
  CHECK(linked.at(0x1200) == "imported other.cpp:5 > geo::area geo.h:100");
  CHECK(linked.at(0x1208) == "imported other.cpp:5");
}

TEST_CASE("PDB lines: hidden lines, folded procedures, counted calls and rearranged images", "[symbols]") {
  PdbBuilder pdb;
  const std::uint32_t function = pdb.function("f");
  const std::uint32_t source = pdb.module("a.obj").file("a.cpp");
  pdb.subsection(0xF6,
                 ByteWriter().u32(1).u32(7).u32(0).u32(1).u32(2).u64(0).u32(function).u32(0).u32(40).u32(0).str());
  pdb.procedure("hidden", 0x1000, 0x20,
                {{8, source, 0xF00F00}, {4, source, 2}, {4, source, 3}, {0x10, source, 0xFEEFEE}});
  pdb.procedure("z", 0x1100, 0x10, {{0, source, 10}}).procedure("a", 0x1100, 0x10, {{0, source, 20}});
  pdb.procedure("counted", 0x1200, 0x10, {{0, source, 30}}, {{1, function, {12, 4, 4}, true}});
  pdb.procedure("bare", 0x1300, 0x10, {});
  OpenedPdb opened(pdb);
  CHECK(opened.at(0x1000) == "hidden a.cpp:2");
  CHECK(opened.at(0x1004) == "hidden a.cpp:3");
  CHECK(opened.sources.calls_at(0x1004).at(0).start.line == 2);
  for (const std::uint32_t offset : {0x1008U, 0x101FU}) CHECK(opened.at(offset) == "hidden a.cpp:0");
  CHECK(opened.at(0x1100) == "a a.cpp:20");
  CHECK(opened.at(0x1204) == "counted a.cpp:30 > f a.cpp:40");
  CHECK(opened.at(0x1300) == "bare :0");

  pdb.to_original = {{0x1000, 0}, {0x5000, 0x1202}};
  OpenedPdb rearranged(pdb);
  CHECK(rearranged.at(0x5002) == "counted a.cpp:30 > f a.cpp:40");
  CHECK(rearranged.at(0x1204).empty());
}

TEST_CASE("PDB lines: damage is told once, and costs only its own module or procedure", "[symbols]") {
  PdbBuilder pdb = pdb_with_lines_specimen();
  const std::uint32_t function = pdb.function("f");
  const std::uint32_t long_name = pdb.function(std::string(60'000, 'n'));
  const auto nested = [](std::uint32_t id, int count) {
    std::vector<PdbBuilder::Site> sites;
    for (int depth = 1; depth <= count; ++depth) sites.push_back({depth, id, {12, 1, 0}});
    return sites;
  };
  pdb.procedure("unknown", 0x2000, 2, {{0, 0, 1}}, {{1, function, {99, 1}}});
  pdb.procedure("deep", 0x2100, 2, {{0, 0, 1}}, nested(function, 1025));
  pdb.procedure("long", 0x2200, 2, {{0, 0, 1}}, nested(long_name, 20));
  pdb.procedure("no file", 0x2300, 2, {{0, 0x4000, 1}});
  pdb.procedure("deep enough", 0x2400, 2, {{0, 0, 1}}, nested(function, 1024));
  pdb.module("bad.obj").procedure("cut", 0x2500, 2, {});
  pdb.subsection(0xF2, ByteWriter().u32(0).u16(1).u16(0).u32(9).u32(0).u32(UINT32_MAX).u32(20).u64(0).str());
  OpenedPdb opened(pdb);
  for (const std::uint32_t offset : {0x2000U, 0x2100U, 0x2200U, 0x2300U, 0x2500U}) {
    CAPTURE(offset);
    CHECK_THROWS(opened.at(offset));
    CHECK(opened.at(offset + 1).empty());
  }
  CHECK(opened.sources.calls_at(0x2400).size() == 1025);
  CHECK(opened.at(0x1010) == "outer main.cpp:12 > geo::area geo.h:101");
}

TEST_CASE("PDB lines: the readable view of an ETL has inlined calls and lines, and the raw view has neither",
          "[symbols]") {
  Sandbox box;
  box.write("t.etl", trace_of_inlined_calls());
  box.write("app.pdb", pdb_with_lines_specimen().finish());
  const auto folded = [&](const std::string& options) {
    return rootless_stacks(box.succeed(formatted("t2s t.etl --count-samples --format folded -o - {}", options)));
  };
  CHECK(folded("") == Stacks{{"outer", 1}, {"outer;imported", 1}, {"geo::area", 1}});
  CHECK(folded("--view readable") == Stacks{{"outer;geo::area;geo::Box::width", 1},
                                            {"outer;geo::area;geo::Box::width;imported", 1},
                                            {"geo::area", 1}});
  const std::string by_line = box.succeed("t2s top t.etl --by line");
  CHECK_THAT(by_line, has("geo.h:50") && has("geo.h:101") && has("other.cpp:5"));
  CHECK_THAT(box.succeed("t2s t.etl -o raw.json; cat raw.json"), !has("main.cpp") && !has("width"));

  // The inlined copy of a function and its own procedure are one function, although their first lines differ.
  const std::string stored = box.succeed("t2s t.etl --view readable -o p.json; t2s top p.json --json");
  CHECK(split(replace_all(stored, "\"geo::area\"", "\x01"), '\x01').size() == 2);
}

TEST_CASE("PDB lines: a PDB with damaged lines still gives its names, with one warning", "[symbols]") {
  PdbBuilder pdb;
  pdb.module("a.obj")
      .procedure("outer", 0x1000, 0x100, {{0, 0x4000, 1}})
      .procedure("area", 0x1100, 0x200, {{0, 0x4000, 1}});
  Sandbox box;
  box.write("t.etl", trace_of_inlined_calls());
  box.write("app.pdb", pdb.finish());
  const Ran readable = box.run("t2s t.etl --count-samples --format folded -o - --view readable");
  CHECK(rootless_stacks(readable.out) == Stacks{{"outer", 1}, {"outer;area", 1}, {"area", 1}});
  CHECK(split(replace_all(readable.err, "the PDB of app is damaged", "\x01"), '\x01').size() == 2);
  CHECK_THAT(box.run("t2s t.etl --format folded -o -").err, !has("damaged"));
}

}  // namespace t2s::test
