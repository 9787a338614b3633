#include "session.hpp"

#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {

using namespace std::chrono_literals;

Session::Session(File stream, const Settings& settings)
    : stream_(std::move(stream)),
      settings_(settings),
      id_(start_session(stream_, settings.providers, settings.timeout)),
      started_(Clock::now()),
      last_heard_(started_),
      buffer_(256 * limits::kibibyte) {}

bool Session::should_stop() const {
  return InterruptCatcher::count() > 0 ||
         (settings_.duration && Clock::now() - started_ >= std::chrono::nanoseconds(*settings_.duration));
}

bool Session::copy_some() {
  if (!wait_readable(stream_, 20ms)) return true;
  const std::size_t count = stream_.read(buffer_);
  settings_.write({buffer_.data(), count});
  bytes_ += count;
  last_heard_ = Clock::now();
  return count > 0;
}

void Session::request_stop(const Peer& peer) {
  try {
    stop_connection_ = peer.connect();
    if (stop_connection_) stop_connection_->write(stop_tracing_command(id_));
  } catch (const Error&) {
    // The process is on its way out, and that ends the stream too.
    stop_connection_.emplace();
  }
}

void Session::run(const Peer& peer, Outcome& outcome, Diagnostics& diagnostics) {
  // Closing the stream ends the session in the runtime, whatever happens here.
  struct CloseStream {
    File& stream;
    ~CloseStream() { stream = File(); }
  } const closing{stream_};
  copy_all(peer, outcome, diagnostics);
  settings_.finish();
}

void Session::copy_all(const Peer& peer, Outcome& outcome, Diagnostics& diagnostics) {
  Clock::time_point next_look = started_ + 100ms;
  std::optional<Clock::time_point> stopping_since;
  while (copy_some()) {
    if (peer.keep_up) peer.keep_up();
    const Clock::time_point now = Clock::now();
    if (settings_.progress) settings_.progress(std::chrono::nanoseconds(now - started_).count(), bytes_);
    const bool stops_now = !stopping_since && should_stop();
    if (peer.pid && (now >= next_look || stops_now)) {
      for (auto& [tid, name] : thread_names_of(*peer.pid)) outcome.thread_names[tid] = std::move(name);
      next_look = now + 500ms;
    }
    if (stops_now) stopping_since = now;
    if (!stopping_since) continue;
    // The stream has to be read all the while: the runtime writes every method's name before it answers.
    if (!stop_connection_) request_stop(peer);
    // One Ctrl+C can arrive twice, from the terminal and from a wrapper such as `timeout`.
    const bool user_insists = InterruptCatcher::count() > 1 && now - *stopping_since > 2s;
    if (user_insists || now - std::max(last_heard_, *stopping_since) > settings_.timeout) {
      diagnostics.warn("gave up waiting for the runtime to finish the trace");
      return;
    }
  }
}

}  // namespace t2s::record
