// One tracing session: copies its stream until the runtime closes it.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "trace2speedscope/base/diagnostics.hpp"
#include "trace2speedscope/record/settings.hpp"

namespace t2s::record {

// The process at the other end.
struct Peer {
  // Empty if it runs on another device.
  std::optional<std::int64_t> pid;
  // A new connection for a command; none if one is not to be had yet.
  std::function<std::optional<File>()> connect;
  // Called between reads.
  std::function<void()> keep_up;
};

class Session {
 public:
  Session(File stream, const Settings& settings);

  void run(const Peer& peer, Outcome& outcome, Diagnostics& diagnostics);
  // Whether the time is up or the user has interrupted.
  [[nodiscard]] bool should_stop() const;

 private:
  using Clock = std::chrono::steady_clock;
  void copy_all(const Peer& peer, Outcome& outcome, Diagnostics& diagnostics);
  bool copy_some();
  void request_stop(const Peer& peer);

  File stream_;
  const Settings& settings_;
  std::uint64_t id_;
  Clock::time_point started_;
  Clock::time_point last_heard_;
  std::vector<char> buffer_;
  std::uint64_t bytes_ = 0;
  // Kept open until the end: the runtime answers it only after the rundown.
  std::optional<File> stop_connection_;
};

}  // namespace t2s::record
