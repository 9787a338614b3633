// What an offset in an ELF file is called.
#ifdef T2S_HAS_DWARF
#include <lzma.h>
#endif

#include "elf_probe.hpp"
#include "support/catch.hpp"
#include "support/linux_trace.hpp"
#include "support/perf_data_builder.hpp"
#include "symbols/elf/range_index.hpp"

namespace t2s::test {
namespace {

using Sym = ElfSymbolSpec;

std::string build_id_metadata() { return formatted(R"({{"type":"ELF","build_id":"{}"}})", some_build_id); }

}  // namespace

TEST_CASE("ELF symbols of 32 and 64 bits name their own bytes, and overloads stay apart", "[symbols]") {
  const std::size_t word_size = GENERATE(4U, 8U);
  ElfProbe probe({.symbols = {{"_ZN2ns1fEi", 0x300, 0x10}, {"_ZN2ns1fEd", 0x310, 8}},
                  .exported = {{"exported", 0x320, 8}},
                  .word_size = word_size});
  CHECK(probe.at(0x2FF) == "?");
  CHECK(probe.at(0x300) == "ns::f(int)");
  CHECK(probe.at(0x30F) == "ns::f(int)");
  CHECK(probe.at(0x310) == "ns::f(double)");
  CHECK(probe.at(0x318) == "?");
  CHECK(probe.at(0x320) == "exported");
  CHECK(probe.at(UINT64_MAX) == "?");
  CHECK(probe.warnings.empty());
}

TEST_CASE("of ELF symbols at one address, the one that perf shows is chosen", "[symbols]") {
  for (const auto& [better, worse] :
       std::vector<std::pair<Sym, Sym>>{{{"__a", 0x300, 8, Sym::local}, {"weak", 0x300, 8, Sym::weak}},
                                        {{"__a", 0x300, 8, Sym::global}, {"local", 0x300, 8, Sym::local}},
                                        {{"_a", 0x300, 8}, {"__longer", 0x300, 8}},
                                        {{"longer", 0x300, 8}, {"a", 0x300, 8}},
                                        {{"_Z6longerv", 0x300, 8}, {"short", 0x300, 8}}}) {
    CHECK(ElfProbe({.symbols = {better, worse}}).at(0x304).starts_with(demangle(better.name)));
    CHECK(ElfProbe({.symbols = {worse, better}}).at(0x304).starts_with(demangle(better.name)));
  }
  CHECK(ElfProbe({.symbols = {{"a", 0x300, 8}, {"b", 0x300, 8}}}).at(0x300) == "a");
  CHECK(ElfProbe({.symbols = {{"longer", 0x300, 0}, {"b", 0x300, 0}}}).at(0x300) == "b");
}

TEST_CASE("an ELF symbol with no size reaches to the next, within its section", "[symbols]") {
  ElfProbe probe({.symbols = {{"_init", 0x200, 0},
                              {"label", 0x310, 0, Sym::local, Sym::label},
                              {"$x", 0x318, 0, Sym::local, Sym::label},
                              {"outer", 0x340, 0x40},
                              {"inner", 0x350, 8}}});
  CHECK(probe.at(0x208) == "_init");
  CHECK(probe.at(0x300) == "?");
  CHECK(probe.at(0x33F) == "label");
  CHECK(probe.at(0x350) == "inner");
  CHECK(probe.at(0x358) == "outer");
}

TEST_CASE("Rust's v0 names and thunks are spelled as perf spells them", "[symbols]") {
  for (const auto& [symbol, name] : std::vector<std::pair<std::string, std::string>>{
           {"_RNCINvCs12_5words3mixhE0B4_.llvm.7", "words::mix::<u8>::{closure#0}"},
           {"_RNSNvC1a1fs_6vtable", "a::f::{shim:vtable#1}"},
           {"_RNvXC1aINtC1a1VAhj3_ENtC1a1T2go@plt", "<a::V<[u8; 3]> as a::T>::go@plt"},
           {"_RINvC1a1fKb1_Kc61_Kanf_KpL_TuEE", "a::f::<true, 'a', -15, _, '_, ((),)>"},
           {"_RINvC1a1fFG0_UK8rust_abiRL0_hQL1_hEhE",
            "a::f::<for<'a, 'b> unsafe extern \"rust-abi\" fn(&'b u8, &'a mut u8) -> u8>"},
           {"_RINvC1a1fDG_INtC1a1ThEp1xhNtC1a1UEL_E", "a::f::<dyn for<'a> a::T<u8, x = u8> + a::U>"},
           {"_RINvC1a1fFGzzzzzzzz_EuE", "_RINvC1a1fFGzzzzzzzz_EuE"},
           {"_Run", "_Run"},
           {"_ZThn8_N1a1fEi", "non-virtual thunk to a::f(int)"},
           {"_ZThn8_N1a1fEi@V1", "non-virtual thunk to a::f(int)@V1"},
           {"_Z1fILN1a1KE178EEvPiPS2_PS3_PS4_PS5_PS6_PS7_PS8_", "f<(a::K)178>"},
           {"_Z1fIiE12has_operatorv", "f<int>"}}) {
    CHECK(Demangler().demangle_as_perf(symbol).name == name);
  }
}

TEST_CASE("the bit that marks Thumb code is no part of an address", "[symbols]") {
  CHECK(ElfProbe({.symbols = {{"thumb", 0x301, 8}}, .word_size = 4, .machine = 40}).at(0x300) == "thumb");
}

TEST_CASE("a PLT entry is named after the function that it leads to", "[symbols]") {
  ElfProbe x86_64({.symbols = {{"_init", 0x200, 0}}, .imported = {"puts", "_Znwm"}});
  CHECK(x86_64.at(0x210) == "puts@plt");
  CHECK(x86_64.at(0x22F) == "operator new@plt(unsigned long)");
  ElfProbe aarch64({.imported = {"puts", "free"}, .machine = 183});
  CHECK(aarch64.at(0x210) == "?");
  CHECK(aarch64.at(0x220) == "puts@plt");
  CHECK(aarch64.at(0x230) == "free@plt");
}

TEST_CASE("a return address belongs to the function of its call", "[symbols]") {
  ElfProbe probe(
      {.symbols = {{"dies", 0x300, 0x10}, {"next", 0x310, 0x10}, {"__restore_rt", 0x320, 8}, {"apart", 0x330, 8}}});
  CHECK(probe.at(0x310, true) == "dies");
  CHECK(probe.at(0x338, true) == "apart");
  CHECK(probe.at(0x320, true) == "__restore_rt");
  CHECK(probe.at(0x330, true) == "apart");
}

TEST_CASE("where ranges overlap, the chosen end of the ids counts", "[symbols]") {
  using elf::RangeIndex;
  const std::vector<RangeIndex::Range> ranges{{10, 20, 0}, {20, 40, 0}, {15, 25, 2}, {15, 30, 1}, {50, UINT64_MAX, 3}};
  std::string highest;
  std::string lowest;
  for (std::uint64_t address = 5; address <= 50; address += 5) {
    highest += std::to_string(RangeIndex(ranges, RangeIndex::Winner::highest).find(address).value_or(9));
    lowest += std::to_string(RangeIndex(ranges, RangeIndex::Winner::lowest).find(address).value_or(9));
  }
  CHECK(highest == "9022100993");
  CHECK(lowest == "9000000993");
}

TEST_CASE("a nettrace's native frames are named from their binary, or else listed with its build id", "[symbols]") {
  Sandbox box;
  box.write("t.nettrace",
            LinuxTrace().map(0x7000, "/opt/shop/app", build_id_metadata()).sample({0x7318, 0x7360}).finish());
  CHECK_THAT(box.run("t2s t.nettrace").err,
             has(formatted("no symbols for app (build id {}). --symbols takes", some_build_id)));
  box.write("bin/app", build_elf(elf_program()));
  const Ran ran = box.run("t2s t.nettrace --symbols bin --format folded -o -");
  CHECK(ran.out == "main;solve 1000000\n");
  CHECK_THAT(ran.err, !has("warning") && !has("no symbols"));

  box.write("bin/app", build_elf({.symbols = elf_program().symbols}));
  CHECK_THAT(box.run("t2s top t.nettrace --symbols bin --by line").err, has("no DWARF was found for app"));
}

#ifdef T2S_HAS_DWARF

TEST_CASE("DWARF gives inlined calls and lines, each only if asked", "[symbols]") {
  ElfSpec program = elf_program();
  program.compresses_sections = GENERATE(false, true);
  ElfProbe probe(program);
  CHECK(probe.at(0x318) == "solve(int)");
  probe.module.shows_inlined_calls = true;
  CHECK(probe.at(0x318) == "solve(int);step(int);stir");
  probe.module.wants_lines = probe.adds_scopes = true;
  CHECK(probe.at(0x30F) == "solve(int) app.cpp:11");
  CHECK(probe.at(0x310) == "solve(int) app.cpp:12;step(int) step.h:21");
  CHECK(probe.at(0x31F) == "solve(int) app.cpp:12;step(int) step.h:22;shapes::Mixer::stir step.h:31");
  CHECK(probe.at(0x330) == "solve(int) app.cpp:13");
  CHECK(probe.at(0x330, true) == "solve(int) app.cpp:12;step(int) step.h:21");
  CHECK(probe.at(0x340) == "main app.cpp:41");
  CHECK(probe.at(0x360) == "?");
  probe.module.shows_inlined_calls = false;
  CHECK(probe.at(0x318) == "solve(int) app.cpp:12");
  CHECK(probe.warnings.empty());
}

TEST_CASE("the readable view of a nettrace has inlined calls, even in a function that the trace names", "[symbols]") {
  Sandbox box;
  box.write("app", build_elf(elf_program()));
  LinuxTrace trace;
  trace.map(0x7000, "/opt/shop/app", build_id_metadata()).symbol(0x7300, "_Z5solvei");
  box.write("t.nettrace", trace.sample({0x7318}).finish());
  CHECK(box.succeed("t2s t.nettrace --format folded -o -") == "solve 1000000\n");
  CHECK(box.succeed("t2s t.nettrace --format folded -o - --view readable") ==
        "solve;step;shapes::Mixer::stir 1000000\n");
  CHECK_THAT(box.succeed("t2s top t.nettrace --by line"), has("step.h:31"));
}

TEST_CASE("one address has inlined calls in an unwound raw stack, and none in a chain", "[symbols]") {
  Sandbox box;
  box.write("app", build_elf(elf_program()));
  const std::uint64_t address = 0x70318;
  const std::uint64_t fields = usual_perf_fields | perf_identifier;
  PerfDataBuilder data(
      {{.fields = fields},
       {.name = "page-faults", .config = 2, .fields = fields | perf_registers | perf_stack, .registers = 7U << 6}});
  std::string id;
  for (std::size_t digit = 0; digit < some_build_id.size(); digit += 2)
    id += static_cast<char>(std::stoi(std::string(some_build_id.substr(digit, 2)), nullptr, 16));
  data.text_feature(6, "x86_64").map({.path = "/elsewhere/app", .start = 0x70000, .build_id = id});
  data.sample({.chain = {address}}).sample({.event = 1, .registers = {0, 0x9000, address}, .stack = {0}});
  box.write("perf.data", data.file());
  CHECK(box.succeed("t2s perf.data --format folded -o -") == "solve 1000\n");
  CHECK_THAT(box.succeed("t2s perf.data --metric page-faults --format folded -o -"), has("solve;step;"));
}

TEST_CASE("perf text gains lines and inlined calls, but only from the machine and function that it names",
          "[symbols]") {
  Sandbox box;
  const std::string app = box.write("app", build_elf(elf_program()));
  const auto convert = [&](const std::string& host, std::string_view frames, std::string_view command) {
    box.write("t.txt",
              formatted("# hostname : {}\n# os release : {}\n# arch : {}\napp 1 1.0: 5 cycles:\n{}\n", host,
                        this_machine().os_release, this_machine().architecture, replace_all(frames, "APP", app)));
    return box.succeed(formatted("t2s {} t.txt", command));
  };
  const std::string here = this_machine().host_name;
  const std::string_view frames = "\t318 solve (APP)\n\t330 solve (APP)\n\t348 main (APP)\n";
  const std::string_view readable = "--view readable --format folded -o -";
  CHECK(convert(here, frames, readable) == "main;solve;step;solve;step;shapes::Mixer::stir 5\n");
  CHECK_THAT(convert(here, frames, "top --by line"), has("step.h:31"));
  CHECK(convert(here, frames, "--format folded -o -") == "main;solve;solve 5\n");
  CHECK(convert("elsewhere", frames, readable) == "main;solve;solve 5\n");
  CHECK(convert(here, "\t318 other (APP)\n", readable) == "other 5\n");
  CHECK(convert(here, "\t318 stir (inlined)\n\t318 step (inlined)\n\t318 solve (APP)\n", readable) ==
        "solve;step;shapes::Mixer::stir 5\n");
}

TEST_CASE("the symbols in .gnu_debugdata name a stripped binary", "[symbols]") {
  const std::string inner = build_elf({.symbols = {{"hidden", 0x300, 8}}, .is_debug_file = true});
  std::string packed(lzma_stream_buffer_bound(inner.size()), '\0');
  std::size_t size = 0;
  REQUIRE(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<const std::uint8_t*>(inner.data()),
                                  inner.size(), reinterpret_cast<std::uint8_t*>(packed.data()), &size,
                                  packed.size()) == LZMA_OK);
  CHECK(ElfProbe({.sections = {{".gnu_debugdata", packed.substr(0, size)}}}).at(0x300) == "hidden");
  ElfProbe cut({.exported = {{"exported", 0x310, 8}}, .sections = {{".gnu_debugdata", packed.substr(0, size / 2)}}});
  CHECK(cut.at(0x310) == "exported");
  CHECK_THAT(cut.warnings, has(".gnu_debugdata is damaged"));
}

TEST_CASE("damaged DWARF costs a warning, and the symbols stay", "[symbols]") {
  ElfSpec program = elf_program();
  std::string& section = program.sections[GENERATE(0U, 1U, 2U)].second;
  section.replace(section.size() / 5, npos, section.size() / 2, '\xFF');
  ElfProbe probe(program);
  probe.module.shows_inlined_calls = probe.module.wants_lines = true;
  CHECK(probe.at(0x318) == "solve(int)");
  CHECK_THAT(probe.warnings, has("skipped the inlined calls and lines in ") && has("named/app: "));
}

TEST_CASE("a pipe that an ELF file names as its shared DWARF is not opened", "[symbols]") {
  ElfProbe probe;
  probe.box.succeed("mkfifo pipe");
  ElfSpec program = elf_program();
  program.sections.emplace_back(".gnu_debugaltlink", formatted("{}{}abcd", probe.box.path("pipe"), '\0'));
  probe.box.write("named/app", build_elf(program));
  probe.module.shows_inlined_calls = true;
  CHECK(probe.at(0x318) == "solve(int)");
  CHECK_THAT(probe.warnings, has("pipe (build id 61626364), which was not found"));
}

#endif

}  // namespace t2s::test
