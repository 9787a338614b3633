#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s {

// What ties an image to the one PDB that was built with it.
struct PdbIdentity {
  std::string name;  // the file's name as a trace gives it: not to be trusted
  std::string guid;  // 32 upper-case hexadecimal digits
  std::uint32_t age = 0;

  // A portable PDB has no age, and symbol stores file it under this one.
  static constexpr std::uint32_t portable_age = 0xFFFFFFFF;
  [[nodiscard]] PdbIdentity as_portable() const { return {name, guid, portable_age}; }
  [[nodiscard]] bool is_portable() const { return age == portable_age; }

  bool operator==(const PdbIdentity&) const = default;
  bool operator<(const PdbIdentity& other) const {
    return std::tie(name, guid, age) < std::tie(other.name, other.guid, other.age);
  }
};

// Reads 16 bytes and gives their digits in their printed order.
std::string read_guid(ByteCursor& bytes);

}  // namespace t2s
