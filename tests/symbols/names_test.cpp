#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/specimens.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/symbol_finder.hpp"
#include "trace2speedscope/symbols/undecorate_msvc.hpp"

namespace t2s::test {
namespace {

std::string name_at(const Pdb& pdb, std::uint32_t offset) {
  return pdb.find(offset) == nullptr ? "none" : pdb.find(offset)->name;
}

}  // namespace

TEST_CASE("Microsoft's decorated names give their qualified name, or stay as they are", "[symbols]") {
  CHECK(undecorate_msvc("?run@Engine@app@@QEAAXXZ") == "app::Engine::run");
  CHECK(undecorate_msvc("??1?$vector@HV?$allocator@H@std@@@std@@QEAA@XZ") ==
        "std::vector<int, class std::allocator<int>>::~vector<int, class std::allocator<int>>");
  CHECK(undecorate_msvc("??$find@PEBD$0BA@@text@@YAXXZ") == "text::find<char const *, 16>");
  CHECK(undecorate_msvc("??RLess@@QBE_NXZ") == "Less::operator()");
  CHECK(undecorate_msvc("?f@?A0x1234@@YAXXZ") == "`anonymous namespace'::f");
  CHECK(undecorate_msvc("_WinMain@16") == "WinMain");
  CHECK(undecorate_msvc("@fast@4") == "fast");
  for (const char* odd : {"_start", "?", "?x@?1??f@@YAXXZ@4HA", "?a@9@"}) CHECK(undecorate_msvc(odd) == odd);
}

TEST_CASE("mangled C++ and Rust names read as perf prints them", "[symbols]") {
  CHECK(demangle("_ZNK4shop4CartltERKS0_") == "shop::Cart::operator<");
  CHECK(demangle("_ZN12_GLOBAL__N_14stepEi.cold") == "(anonymous namespace)::step");
  CHECK(demangle("_Z3maxIiET_S0_S0_") == "max<int>");
  CHECK(demangle("_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE") == "core::ptr::drop<T>");
  CHECK(demangle("_Zebra") == "_Zebra");
}

TEST_CASE("a Rust name that perf has half demangled loses its escapes and hash", "[symbols]") {
  CHECK(demangle("_$LT$mill..Stone$u20$as$u20$core..ops..Deref$GT$::run::h0123456789abcdef") ==
        "<mill::Stone as core::ops::Deref>::run");
  CHECK(demangle("mill::grind::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef") == "mill::grind::{{closure}}");
  CHECK(demangle("mill::main::hfedcba9876543210.llvm.42") == "mill::main");
  for (const char* other : {"hash::h264", "main::$_0::operator()", "f<int...>::g", "_RNvCs1234_4mill4main"})
    CHECK(demangle(other) == other);
}

TEST_CASE("the parameters of a C++ name tell its overloads apart", "[symbols]") {
  Demangler demangler;
  CHECK(demangler.demangle("_ZN4shop5scaleEi").parameters == "(int)");
  CHECK(demangler.demangle("_ZN4shop5scaleEd.isra.0").parameters == "(double)");
  CHECK(demangler.demangle("_ZNK4shop4CartclEPKc").parameters == "(char const*) const");
  CHECK(demangler.demangle("_ZN4shop5countE").parameters.empty());
}

TEST_CASE("many slow names end at the limit on demangling, and many ordinary ones do not", "[symbols]") {
  std::string slow = "_Z1f1XIiiE";
  for (const char level : std::string_view("0123456789AB")) slow += replace_all("S_IS#_S#_E", "#", {&level, 1});
  Demangler demangler;
  const auto demangle_slow_names = [&] {
    for (int count = 0; count < 2000; ++count) demangler.demangle(slow);
  };
  CHECK_THROWS_WITH(demangle_slow_names(), has("over the limit of 128 MiB"));

  Demangler other;
  std::size_t demangled = 0;
  for (int count = 0; count < 100'000; ++count) {
    if (other.demangle("_ZNSt6vectorIN4shop4ItemESaIS1_EE9push_backERKS1_").name.ends_with("::push_back")) ++demangled;
  }
  CHECK(demangled == 100'000);
}

TEST_CASE("a mangled name that stands for terabytes stays as it is", "[symbols]") {
  const auto doubling = [](std::string_view levels) {
    std::string types;
    for (const char level : levels) types += replace_all("S_IS#_S#_E", "#", {&level, 1});
    return types;
  };
  CHECK(demangle("_Z1f1XIiiE" + doubling("0123456")) == "f");
  const std::string huge = doubling("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  std::string packs = "_Z1fIJ" + std::string(100, 'i') + "EEv";
  for (int level = 0; level < 7; ++level) packs += "Dp1XIT_";
  for (const std::string& crafted :
       {"_Z1f1XIiiE" + huge, "_Z1fIJEEvDp1YI1XIiiE" + huge + "T_E", "_Z1f1XIiiEDv999_i" + huge, packs + "EEEEEEE"}) {
    CHECK(demangle(crafted) == crafted);
  }
  CHECK(demangle("_ZNSt4pairIKN3t2s7StackIdESt6vectorIS1_SaIS1_EEEC1IJRS2_EJLm0EEJEJEEERSt5tupleIJDpT_EERS9_IJDpT1_EE"
                 "St12_Index_tupleIJXspT0_EEESI_IJXspT2_EEE")
            .starts_with("std::pair<t2s::StackId const, std::vector<"));
}

TEST_CASE("a PDB gives the procedure that holds an offset, or else the public below it", "[symbols]") {
  const MsfFile file(memory_storage(build_pdb(3, {{0x1000, 0x10, "b"}, {0x1000, 0x10, "a"}, {0x2000, 0, "pub"}})));
  CHECK(file.identity().guid == some_guid_text);
  CHECK(file.identity().age == 3);
  const Pdb pdb(file);
  CHECK(name_at(pdb, 0x100F) == "a");
  CHECK(name_at(pdb, 0x1010) == "none");
  CHECK(name_at(pdb, 0x8FFF) == "pub");
  CHECK(name_at(pdb, 0x9000) == "none");
}

TEST_CASE("an image that was rearranged is looked up through its map", "[symbols]") {
  const Pdb pdb(
      MsfFile(memory_storage(build_pdb(1, {{0x1000, 0x40, "f"}}, {{0x1000, 0}, {0x5000, 0x1020}, {0x5020, 0}}))));
  CHECK(name_at(pdb, 0x1000) == "none");
  CHECK(name_at(pdb, 0x501F) == "f");
  CHECK(name_at(pdb, 0x5020) == "none");
}

TEST_CASE("symbol paths have the syntax of _NT_SYMBOL_PATH", "[symbols]") {
  SymbolOptions options{{R"(C:\flat;SRV*C:\near*https://one.example/s/;srv*https://two.example)",
                         "cache*/c;symsrv*symsrv.dll*http://three.example"},
                        "/default"};
  const SymbolPath path = parse_symbol_path(options);
  std::vector<std::string> servers;
  for (const SymbolServer& server : path.servers) servers.push_back(server.url + " " + server.cache);
  CHECK(join(servers, ", ") ==
        R"(https://one.example/s C:\near, https://two.example /default, http://three.example /c)");
  CHECK(path.folders.front() == R"(C:\flat)");
  options.offline = true;
  CHECK(parse_symbol_path(options).servers.empty());
  CHECK(parse_symbol_path(options).folders == path.folders);
}

}  // namespace t2s::test
