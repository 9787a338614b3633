// One process's tracing session: copies its stream until the runtime closes it, and then adds our notes.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>

#include "trace2speedscope/record/settings.hpp"
#include "trace_copy.hpp"
#include "usage_watch.hpp"

namespace t2s::record {

// The process at the other end.
struct Peer {
  // Empty if it runs on another device.
  std::optional<std::int64_t> pid;
  std::optional<std::int64_t> parent_pid;
  // A new connection for a command; none if one is not to be had yet.
  std::function<std::optional<File>()> connect;
};

// Closing the stream, as the destructor does, ends the session in the runtime.
class Session {
 public:
  using Clock = std::chrono::steady_clock;

  // The stream is one on which start_session() has given that id.
  Session(File stream, std::uint64_t id, Peer peer, const Settings& settings, Write write);

  [[nodiscard]] const File& stream() const { return stream_; }
  // Returns how many bytes were there, and nothing at the end of the stream. It never waits.
  std::optional<std::size_t> copy_some(std::span<char> buffer);
  // `sessions` is how many are open, this one included.
  void watch(std::size_t sessions);
  // Call it again and again, since a connection may not be there yet.
  void request_stop();
  // Since the last bytes came.
  [[nodiscard]] Clock::duration silence() const { return Clock::now() - last_heard_; }
  void finish();

 private:
  File stream_;
  std::uint64_t id_;
  Peer peer_;
  TraceCopy copy_;
  Notes notes_;
  std::optional<UsageWatch> usage_;
  Clock::time_point last_heard_ = Clock::now();
  // Kept open until the end: the runtime answers it only after the rundown.
  std::optional<File> stop_connection_;
};

}  // namespace t2s::record
