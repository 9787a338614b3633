// Numbers as people read and type them. Sizes are decimal (1 MB is 1,000,000 bytes), the safe side of a mail limit.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"

namespace t2s {

std::string format_count(std::uint64_t count);                         // 12,345
std::string format_count(std::uint64_t count, std::string_view noun);  // 1 sample, 2 samples, 2 processes
std::string format_duration(Nanos duration);                           // 1.23 s
std::string format_size(std::uint64_t bytes);                          // 4.56 MB
std::string format_share(Weight part, Weight total);                   // 12.3%
// 2026-03-01T10:00:00Z, or nothing for a time that no recording can have.
std::string format_date(std::uint64_t seconds_since_1970);
// value / 10^decimals, exactly and with no trailing zeros.
std::string format_decimal(std::int64_t value, int decimals);

double percent_of(Weight part, Weight total);
std::int64_t power_of_ten(int exponent);

// These throw a usage error that says what is expected.
Nanos parse_duration(std::string_view text);  // 1.5s, 200ms, 00:00:10
std::uint64_t parse_size(std::string_view text);
double parse_percent(std::string_view text, std::int64_t most = 100);

}  // namespace t2s
