// Real traces and symbols against the figures that came with them.
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/undecorate_msvc.hpp"

namespace t2s::test {
namespace {

using Json = nlohmann::json;

StackSource only(StackSource source, std::int64_t pid, std::optional<std::int64_t> tid = std::nullopt) {
  std::erase_if(source.tracks, [&](const Track& track) {
    return source.process_of(track).pid != pid || (tid && source.thread_of(track).tid != tid);
  });
  return source;
}

void check_owners(const StackSource& source, const Json& processes) {
  Stacks expected;
  for (const Json& process : processes) {
    for (const auto& thread : process.at("threads").items()) {
      expected[formatted("{} {} {}", process.at("name").get<std::string>(), process.at("pid").get<int>(),
                         thread.key())] = thread.value();
    }
  }
  Stacks found;
  for (const Track& track : source.tracks) {
    const Process& process = source.process_of(track);
    found[formatted("{} {} {}", process.name, process.pid.value_or(-1), source.thread_of(track).tid.value_or(-1))] +=
        track.weight() / ms;
  }
  CHECK(found == expected);
}

void check_stacks(const Stacks& stacks, const Json& process) {
  Stacks inclusive;
  Stacks by_module;
  Stacks without_pdbs;
  for (const auto& [stack, weight] : stacks) {
    const std::vector<std::string_view> frames = split(stack, ';');
    for (const std::string_view frame : std::set(frames.begin(), frames.end()))
      inclusive[std::string(frame)] += weight / ms;
    by_module[std::string(frames.back().substr(0, frames.back().find('!')))] += weight / ms;
    without_pdbs[replace_all(stack, "[truncated];", "")] += weight / ms;
  }
  for (const Json& entry : process.at("modules_by_self"))
    CHECK(by_module[entry.at("module")] == entry.at("samples").get<int>());
  for (const char* list : {"managed_methods_by_inclusive", "ngen_pdb_methods_by_inclusive"}) {
    for (const Json& entry : process.value(list, Json::array()))
      CHECK(inclusive[entry.at("frame")] == entry.at("samples").get<int>());
  }
  const Json& commonest = process.at("commonest_stack");
  CHECK(without_pdbs[join(commonest.at("root_to_leaf"), ";")] == commonest.at("samples").get<int>());
}

struct Listed {
  std::uint32_t start;
  std::uint32_t size;
  std::string name;
};

std::vector<Listed> read_list(const std::string& path, bool has_sizes) {
  const std::string text = read_unpacked(path);
  std::vector<Listed> list;
  for (std::string_view line : split(trim(text), '\n')) {
    const auto number = [&] { return parse_integer<std::uint32_t>(take_word(line), 16).value_or(0); };
    list.push_back({number(), has_sizes ? number() : 0, std::string(trim(line))});
  }
  return list;
}

Pdb open_pdb(const std::string& stem) { return Pdb(MsfFile(memory_storage(read_unpacked(stem + ".pdb.gz")))); }

bool has_symbol(const std::vector<Pdb::Symbol>& symbols, const Listed& listed) {
  const auto first = std::partition_point(symbols.begin(), symbols.end(),
                                          [&](const Pdb::Symbol& symbol) { return symbol.start < listed.start; });
  const auto found =
      std::find_if(first, symbols.end(), [&](const Pdb::Symbol& symbol) { return symbol.name == listed.name; });
  return found != symbols.end() && found->start == listed.start &&
         (listed.size == 0 || found->end == listed.start + listed.size);
}

}  // namespace

TEST_CASE("ETL files give their expected samples, owners, modules, methods and waits", "[corpus]") {
  const auto folder = corpus_path("etl/");
  if (!folder) return;
  for (const std::string& name : list_folder(*folder)) {
    if (!name.ends_with(".expected.json")) continue;
    CAPTURE(name);
    const Json expected = Json::parse(read_unpacked(*folder + name));
    const std::string path = *folder + expected.at("file").get<std::string>();
    if (name.starts_with("nosamples")) {
      CHECK_THROWS_WITH(load_file(path), has("has no samples") && has("wpr -start CPU"));
      continue;
    }
    const Loaded cpu = load_file(path);
    CHECK_FALSE(cpu.damaged());
    CHECK(cpu.view().total_samples() == expected.at("samples").at("kept").get<std::uint64_t>());
    check_owners(cpu.source, expected.at("processes"));
    for (const Json& process : expected.at("top_processes"))
      check_stacks(stacks_of(only(cpu.source, process.at("pid"))), process);
    if (!contains(name, "cswitch")) continue;
    const Loaded wall = load_file(path, with_metric("wall"));
    for (const Json& thread : expected.at("context_switches").at("threads")) {
      CAPTURE(thread.dump());
      Stacks self = self_of(stacks_of(only(wall.source, thread.at("pid"), thread.at("tid").get<int>())));
      const Weight waited = self["[waiting]"] + self["[preempted]"];
      CHECK(waited == std::llround(thread.at("switched_out_ms").get<double>() * ms));
    }
  }
}

TEST_CASE("PDBs give the symbols that llvm-pdbutil lists", "[corpus]") {
  const auto folder = corpus_path("pdb/");
  if (!folder) return;
  for (const std::string name : {"softokn3", "WriteArgument", "CppCon", "System.Xml.ni"}) {
    CAPTURE(name);
    const Pdb pdb = open_pdb(*folder + name);
    CHECK(pdb.is_ngen() == name.ends_with(".ni"));
    for (const Listed& listed :
         read_list(*folder + name + (pdb.is_ngen() ? ".publics.txt.gz" : ".publics.txt"), false)) {
      REQUIRE(has_symbol(pdb.publics(), listed));
    }
    for (const Listed& listed :
         pdb.is_ngen() ? std::vector<Listed>() : read_list(*folder + name + ".procs.txt", true)) {
      REQUIRE(has_symbol(pdb.procedures(), listed));
      REQUIRE(pdb.find(listed.start + listed.size - 1)->start == listed.start);
    }
  }
  const PdbIdentity identity = MsfFile(memory_storage(read_unpacked(*folder + "softokn3.pdb.gz"))).identity();
  CHECK(identity.guid + std::to_string(identity.age) == "CCF79D6C6BA5FBBF4C4C44205044422E1");
  CHECK_THROWS_WITH(open_pdb(*folder + "CsPortablePdb1"), has("portable"));
}

TEST_CASE("every part of a rearranged image has its function's name", "[corpus]") {
  const auto folder = corpus_path("pdb/");
  if (!folder) return;
  for (const std::string name : {"omap_reorder_funcs", "omap_reorder_bbs"}) {
    const Pdb pdb = open_pdb(*folder + name);
    for (const Listed& range : read_list(*folder + name + ".ranges.txt", true)) {
      const Pdb::Symbol* symbol = pdb.find(range.start);
      REQUIRE(symbol != nullptr);
      // Breakpad's names have parameters, and lose a leading underscore.
      const std::string bare = range.name.substr(0, range.name.find('('));
      CHECK_THAT(undecorate_msvc(symbol->name), has(bare.substr(bare.rfind(' ') + 1)));
    }
  }
}

}  // namespace t2s::test
