// The .NET runtime's diagnostics protocol. See ipc-protocol.md in dotnet/diagnostics. A connection carries one command.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/record/providers.hpp"

namespace t2s::record {

// Throws a usage error if the providers do not fit in a message.
std::string start_tracing_command(const std::vector<Provider>& providers);
std::string stop_tracing_command(std::uint64_t session);
std::string resume_command();
// From .NET 8. The map starts with all the code that is there already.
std::string enable_perf_map_command();
std::string disable_perf_map_command();

constexpr std::size_t reply_header_size = 20;
// The size of the payload that follows a reply's header.
std::size_t reply_payload_size(std::string_view header);
// The session that a reply to start_tracing_command() gives. Throws an error that explains a refusal.
std::uint64_t session_in_reply(std::string_view reply);

// A runtime that connects to us starts by saying who it is.
constexpr std::size_t greeting_size = 34;
struct Greeting {
  std::string runtime;  // tells apart two runtimes of one pid
  std::int64_t pid = 0;
};
Greeting parse_greeting(std::string_view bytes);

// Throws if the connection ends, stays silent, or the user interrupts.
std::string read_exactly(File& connection, std::size_t size, std::chrono::milliseconds timeout);
// For a command whose reply is only a result code.
bool is_obeyed(File& connection, const std::string& command, std::chrono::milliseconds timeout);
// Afterwards the connection carries the trace.
std::uint64_t start_session(File& connection, const std::vector<Provider>& providers,
                            std::chrono::milliseconds timeout);

}  // namespace t2s::record
