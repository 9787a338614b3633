// What we compress is read back by zlib.
#include <zlib.h>

#include <random>

#include "io/event_matches.hpp"
#include "support/catch.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/deflate.hpp"

namespace t2s::test {
namespace {

std::string timeline_text(std::size_t size) {
  std::mt19937 random(1);
  std::string text;
  for (std::uint64_t time = 1; text.size() < size; time += random() % 9'000'000) {
    for (auto events = 1 + random() % 20; events > 0; --events)
      text += formatted(R"(,{{"type":"{}","frame":{},"at":{}}})", events > 8 ? 'C' : 'O', random() % 300, time);
  }
  return text;
}

// It repeats at long range, which only zlib's search finds.
std::string listed_stacks(std::size_t size) {
  std::mt19937 random(2);
  std::string text;
  while (text.size() < size) {
    const auto first = random() % 20;
    for (unsigned depth = 0; depth < 60; ++depth) text += formatted("{},", (first + 1) * depth % 977);
  }
  return text;
}

std::string gzip_in_parts(std::string_view text, unsigned jobs, std::size_t part) {
  std::string packed;
  const auto sink = gzip_sink(function_sink([&](std::string_view bytes) { packed += bytes; }), jobs);
  for (std::size_t start = 0; start < text.size(); start += part) sink->write(text.substr(start, part));
  sink->finish();
  return packed;
}

std::size_t size_from_zlib(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> packed(size);
  REQUIRE(compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) == Z_OK);
  return size;
}

// One member, as the viewer needs, and a sound checksum.
bool inflates_to(std::string packed, std::string_view text, int window_bits) {
  std::string plain(text.size() + 1, '\0');
  z_stream stream{};
  inflateInit2(&stream, window_bits);
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_out = static_cast<uInt>(plain.size());
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
  plain.resize(stream.total_out);
  inflateEnd(&stream);
  return is_whole && plain == text;
}

bool block_inflates_to(std::span<const DeflateToken> tokens, std::string_view text) {
  const std::string empty_last_block("\3\0", 2);
  return inflates_to(deflate_block(tokens) + empty_last_block, text, -MAX_WBITS);
}

}  // namespace

TEST_CASE("a long gzip stream is the same on any number of threads, and about as small as zlib's", "[io]") {
  constexpr std::size_t chunk = std::size_t{2} << 20;
  const std::string timeline = timeline_text(3 * chunk);
  for (const std::string& text : {timeline, timeline.substr(0, 2 * chunk), listed_stacks(chunk + 9) + timeline}) {
    const std::string packed = gzip_in_parts(text, 1, text.size());
    CHECK(inflates_to(packed, text, MAX_WBITS + 16));
    CHECK((gzip_in_parts(text, 3, 70'001) == packed));
    CHECK(packed.size() <= size_from_zlib(text) * 105 / 100);
  }
  CHECK(inflates_to(gzip_in_parts("", 2, 1), "", MAX_WBITS + 16));
}

TEST_CASE("the matches of a timeline take less room than zlib's, and those of any text spell it", "[io]") {
  std::vector<DeflateToken> tokens;
  const std::string timeline = timeline_text(500'000);
  find_event_matches(timeline, tokens);
  CHECK(deflate_block(tokens).size() < size_from_zlib(timeline));

  std::mt19937 random(3);
  std::string noise;
  while (noise.size() < 100'000) noise += static_cast<char>(random());
  for (const std::string& text : {timeline, noise + noise.substr(70'000), std::string(5000, 'a'), std::string("7")}) {
    find_event_matches(text, tokens);
    CHECK(block_inflates_to(tokens, text));
  }
}

TEST_CASE("a deflate block holds every length and distance, and symbols of very unequal counts", "[io]") {
  std::vector<DeflateToken> tokens;
  std::string text;
  // Counts that grow as Fibonacci's numbers would give codes of over 15 bits.
  for (std::size_t byte = 0, count = 1, next = 2; byte < 22; ++byte, count = std::exchange(next, next + count)) {
    tokens.insert(tokens.end(), count, {static_cast<std::uint16_t>(byte), 0});
    text.append(count, static_cast<char>(byte));
  }
  CHECK(block_inflates_to(tokens, text));
  for (std::size_t distance = DeflateToken::farthest_match; distance > 0; distance -= 1 + distance / 300) {
    const std::size_t length = 3 + tokens.size() / 2 % 256;
    for (std::size_t index = 0; index < length; ++index) text += text[text.size() - distance];
    text += static_cast<char>(distance);
    tokens.push_back({static_cast<std::uint16_t>(length), static_cast<std::uint16_t>(distance)});
    tokens.push_back({static_cast<std::uint8_t>(distance), 0});
  }
  CHECK(block_inflates_to(tokens, text));
}

}  // namespace t2s::test
