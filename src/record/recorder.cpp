#include "recorder.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {

using namespace std::chrono_literals;

Recorder::Recorder(const Settings& settings, Diagnostics& diagnostics)
    : settings_(settings), diagnostics_(diagnostics), buffer_(256 * limits::kibibyte) {
  if (settings.children) archive_.emplace(settings.spool_folder);
}

void Recorder::start(File connection, Peer peer) {
  const std::uint64_t id = start_session(connection, settings_.providers, settings_.timeout);
  std::optional<std::size_t> member;
  Write write = settings_.write;
  if (archive_) {
    member = archive_->open(peer.pid.value_or(0));
    write = archive_->writer(*member);
  }
  sessions_.push_back({Session(std::move(connection), id, std::move(peer), settings_, std::move(write)), member});
  if (!started_) started_ = Clock::now();
}

bool Recorder::should_stop() const {
  return InterruptCatcher::count() > 0 ||
         (settings_.duration && started_ && Clock::now() - *started_ >= std::chrono::nanoseconds(*settings_.duration));
}

void Recorder::stop() {
  if (!stopping_since_) stopping_since_ = Clock::now();
}

void Recorder::step() {
  std::vector<const File*> streams;
  streams.reserve(sessions_.size());
  for (const OpenSession& open : sessions_) streams.push_back(&open.session.stream());
  wait_any_readable(streams, 10ms);
  if (should_stop()) stop();
  for (auto open = sessions_.begin(); open != sessions_.end();) {
    if (step(open->session)) {
      ++open;
      continue;
    }
    open->session.finish();
    if (const auto member = open->member; archive_ && member) archive_->close(*member);
    open = sessions_.erase(open);
  }
  if (settings_.progress && started_)
    settings_.progress(std::chrono::nanoseconds(Clock::now() - *started_).count(), bytes_);
}

// Returns false at the session's end.
bool Recorder::step(Session& session) {
  const std::optional<std::size_t> count = session.copy_some(buffer_);
  if (!count) return false;
  bytes_ += *count;
  session.watch(sessions_.size());
  if (!stopping_since_) return true;
  // The stream has to be read all the while: the runtime writes every method's name before it answers.
  session.request_stop();
  const Clock::duration stopping = Clock::now() - *stopping_since_;
  // One Ctrl+C can arrive twice, from the terminal and from a wrapper such as `timeout`.
  const bool user_insists = InterruptCatcher::count() > 1 && stopping > 2s;
  if (!user_insists && std::min(session.silence(), stopping) <= settings_.timeout) return true;
  diagnostics_.warn("gave up waiting for the runtime to finish the trace");
  return false;
}

void Recorder::finish() {
  if (archive_) archive_->pack(settings_.write);
  settings_.finish();
}

}  // namespace t2s::record
