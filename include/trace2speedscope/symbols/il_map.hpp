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
  explicit IlMap(const std::vector<Entry>& entries);

  // Says that the code was not optimised, so that it follows the order of the IL even within an entry.
  void set_unoptimised() { is_unoptimised_ = true; }

  // An offset in the statement that a thread was in, if it was found at that offset in the compiled code.
  [[nodiscard]] std::optional<std::uint32_t> il_offset_at(std::uint64_t native, bool is_return_address) const;

 private:
  struct Stretch : Entry {
    std::uint32_t il_size = 0;  // up to the next IL offset in the map; 0 for the last, and for the JIT's own code
  };

  void measure_statements();
  void keep_one_for_each_offset();
  void assign_glue_to_statements();

  // By native offset. Each has a true IL offset, or else `no_mapping`.
  std::vector<Stretch> entries_;
  bool is_unoptimised_ = false;
};

}  // namespace t2s
