#include "support/catch.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/recent_map.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {

TEST_CASE("a cursor reads little-endian numbers, and names the place where bytes run out", "[base]") {
  const std::string bytes = ByteWriter().u16(0x1234).varint(UINT64_MAX).u8(7).str();
  ByteCursor cursor(bytes, 100);
  CHECK(cursor.u16() == 0x1234);
  CHECK(cursor.varint() == UINT64_MAX);
  CHECK_THROWS_WITH(cursor.u32(), "at byte 112: expected 4 more bytes, but the record has only 1");
  CHECK_THROWS_WITH(cursor.c_string(), has("has no end"));
  CHECK_THROWS_WITH(ByteCursor(std::string(11, '\xFF')).varint(), has("past ten bytes"));
}

TEST_CASE("recent answers are remembered by their whole key, until they are forgotten", "[base]") {
  RecentMap<int> recent;
  int look_ups = 0;
  const auto find = [&](std::uint64_t key) { return recent.find_or_look_up(key, [&] { return ++look_ups; }); };
  CHECK(find(0) == 1);
  CHECK(find(1) == 2);
  CHECK(find(0) == 1);
  CHECK(find(1ULL << 40) == 3);
  recent.forget_all();
  CHECK(find(1) == 4);
}

TEST_CASE("every byte of a text counts for its fingerprint, and its place in memory does not", "[base]") {
  for (const std::size_t size : {16U, 240U, 241U, 1024U, 2100U}) {
    const std::string text(size, 'a');
    const PairKey fingerprint = fingerprint_of(text);
    CHECK(fingerprint_of(std::string_view("-" + text).substr(1)) == fingerprint);
    for (std::size_t place = 0; place < size; ++place) {
      std::string changed = text;
      changed[place] = 'b';
      REQUIRE_FALSE(fingerprint_of(changed) == fingerprint);
    }
  }
}

TEST_CASE("ticks become nanoseconds exactly, however many there are", "[base]") {
  const TickClock clock(1000, 14'318'180);
  CHECK(clock.time_of(1000 + 14'318'180ULL * 86'400 + 7'159'090) == 86'400'500'000'000);
  CHECK(clock.time_of(999) == -69);
  CHECK_FALSE(clock.time_of(INT64_MAX));
  CHECK(TickClock(0, 900'000'000'000).time_of(600'000'000'000) == 666'666'666);
  CHECK_THROWS_WITH(TickClock(0, 0), has("impossible clock"));
  CHECK_THROWS_WITH(add_weights(limits::magnitude - 1, 1), has("limit"));
}

TEST_CASE("invalid text becomes replacement characters", "[base]") {
  CHECK(valid_utf8("a\xE6\x97") == "a\uFFFD");
  CHECK(valid_utf8("\xED\xA0\x80|\xC0\xAF") == "\uFFFD|\uFFFD");
  std::string text;
  append_utf16_as_utf8(utf8_to_utf16("Größe 計算 😀") + std::string("\x00\xD8", 2), text);
  CHECK(text == "Größe 計算 😀\uFFFD");
  text.clear();
  append_utf16_as_utf8(ByteWriter().u16(0xD83D).u16('a').u16(0xDE00).u16(0xD83D).u16(0xD83D).u16(0xDE00).str(), text);
  CHECK(text == "\uFFFDa\uFFFD\uFFFD😀");
  CHECK(printable("a\x1b[31m\n\xC2\x9B") == R"(a\x1b[31m\x0a\x9b)");
  CHECK(clip_back("計算する", 5) == "計算…");
}

TEST_CASE("times, sizes and percentages are read as people type them", "[base]") {
  CHECK(parse_duration("1.5s") == 1'500'000'000);
  CHECK(parse_duration("200ms") == 200'000'000);
  CHECK(parse_duration("00:01:10") == 70'000'000'000);
  CHECK(parse_duration("1:00:00:00") == 86'400'000'000'000);
  CHECK(parse_size("10MB") == 10'000'000);
  CHECK(parse_size("1.5kib") == 1536);
  CHECK(parse_percent("0.5%") == 0.5);
  for (const char* bad : {"", "5", "-1s", "1.2.3s", "1parsec", "99999999999h"})
    CHECK_THROWS_WITH(parse_duration(bad), has("not a time"));
  for (const char* bad : {"0", "MB", "10 furlongs"}) CHECK_THROWS_WITH(parse_size(bad), has("not a size"));
  CHECK_THROWS_WITH(parse_percent("101"), has("not a percentage"));
  CHECK(parse_decimal("1.25e2", 0) == 125);
  CHECK(parse_decimal("0.0005", 3) == 1);
}

TEST_CASE("quantities are rounded to three digits", "[base]") {
  CHECK(format_duration(999) == "999 ns");
  CHECK(format_duration(999'600) == "1.00 ms");
  CHECK(format_size(12'345'678) == "12.3 MB");
  CHECK(format_count(1'234'567, "sample") == "1,234,567 samples");
  CHECK(format_decimal(1050, 3) == "1.05");
}

TEST_CASE("interning gives dense ids that survive growth", "[base]") {
  TextTable table;
  for (std::uint32_t id = 0; id < 1000; ++id) REQUIRE(table.intern(std::to_string(id)) == id);
  CHECK(table.intern("17") == 17);
  CHECK(table[999] == "999");
  CHECK(table.size() == 1000);
}

}  // namespace t2s::test
