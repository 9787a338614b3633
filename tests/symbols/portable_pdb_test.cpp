// The three parts that lead from an address to a line, each by itself.
#include "trace2speedscope/symbols/portable_pdb.hpp"

#include "support/catch.hpp"
#include "support/managed_builders.hpp"
#include "symbols/embedded_pdb.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

std::string points_in(const PortablePdb& pdb, std::uint32_t row) {
  std::string text;
  for (const SequencePoint& point : pdb.sequence_points(method_token(row)))
    text += formatted("{}={}:{} ", point.il_offset, pdb.document_path(point.document), point.line);
  return text;
}

std::optional<std::string> pdb_inside(const std::string& assembly) {
  return read_embedded_pdb(*memory_storage(assembly));
}

}  // namespace

TEST_CASE("a portable PDB gives each method's points, in every size of number and index", "[symbols]") {
  PortablePdbContent content{{"/src/größe.cs", "Page.razor"},
                             {{{{0, 0}, {2, 7}, {200, 3}, {201, 0}, {70'000, 5000}, {70'001, 4000}}},
                              {{{0, 100'000, 2}, {4, 9, 1}, {6, 90'000, 2}}},
                              {{}, 2}}};
  for (const auto& [wide_heaps, methods] :
       {std::pair(false, 3U), std::pair(true, 65'535U), std::pair(false, 65'536U)}) {
    CAPTURE(methods);
    content.wide_heaps = wide_heaps;
    content.methods.resize(methods);
    const auto file = memory_storage(build_portable_pdb(content));
    CHECK(PortablePdb::guid_of(*file) == some_guid_text);
    const PortablePdb pdb(*file);
    CHECK(points_in(pdb, 1) ==
          "2=/src/größe.cs:7 200=/src/größe.cs:3 70000=/src/größe.cs:5000 70001=/src/größe.cs:4000 ");
    CHECK(points_in(pdb, 2) == "0=Page.razor:100000 4=/src/größe.cs:9 6=Page.razor:90000 ");
    for (const std::uint32_t row : {0U, 3U, 70'000U}) CHECK(points_in(pdb, row).empty());
    CHECK(pdb.body_of(method_token(3)) == method_token(2));
    CHECK_FALSE(pdb.body_of(method_token(2)));
  }
}

TEST_CASE("a portable PDB or an assembly that is cut anywhere is refused", "[symbols]") {
  const std::string pdb = build_portable_pdb(portable_pdb_specimen());
  for (std::size_t size = 0; size < pdb.size(); ++size)
    CHECK_THROWS_AS(PortablePdb(*memory_storage(pdb.substr(0, size))), Error);
  const std::string assembly = build_assembly(pdb);
  for (std::size_t size = 0; size < assembly.size(); ++size)
    CHECK_THROWS_AS(pdb_inside(assembly.substr(0, size)), Error);
}

TEST_CASE("a PDB comes out of an assembly only at the size that it states", "[symbols]") {
  const std::string pdb = build_portable_pdb(portable_pdb_specimen());
  CHECK(pdb_inside(build_assembly(pdb)) == pdb);
  CHECK(pdb_inside(build_assembly(pdb, true)) == pdb);
  CHECK_FALSE(pdb_inside(build_assembly({})));

  const auto stating = [&](std::size_t size) {
    std::string assembly = build_assembly(pdb);
    return assembly.replace(assembly.find("MPDB") + 4, 4, ByteWriter().u32(size).str());
  };
  CHECK_THROWS_WITH(pdb_inside(stating(pdb.size() - 1)), has("does not unpack to"));
  CHECK_THROWS_WITH(pdb_inside(stating(pdb.size() + 1)), has("does not unpack to"));
  CHECK_THROWS_WITH(pdb_inside(stating(PortablePdb::most_bytes + 1)), has("over the limit"));
}

TEST_CASE("a map gives the JIT's own code to the statement that it serves", "[symbols]") {
  const IlMap map({{0, IlMap::prolog},
                   {0x10, 0},
                   {0x10, 3},
                   {0x20, 9},
                   {0x28, IlMap::no_mapping},
                   {0x30, IlMap::epilog},
                   {0x38, IlMap::no_mapping}});
  CHECK(map.il_offset_at(0x04, false) == 3U);
  CHECK(map.il_offset_at(0x14, false) == 3U);
  CHECK(map.il_offset_at(0x2C, true) == 9U);
  CHECK(map.il_offset_at(0x34, false) == 9U);
  // Any statement may have jumped to the throw after the epilog.
  CHECK_FALSE(map.il_offset_at(0x3C, true));
  CHECK_FALSE(IlMap({}).il_offset_at(0, false));
}

TEST_CASE("an address at the start of a statement counts for the one before, but not at the head of a loop",
          "[symbols]") {
  const IlMap map({{0, 0}, {0x20, 4}, {0x30, 12}, {0x10, 20}});
  CHECK(map.il_offset_at(0x30, false) == 4U);
  CHECK(map.il_offset_at(0x20, false) == 4U);
  CHECK(map.il_offset_at(0x20, true) == 20U);
  CHECK(map.il_offset_at(0, true) == 0U);
}

TEST_CASE("the code past the end of a map that the runtime cut has no statement", "[symbols]") {
  std::vector<IlMap::Entry> entries;
  entries.reserve(7000);
  for (std::uint32_t index = 0; index < 7000; ++index) entries.push_back({index * 4, index});
  CHECK_FALSE(IlMap(entries).il_offset_at(50'000, false));
  entries.pop_back();
  CHECK(IlMap(entries).il_offset_at(50'000, false) == 6998U);
}

}  // namespace t2s::test
