// What `record` adds to a nettrace, and how it packs several. The recorder and the reader both go by this file, and so
// do kept recordings: a later release may add events, and fields at the end of one, but may change nothing else.
//
// The notes are events of a provider of our own, after the last whole block. Other tools show them or pass them over.
// A string is UTF-16 with a closing zero, and a number is an i64 that is negative if it is not known.
#pragma once

#include <cstdint>
#include <string_view>

namespace t2s::recorder_notes {

constexpr std::string_view provider = "trace2speedscope";

constexpr std::uint32_t recording_event = 1;  // the words of --events, divided by commas
constexpr std::uint32_t process_event = 2;    // name | application | parent's pid | CPU time in nanoseconds
constexpr std::uint32_t thread_event = 3;     // tid | name | CPU time in nanoseconds

// A recording of several processes is a zip archive of "process-1-4711.nettrace" and so on: the order in which they
// started, and the pid. Their headers have the same origin of time.
constexpr std::string_view member_prefix = "process-";
constexpr std::string_view member_suffix = ".nettrace";

}  // namespace t2s::recorder_notes
