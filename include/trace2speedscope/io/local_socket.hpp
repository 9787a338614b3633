// Connections between processes of one machine: Unix sockets, or named pipes on Windows.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/io/file.hpp"

namespace t2s {

File connect_local(const std::string& address);
// Whether a read would return at once, be it with bytes or with the end.
bool wait_readable(const File& connection, std::chrono::milliseconds timeout);
void wait_any_readable(const std::vector<const File*>& connections, std::chrono::milliseconds timeout);

class LocalListener {
 public:
  // Listens at a new address that only this user can reach.
  LocalListener();
  // The one given must not exist yet.
  explicit LocalListener(std::string address);

  // As another program is told it: on Windows, without \\.\pipe\.
  [[nodiscard]] const std::string& address() const { return address_; }
  std::optional<File> accept(std::chrono::milliseconds timeout);

 private:
  void listen();

  std::optional<TemporaryPath> path_;
  std::string address_;
  File listening_;
};

}  // namespace t2s
