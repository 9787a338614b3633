#include "port.hpp"

#include <algorithm>
#include <thread>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/io/survivors.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::chrono_literals;

bool has_closed(File& connection) {
  std::string ignored(64, '\0');
  try {
    return wait_readable(connection, 0ms) && connection.read(ignored) == 0;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::pair<std::string, std::string> Port::setting() const {
  const std::string name = "DOTNET_DiagnosticPorts";
  const std::string others = environment_variable(name);
  return {name, others.empty() ? address_ : others + ";" + address_};
}

std::optional<Port::Arrival> Port::accept(std::chrono::milliseconds timeout) {
  std::erase_if(held_, [](Held& held) { return has_closed(held.connection); });
  for (; std::optional<File> connection = listener_->accept(timeout); timeout = 0ms) {
    try {
      return Arrival{parse_greeting(read_exactly(*connection, greeting_size, 5s)), std::move(*connection)};
    } catch (const Error&) {
      continue;  // What connected has gone again, or was no runtime.
    }
  }
  return std::nullopt;
}

void Port::resume_or_keep(Arrival arrival) {
  if (!resumed_.insert(arrival.greeting.runtime).second)
    return held_.push_back({std::move(arrival.greeting.runtime), std::move(arrival.connection)});
  try {
    arrival.connection.write(resume_command());
  } catch (const Error&) {
    return;  // The process has ended.
  }
  held_.push_back({{}, std::move(arrival.connection)});
}

std::optional<File> Port::take_kept(const std::string& runtime) {
  const auto kept = std::find_if(held_.begin(), held_.end(), [&](const Held& held) { return held.runtime == runtime; });
  if (kept == held_.end()) return std::nullopt;
  File connection = std::move(kept->connection);
  held_.erase(kept);
  return connection;
}

// One search can miss a process that is just starting another program, so a second one confirms it.
bool Port::has_heirs(std::int64_t command_pid) const {
  if (any_descendant_inherited(command_pid, address_)) return true;
  std::this_thread::sleep_for(20ms);
  return any_descendant_inherited(command_pid, address_);
}

// A runtime whose connection breaks keeps trying, so none is lost while nobody listens.
std::optional<std::int64_t> Port::hand_over(std::int64_t command_pid) {
  held_.clear();
  listener_.reset();
  if (!has_heirs(command_pid)) return std::nullopt;
  return run_in_background([&] {
    listener_.emplace(address_);
    resume_all_while_inherited(command_pid);
    remove_file(address_);
  });
}

void Port::resume_all_while_inherited(std::int64_t command_pid) {
  const InterruptCatcher catcher;
  while (InterruptCatcher::count() == 0) {
    if (std::optional<Arrival> arrival = accept(2s)) {
      resume_or_keep(std::move(*arrival));
    } else if (!has_heirs(command_pid)) {
      return;
    }
  }
}

}  // namespace t2s::record
