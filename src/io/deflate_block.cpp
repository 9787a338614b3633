#include "deflate_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace t2s {
namespace {

constexpr std::size_t end_of_block = 256;
constexpr std::size_t literal_and_length_symbols = 286;
constexpr std::size_t distance_symbols = 30;
constexpr std::size_t shortest_match = 3;
constexpr unsigned longest_code = 15;

// Deflate fills each byte from its lowest bit.
struct Bits {
  std::uint32_t value = 0;
  std::uint32_t count = 0;

  [[nodiscard]] Bits then(Bits next) const { return {value | next.value << count, count + next.count}; }
};

// A length or a distance is a symbol for its highest bits, and then the rest of its bits as they are.
struct RangeSymbol {
  std::uint32_t symbol;
  Bits rest;
};

RangeSymbol split_number(std::uint32_t number, std::uint32_t symbol_bits) {
  const std::uint32_t rest = std::max<std::uint32_t>(std::bit_width(number), symbol_bits + 1) - symbol_bits - 1;
  return {(rest << symbol_bits) + (number >> rest), {number & ((1U << rest) - 1), rest}};
}

RangeSymbol length_symbol(std::size_t length) {
  if (length == DeflateToken::longest_match) return {literal_and_length_symbols - 1, {}};
  RangeSymbol split = split_number(static_cast<std::uint32_t>(length - shortest_match), 2);
  split.symbol += end_of_block + 1;
  return split;
}

RangeSymbol distance_symbol(std::uint32_t distance) { return split_number(distance - 1, 1); }

// Huffman's construction. The inner nodes are numbered after the symbols, each above its children.
std::vector<std::uint32_t> huffman_lengths(const std::vector<std::uint32_t>& counts) {
  using Node = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> rarest;
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) rarest.emplace(counts[symbol], symbol);
  }
  std::vector<std::size_t> parents(counts.size());
  while (rarest.size() > 1) {
    std::uint64_t sum = 0;
    for (int child = 0; child < 2; ++child, rarest.pop()) {
      sum += rarest.top().first;
      parents[rarest.top().second] = parents.size();
    }
    rarest.emplace(sum, parents.size());
    parents.push_back(0);
  }
  std::vector<std::uint32_t> depths(parents.size());
  for (std::size_t node = parents.size(); node-- > 0;)
    depths[node] = parents[node] == 0 ? 0 : depths[parents[node]] + 1;
  depths.resize(counts.size());
  return depths;
}

Bits reversed(std::uint32_t code, std::uint32_t length) {
  Bits bits{0, length};
  for (std::uint32_t bit = 0; bit < length; ++bit) bits.value |= (code >> bit & 1) << (length - 1 - bit);
  return bits;
}

// By symbol. A reader works out the same codes from their lengths alone.
std::vector<Bits> codes_for(std::vector<std::uint32_t> counts) {
  // A code needs two symbols, even where fewer are used.
  for (std::size_t symbol = 0; symbol < 2; ++symbol) counts[symbol] = std::max(counts[symbol], 1U);
  std::vector<std::uint32_t> lengths = huffman_lengths(counts);
  while (*std::max_element(lengths.begin(), lengths.end()) > longest_code) {
    for (std::uint32_t& count : counts) count = (count + 1) / 2;
    lengths = huffman_lengths(counts);
  }
  std::vector<Bits> codes(counts.size());
  std::uint32_t next = 0;
  for (std::uint32_t length = 1; length <= longest_code; ++length, next *= 2) {
    for (std::size_t symbol = 0; symbol < codes.size(); ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = reversed(next++, length);
    }
  }
  return codes;
}

// It stores eight bytes at a time, so the buffer needs that many to spare.
class BitWriter {
 public:
  explicit BitWriter(char* out) : out_(out) {}

  void put(Bits bits) {
    held_ |= std::uint64_t{bits.value} << count_;
    count_ += bits.count;
    std::memcpy(out_, &held_, sizeof held_);
    out_ += count_ / 8;
    held_ >>= count_ & ~7U;
    count_ %= 8;
  }
  void fill_byte() { put({0, (8 - count_) % 8}); }
  [[nodiscard]] char* end() const { return out_; }

 private:
  char* out_;
  std::uint64_t held_ = 0;
  std::uint32_t count_ = 0;
};

// The lengths of the codes are themselves coded. Here each takes four bits, and the symbols for repeats go unused.
void put_block_header(const std::vector<Bits>& literals, const std::vector<Bits>& distances, BitWriter& out) {
  constexpr std::uint32_t dynamic_codes = 2;
  constexpr std::uint32_t repeat_symbols = 3;
  constexpr std::uint32_t header_symbols = repeat_symbols + longest_code + 1;
  out.put(Bits{0, 1}.then({dynamic_codes, 2}));
  out.put(Bits{literal_and_length_symbols - 257, 5}.then({distance_symbols - 1, 5}).then({header_symbols - 4, 4}));
  for (std::uint32_t symbol = 0; symbol < header_symbols; ++symbol) out.put({symbol < repeat_symbols ? 0U : 4U, 3});
  for (const std::vector<Bits>* codes : {&literals, &distances}) {
    for (const Bits code : *codes) out.put(reversed(code.count, 4));
  }
}

}  // namespace

std::string deflate_block(std::span<const DeflateToken> tokens) {
  std::vector<std::uint32_t> literal_counts(literal_and_length_symbols);
  std::vector<std::uint32_t> distance_counts(distance_symbols);
  literal_counts[end_of_block] = 1;
  for (const DeflateToken token : tokens) {
    if (token.distance == 0) {
      ++literal_counts[token.value];
    } else {
      ++literal_counts[length_symbol(token.value).symbol];
      ++distance_counts[distance_symbol(token.distance).symbol];
    }
  }
  const std::vector<Bits> literals = codes_for(std::move(literal_counts));
  const std::vector<Bits> distances = codes_for(std::move(distance_counts));

  constexpr std::size_t most_token_bytes = 6;
  constexpr std::size_t room_for_framing = 256;
  std::string block(most_token_bytes * tokens.size() + room_for_framing, '\0');
  BitWriter out(block.data());
  put_block_header(literals, distances, out);
  for (const DeflateToken token : tokens) {
    if (token.distance == 0) {
      out.put(literals[token.value]);
    } else {
      const RangeSymbol length = length_symbol(token.value);
      const RangeSymbol distance = distance_symbol(token.distance);
      out.put(literals[length.symbol].then(length.rest));
      out.put(distances[distance.symbol].then(distance.rest));
    }
  }
  out.put(literals[end_of_block]);
  // An empty stored block brings the stream to a whole byte: three bits of header, a length of zero and its complement.
  out.put({0, 3});
  out.fill_byte();
  out.put(Bits{0, 16}.then({0xFFFF, 16}));
  block.resize(static_cast<std::size_t>(out.end() - block.data()));
  return block;
}

}  // namespace t2s
