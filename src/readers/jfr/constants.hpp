// The constants of a chunk: its threads, stacks, methods, classes and strings. Only their places are kept, and one is
// decoded when an event needs it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "chunk.hpp"
#include "metadata.hpp"

namespace t2s::jfr {

class Constants {
 public:
  Constants(const Chunk& chunk, const Metadata& metadata);

  // The constants that come before a fault are kept.
  void add_checkpoint(ByteCursor event);

  // The constant that a field refers to, if the chunk has it.
  std::optional<Record> follow(const Record& record, Key key);
  // A string, or the name of what the field refers to, such as a class. Empty if there is none.
  std::string text(const Record& record, Key key) { return text(record, record.type().field(key), 0); }
  // Whether so much was decoded that nothing more will be.
  [[nodiscard]] bool is_exhausted() const { return allowance_ < 0; }

 private:
  [[nodiscard]] std::optional<ByteCursor> find(const Type& type, std::uint64_t key) const;
  std::string text(const Record& record, const Field* field, int depth);
  Record decode(const Type& type, ByteCursor bytes);
  void charge(std::uint64_t start, const ByteCursor& end);

  const Chunk& chunk_;
  const Metadata& metadata_;
  InternTable<PairKey> keys_;
  std::vector<std::uint64_t> offsets_;
  // Many small constants can refer to one large one, so the bytes that are decoded are counted.
  std::int64_t allowance_;
};

}  // namespace t2s::jfr
