// The JIT's record of which IL each stretch of one compiled method came from. Each tier of a method has its own.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace t2s {

class IlMap {
 public:
  // The runtime puts these where an IL offset would be.
  static constexpr std::uint32_t no_mapping = 0xFFFFFFFF;
  static constexpr std::uint32_t prolog = 0xFFFFFFFE;
  static constexpr std::uint32_t epilog = 0xFFFFFFFD;

  // An entry lasts up to the next higher native offset.
  struct Entry {
    std::uint32_t native = 0;
    std::uint32_t il = 0;
  };

  // The entries are in the runtime's order, which is by IL offset.
  explicit IlMap(std::vector<Entry> entries);

  // The start of the statement that a thread was in, if it was found at that offset in the compiled code.
  [[nodiscard]] std::optional<std::uint32_t> il_offset_at(std::uint64_t native, bool is_return_address) const;

 private:
  void keep_one_for_each_offset();
  void assign_glue_to_statements();

  // By native offset. Each has a true IL offset, or else `no_mapping`.
  std::vector<Entry> entries_;
};

}  // namespace t2s
