#include <random>
#include <string>
#include <vector>

#include "name_checks.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/names/compiler_numbers.hpp"

namespace t2s::test {
namespace {

const std::vector<std::string_view> name_fragments = split(
    "<~>~(~)~[~]~{~}~.~::~:~+~/~ ~`~`1~'~!~!!0~$~@1~,~&~a~Ab~7~<A>d__1~<A>b__0~<>c~.ctor~get_A~operator~x deleting d~"
    ".func1~.isra.0~$LT$~$$Lambda~L~;~_R~Nv~B_~C1a~I~T~E~JS:~py::~x.py~ - ~class ~pMT: ~System.~IAb~é",
    '~');

}  // namespace

TEST_CASE("an imported name may hold its module and signature", "[symbols]") {
  const ReadableName known =
      readable_name({.name = "My App!Shop.Cart.Add(int32)", .module = "My App", .name_has_module = true});
  CHECK(known.name == "Shop.Cart.Add");
  CHECK(known.signature == "(int)");
  CHECK(readable("libc`read").name == "read");
  CHECK(readable("libc`read").module == "libc");
  CHECK(readable("operator!=").name == "operator!=");
}

TEST_CASE("markers, groups and unnamed frames keep their names", "[symbols]") {
  CHECK(readable("List`1[System.Int32]", FrameKind::marker).name == "List`1[System.Int32]");
  CHECK(readable("std::vector<int>", FrameKind::group).name == "std::vector<int>");
  FrameTable frames;
  CHECK(readable_name(frames[frames.unnamed("libc", FrameKind::native)]).name == "libc!?");
}

TEST_CASE("names that differ only in the compiler's numbers have one key", "[symbols]") {
  const std::vector<std::pair<std::string_view, std::string_view>> same{
      {"App!Cart+<Load>d__2.MoveNext()", "App!Cart+<Load>d__13.MoveNext()"},
      {"Cart+<>c__DisplayClass6_0.<Sum>b__1", "Cart+<>c__DisplayClass7_0.<Sum>b__1"},
      {"Cart+<>c.<Sum>b__6_1", "Cart+<>c.<Sum>b__7_1"},
      {"Cart.<Sum>g__Add|6_0(pMT: 0x7f12)", "Cart.<Sum>g__Add|7_0(pMT: 0x7fab)"},
      {"<A>F12AB__Hidden.Go", "<A>F34CD__Hidden.Go"},
      {"Cart+sum@12-1.Invoke", "Cart+sum@14.Invoke"},
      {"jit!JS:sum /a/app.js:6:19", "jit!JS:sum /b/app.js:7:19"},
      {"main::{lambda()#1}::operator()", "main::{lambda()#2}::operator()"},
      {"parse.part.3", "parse.part.11"},
      {"_RNvCs1234_4mill4main", "_RNvCsabc_4mill4main"},
      {"Cart$$Lambda$14/0x0800c0.run", "Cart$$Lambda$15/0x0800f8.run"}};
  for (const auto& [before, after] : same) CHECK(without_compiler_numbers(before) == without_compiler_numbers(after));
  const std::vector<std::pair<std::string_view, std::string_view>> different{
      {"sha1", "sha256"},
      {"Cart.Add(int32)", "Cart.Add(int64)"},
      {"Cart+<>c.<Sum>b__6_0", "Cart+<>c.<Sum>b__6_1"},
      {"A!Cart.Add", "B!Cart.Add"},
      {"JS:sum /a/app.js:6:19", "JS:sum /a/lib.js:6:19"},
      {"parse", "parse.cold"}};
  for (const auto& [one, other] : different) CHECK(without_compiler_numbers(one) != without_compiler_numbers(other));
}

TEST_CASE("any text has a readable name that is neither empty nor much longer", "[symbols]") {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string name;
    for (auto count = 1 + random() % 10; count > 0; --count) name += name_fragments[random() % name_fragments.size()];
    const FrameKind kind = round % 2 == 0 ? FrameKind::plain : FrameKind::managed;
    const std::size_t length = readable(name, kind).name.size();
    if (length == 0 || length > 4 * name.size() + 20 || without_compiler_numbers(name).size() > 2 * name.size() + 20)
      FAIL(name);
  }
  // A Rust symbol whose type is a pair of the type before it, 29 times over, stands for gigabytes.
  std::string doubling = "_RNvMC1a" + std::string(29, 'T') + "h";
  for (int level = 29; level > 0; --level) {
    const int offset = 6 + level - 1;
    doubling += std::string("B") + static_cast<char>(offset < 10 ? '0' + offset : 'a' + offset - 10) + "_E";
  }
  CHECK(readable(doubling + "1f").name == doubling + "1f");
  CHECK(readable("_RNvMC1aTThB7_EB6_E1f").name == "<((u8, u8), (u8, u8))>::f");
  const std::string deep = "_R" + std::string(limits::name_bytes / 4, 'I');
  CHECK(readable(deep).name == deep);
}

}  // namespace t2s::test
