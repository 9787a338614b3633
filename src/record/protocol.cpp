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

// A message has this header, and then its payload:
//   14 bytes magic | u16 size, with the header | u8 command set | u8 command | u16 reserved
struct Header {
  std::uint16_t size = 0;
  std::uint8_t set = 0;
  std::uint8_t command = 0;
};

constexpr std::uint8_t event_pipe_commands = 2;
constexpr std::uint8_t stop_tracing = 1;
constexpr std::uint8_t collect_tracing_2 = 3;
constexpr std::uint8_t process_commands = 4;
constexpr std::uint8_t resume_runtime = 1;
constexpr std::uint8_t enable_perf_map = 5;
constexpr std::uint8_t disable_perf_map = 6;
constexpr std::uint8_t replies = 0xFF;
constexpr std::uint8_t reply_done = 0;
constexpr std::uint8_t reply_failed = 0xFF;

Header read_header(std::string_view message) {
  if (!message.starts_with(magic)) throw Error("what answered does not speak the .NET diagnostics protocol");
  ByteCursor fields = ByteCursor(message).at(magic.size());
  const Header header{.size = fields.u16(), .set = fields.u8(), .command = fields.u8()};
  if (header.size < reply_header_size)
    throw Error(formatted("the runtime's reply has an impossible size of {} bytes", header.size));
  return header;
}

std::string command(std::uint8_t set, std::uint8_t id, const std::string& payload) {
  constexpr std::uint16_t reserved = 0;
  ByteWriter message;
  message.bytes(magic).u16(reply_header_size + payload.size()).u8(set).u8(id).u16(reserved);
  return message.bytes(payload).str();
}

// A string is a count of UTF-16 units and then the units, with a closing zero unless the count is zero.
std::string counted_string(std::string_view text) {
  const std::string units = text.empty() ? "" : utf8_to_utf16(std::string(text) + '\0');
  return ByteWriter().u32(units.size() / sizeof(char16_t)).bytes(units).str();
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

std::string start_tracing_command(const std::vector<Provider>& providers) {
  constexpr std::uint32_t buffer_megabytes = 256;
  constexpr std::uint32_t nettrace_format = 1;
  constexpr std::uint8_t with_rundown = 1;
  ByteWriter payload;
  payload.u32(buffer_megabytes).u32(nettrace_format).u8(with_rundown).u32(providers.size());
  for (const Provider& provider : providers) {
    payload.u64(provider.keywords).u32(provider.level);
    payload.bytes(counted_string(provider.name)).bytes(counted_string(provider.arguments));
  }
  if (reply_header_size + payload.str().size() > UINT16_MAX)
    throw Error::usage("--providers: the runtime takes at most 64 kB of providers");
  return command(event_pipe_commands, collect_tracing_2, payload.str());
}

std::string stop_tracing_command(std::uint64_t session) {
  return command(event_pipe_commands, stop_tracing, ByteWriter().u64(session).str());
}

std::string resume_command() { return command(process_commands, resume_runtime, {}); }

std::string enable_perf_map_command() {
  constexpr std::uint32_t map_without_jitdump = 3;
  return command(process_commands, enable_perf_map, ByteWriter().u32(map_without_jitdump).str());
}

std::string disable_perf_map_command() { return command(process_commands, disable_perf_map, {}); }

std::size_t reply_payload_size(std::string_view header) { return read_header(header).size - reply_header_size; }

std::uint64_t session_in_reply(std::string_view reply) {
  const Header header = read_header(reply);
  ByteCursor payload = ByteCursor(reply).at(reply_header_size);
  const auto is_reply = [&](std::uint8_t kind, std::size_t least_payload) {
    return header.set == replies && header.command == kind && payload.left() >= least_payload;
  };
  if (is_reply(reply_done, sizeof(std::uint64_t))) return payload.u64();
  if (!is_reply(reply_failed, sizeof(std::uint32_t))) throw Error("the runtime's reply makes no sense");
  const std::uint32_t code = payload.u32();
  throw Error(formatted("the runtime refused to start tracing (0x{:08X}): {}", code, explain_refusal(code)));
}

// 8 bytes magic | 16 bytes cookie of the runtime | u64 pid | u16 reserved
Greeting parse_greeting(std::string_view bytes) {
  constexpr std::string_view greeting_magic = "ADVR_V1\0"sv;
  constexpr std::size_t cookie_size = 16;
  ByteCursor fields(bytes);
  if (fields.bytes(greeting_magic.size()) != greeting_magic) throw Error("what connected is not a .NET runtime");
  return {.runtime = std::string(fields.bytes(cookie_size)), .pid = static_cast<std::int64_t>(fields.u64())};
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

bool is_obeyed(File& connection, const std::string& command, std::chrono::milliseconds timeout) {
  connection.write(command);
  const std::string header = read_exactly(connection, reply_header_size, timeout);
  const std::string result = read_exactly(connection, reply_payload_size(header), timeout);
  return read_header(header).command == reply_done && ByteCursor(result).u32() == 0;
}

std::uint64_t start_session(File& connection, const std::vector<Provider>& providers,
                            std::chrono::milliseconds timeout) {
  try {
    connection.write(start_tracing_command(providers));
  } catch (const Error&) {
    throw Error("the runtime closed the connection before it had answered");
  }
  std::string reply = read_exactly(connection, reply_header_size, timeout);
  reply += read_exactly(connection, reply_payload_size(reply), timeout);
  return session_in_reply(reply);
}

}  // namespace t2s::record
