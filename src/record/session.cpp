#include "session.hpp"

#include <utility>

#include "trace2speedscope/base/dotnet_host.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/other_processes.hpp"

namespace t2s::record {

using namespace std::chrono_literals;

Session::Session(File stream, std::uint64_t id, Peer peer, const Settings& settings, Write write)
    : stream_(std::move(stream)), id_(id), peer_(std::move(peer)), copy_(std::move(write)) {
  notes_.event_kinds = settings.event_kinds;
  notes_.parent_pid = peer_.parent_pid;
  if (!peer_.pid) return;
  usage_.emplace(*peer_.pid);
  // The runtime tells its command line at the end of a session, which a process that is killed never reaches.
  const std::vector<std::string> arguments = arguments_of(*peer_.pid);
  if (arguments.empty()) return;
  std::string_view name = base_name(arguments.front());
  remove_suffix_any_case(name, ".exe");
  notes_.name = name;
  notes_.application = hosted_application(arguments);
}

std::optional<std::size_t> Session::copy_some(std::span<char> buffer) {
  if (!wait_readable(stream_, 0ms)) return 0;
  const std::size_t count = stream_.read(buffer);
  if (count == 0) return std::nullopt;
  copy_.add({buffer.data(), count});
  last_heard_ = Clock::now();
  return count;
}

void Session::watch(std::size_t sessions) {
  if (usage_ && !stop_connection_) usage_->look_if_due(sessions);
}

void Session::request_stop() {
  if (stop_connection_) return;
  try {
    stop_connection_ = peer_.connect();
    if (!stop_connection_) return;
    if (usage_) usage_->look();
    stop_connection_->write(stop_tracing_command(id_));
  } catch (const Error&) {
    // The process is on its way out, and that ends the stream too.
    stop_connection_.emplace();
  }
}

void Session::finish() {
  if (usage_) {
    if (!stop_connection_) usage_->look();
    usage_->fill(notes_, copy_.end_of_events());
  }
  copy_.finish(notes_);
}

}  // namespace t2s::record
