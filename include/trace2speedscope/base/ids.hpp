// Typed 32-bit handles. Each is a position in one table, so that hot loops compare integers and never text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace t2s {

enum class StringId : std::uint32_t { empty };
enum class FrameId : std::uint32_t { invalid = UINT32_MAX };
enum class StackId : std::uint32_t { root, dropped = UINT32_MAX };
enum class ProcessId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class MetricId : std::uint32_t {};

// Time since the trace began. There is no floating-point time.
using Nanos = std::int64_t;
using Weight = std::int64_t;

template <class Id>
constexpr std::uint32_t index_of(Id id) {
  static_assert(std::is_enum_v<Id>);
  return static_cast<std::uint32_t>(id);
}

template <class Id>
constexpr Id id_at(std::size_t index) {
  return static_cast<Id>(static_cast<std::uint32_t>(index));
}

}  // namespace t2s
