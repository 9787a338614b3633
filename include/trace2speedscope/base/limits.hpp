// Bounds on untrusted input, each far above what real traces bring. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace t2s::limits {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::uint64_t gibibyte = 1024 * mebibyte;

constexpr std::size_t stack_depth = 200'000;
constexpr std::size_t name_bytes = mebibyte;
constexpr std::size_t line_bytes = 16 * mebibyte;
constexpr std::size_t block_bytes = 64 * mebibyte;
constexpr std::size_t json_depth = 64;
constexpr std::size_t listed_frames = 4'000'000;
constexpr std::size_t event_kinds = 4096;
constexpr std::uint32_t repetitions = 10'000;
constexpr std::size_t config_bytes = mebibyte;
constexpr std::size_t config_key_parts = 16;
constexpr int container_nesting = 4;
constexpr std::size_t archive_members = 100'000;
constexpr std::uint64_t spooled_bytes = 64 * gibibyte;

// Past the allowance, compressed data may grow by no more than the ratio.
constexpr std::uint64_t inflation_allowance = 128 * mebibyte;
constexpr std::uint64_t inflation_ratio = 600;

// Times and total weights stay below this (73 years in nanoseconds), so that a sum of three cannot overflow.
constexpr std::int64_t magnitude = std::int64_t{1} << 61;

}  // namespace t2s::limits
