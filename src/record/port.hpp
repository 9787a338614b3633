// The address that a launched command's runtimes connect to. Every .NET descendant inherits it, and each hangs until it
// is resumed. A connection carries one command, and the runtime then connects anew.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/record/protocol.hpp"

namespace t2s::record {

class Port {
 public:
  struct Arrival {
    Greeting greeting;
    File connection;
  };

  // The environment variable that sends runtimes here, and to any port that another tool has there already.
  [[nodiscard]] std::pair<std::string, std::string> setting() const;
  std::optional<Arrival> accept(std::chrono::milliseconds timeout);

  // If the runtime was resumed before, the connection is kept for a later command. One that is closed while its runtime
  // lives would only be made again.
  void resume_or_keep(Arrival arrival);
  std::optional<File> take_kept(const std::string& runtime);

  // The last call. Descendants that outlive the command hand the address on to the programs that they start. If there
  // are any, a process stays behind to resume those programs until the last such descendant has ended, and its pid is
  // returned.
  std::optional<std::int64_t> hand_over(std::int64_t command_pid);

 private:
  struct Held {
    std::string runtime;  // empty if the connection has carried its command
    File connection;
  };

  [[nodiscard]] bool has_heirs(std::int64_t command_pid) const;
  void resume_all_while_inherited(std::int64_t command_pid);

  std::optional<LocalListener> listener_{std::in_place};
  std::string address_ = listener_->address();
  std::vector<Held> held_;
  std::set<std::string> resumed_;
};

}  // namespace t2s::record
