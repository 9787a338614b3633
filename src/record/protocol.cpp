#include "trace2speedscope/record/protocol.hpp"

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::literals;

constexpr std::string_view magic = "DOTNET_IPC_V1\0"sv;
constexpr std::uint8_t event_pipe_commands = 2;
constexpr std::uint8_t process_commands = 4;

std::string command(std::uint8_t set, std::uint8_t id, const std::string& payload) {
  return ByteWriter().bytes(magic).u16(reply_header_size + payload.size()).u8(set).u8(id).u16(0).bytes(payload).str();
}

std::string provider(std::string_view name, std::uint64_t keywords, std::uint32_t level) {
  return ByteWriter().u64(keywords).u32(level).u32(name.size() + 1).bytes(utf8_to_utf16(name)).u16(0).u32(0).str();
}

std::uint64_t keywords_for(ExtraEvents extra) {
  switch (extra) {
    // .NET 10 then writes sampled allocations only. Older runtimes know just the ticks.
    case ExtraEvents::allocations: return 0x80000000001;
    case ExtraEvents::exceptions: return 0x8000;
    case ExtraEvents::contention: return 0x4000;
    default: return 0;
  }
}

std::string_view explain_refusal(std::uint32_t code) {
  switch (code) {
    case 0x80131384: return "it did not accept the request";
    case 0x80131385: return "it does not know the command; recording needs .NET Core 3.1 or later";
    case 0x80131386: return "it speaks another version of the protocol";
    case 0x80131515: return "it does not support tracing";
    case 0x8013135B:
    case 0x80131371: return "it is still starting; try again";
    default: return "it may have too many sessions open already";
  }
}

}  // namespace

std::string start_tracing_command(ExtraEvents extra) {
  constexpr std::uint8_t collect_tracing_2 = 3;
  constexpr std::uint32_t buffer_megabytes = 256;
  constexpr std::uint32_t nettrace_format = 1;
  constexpr std::uint8_t with_rundown = 1;
  // With these, code that is compiled while recording has a name even if the process is killed before the rundown.
  constexpr std::uint64_t loader_and_jit = 0x18;
  ByteWriter payload;
  payload.u32(buffer_megabytes).u32(nettrace_format).u8(with_rundown).u32(2);
  payload.bytes(provider("Microsoft-DotNETCore-SampleProfiler", 0, 4));
  payload.bytes(provider("Microsoft-Windows-DotNETRuntime", loader_and_jit | keywords_for(extra), 5));
  return command(event_pipe_commands, collect_tracing_2, payload.str());
}

std::string stop_tracing_command(std::uint64_t session) {
  return command(event_pipe_commands, 1, ByteWriter().u64(session).str());
}

std::string resume_command() { return command(process_commands, 1, {}); }

std::size_t reply_payload_size(std::string_view header) {
  if (!header.starts_with(magic)) throw Error("what answered does not speak the .NET diagnostics protocol");
  const std::size_t size = ByteCursor(header).skip(magic.size()).u16();
  if (size < reply_header_size) throw Error(formatted("the runtime's reply has an impossible size of {} bytes", size));
  return size - reply_header_size;
}

std::uint64_t session_in_reply(std::string_view reply) {
  constexpr std::uint16_t done = 0x00FF;
  constexpr std::uint16_t failed = 0xFFFF;
  const std::size_t size = reply_payload_size(reply);
  const std::uint16_t outcome = ByteCursor(reply).at(magic.size() + 2).u16();
  ByteCursor payload = ByteCursor(reply).at(reply_header_size);
  if (outcome == done && size >= 8) return payload.u64();
  if (outcome != failed || size < 4) throw Error("the runtime's reply makes no sense");
  const std::uint32_t code = payload.u32();
  throw Error(formatted("the runtime refused to start tracing (0x{:08X}): {}", code, explain_refusal(code)));
}

Greeting parse_greeting(std::string_view bytes) {
  ByteCursor fields(bytes);
  if (fields.bytes(8) != "ADVR_V1\0"sv) throw Error("what connected is not a .NET runtime");
  return {std::string(fields.bytes(16)), static_cast<std::int64_t>(fields.u64())};
}

std::string read_exactly(File& connection, std::size_t size, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const int interrupts = InterruptCatcher::count();
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    if (InterruptCatcher::count() != interrupts) throw Error("interrupted before the runtime answered");
    if (std::chrono::steady_clock::now() > deadline)
      throw Error("the runtime did not answer; the process may be stopped or in a debugger");
    if (!wait_readable(connection, 50ms)) continue;
    const std::size_t count = connection.read(std::span(bytes).subspan(done));
    if (count == 0) throw Error("the runtime closed the connection before it had answered");
    done += count;
  }
  return bytes;
}

std::uint64_t start_session(File& connection, ExtraEvents extra, std::chrono::milliseconds timeout) {
  try {
    connection.write(start_tracing_command(extra));
  } catch (const Error&) {
    throw Error("the runtime closed the connection before it had answered");
  }
  std::string reply = read_exactly(connection, reply_header_size, timeout);
  reply += read_exactly(connection, reply_payload_size(reply), timeout);
  return session_in_reply(reply);
}

}  // namespace t2s::record
