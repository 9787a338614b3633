// The runtime's side of the diagnostics protocol.
#pragma once

#include <chrono>
#include <string>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/record/protocol.hpp"

namespace t2s::test {

inline std::string reply(unsigned outcome, const std::string& payload) {
  ByteWriter message;
  message.bytes("DOTNET_IPC_V1").u8(0).u16(20 + payload.size()).u8(0xFF).u8(outcome).u16(0);
  return message.bytes(payload).str();
}

inline const std::string accepted = reply(0, ByteWriter().u64(0x1122).str());

inline std::string read_command(File& connection) {
  constexpr std::chrono::seconds timeout{20};
  const std::string header = record::read_exactly(connection, record::reply_header_size, timeout);
  return header + record::read_exactly(connection, record::reply_payload_size(header), timeout);
}

}  // namespace t2s::test
