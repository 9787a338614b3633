// The sessions of one recording, which are read side by side and stopped together.
#pragma once

#include <chrono>
#include <list>
#include <optional>
#include <vector>

#include "session.hpp"
#include "trace2speedscope/base/diagnostics.hpp"
#include "trace_archive.hpp"

namespace t2s::record {

class Recorder {
 public:
  Recorder(const Settings& settings, Diagnostics& diagnostics);

  // Starts a session on the connection.
  void start(File connection, Peer peer);
  // Waits a few milliseconds at most, and copies what has come.
  void step();
  // The sessions go on until their runtimes have written their rundowns.
  void stop();
  // Call it once no session is open.
  void finish();
  // Drops the open sessions, which lets their processes run on.
  void abandon() { sessions_.clear(); }

  [[nodiscard]] bool has_started() const { return started_.has_value(); }
  [[nodiscard]] bool has_open_sessions() const { return !sessions_.empty(); }
  // Whether the user has interrupted, or the time is up. It counts from the start of the first session.
  [[nodiscard]] bool should_stop() const;

 private:
  using Clock = Session::Clock;
  struct OpenSession {
    Session session;
    std::optional<std::size_t> member;  // in the archive
  };
  bool step(Session& session);

  const Settings& settings_;
  Diagnostics& diagnostics_;
  std::optional<TraceArchive> archive_;
  std::list<OpenSession> sessions_;
  std::vector<char> buffer_;
  std::uint64_t bytes_ = 0;
  std::optional<Clock::time_point> started_;
  std::optional<Clock::time_point> stopping_since_;
};

}  // namespace t2s::record
