#include "trace2speedscope/io/local_socket.hpp"

#include <algorithm>

#include "win32.hpp"

namespace t2s {
namespace {

std::wstring pipe_path(const std::string& address) { return win32::widen(R"(\\.\pipe\)" + address); }

// A named pipe that is not overlapped cannot be waited for, so it is asked again and again.
template <class IsReady>
bool poll_until(IsReady is_ready, std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!is_ready()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    Sleep(1);
  }
  return true;
}

}  // namespace

File connect_local(const std::string& address) {
  const std::wstring path = pipe_path(address);
  WaitNamedPipeW(path.c_str(), 5000);
  // The other end gets no right to act as us.
  const HANDLE pipe = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                  SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr);
  if (pipe == INVALID_HANDLE_VALUE) throw win32::failure(address, "connect");
  return win32::adopt(pipe, address);
}

bool wait_readable(const File& connection, std::chrono::milliseconds timeout) {
  const auto has_news = [&] {
    DWORD waiting = 0;
    return PeekNamedPipe(win32::handle_of(connection), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting > 0;
  };
  return poll_until(has_news, timeout);
}

void wait_any_readable(const std::vector<const File*>& connections, std::chrono::milliseconds timeout) {
  const auto has_news = [](const File* connection) { return wait_readable(*connection, {}); };
  poll_until([&] { return std::any_of(connections.begin(), connections.end(), has_news); }, timeout);
}

LocalListener::LocalListener() : LocalListener("trace2speedscope-" + random_token()) {}

LocalListener::LocalListener(std::string address) : address_(std::move(address)) { listen(); }

// Each connection uses up one instance of the pipe.
void LocalListener::listen() {
  constexpr DWORD buffer_size = 1 << 20;
  const HANDLE pipe =
      CreateNamedPipeW(pipe_path(address_).c_str(), PIPE_ACCESS_DUPLEX, PIPE_NOWAIT | PIPE_REJECT_REMOTE_CLIENTS,
                       PIPE_UNLIMITED_INSTANCES, buffer_size, buffer_size, 0, nullptr);
  if (pipe == INVALID_HANDLE_VALUE) throw win32::failure(address_, "listen");
  listening_ = win32::adopt(pipe, address_);
}

std::optional<File> LocalListener::accept(std::chrono::milliseconds timeout) {
  const auto is_connected = [this] {
    return ConnectNamedPipe(win32::handle_of(listening_), nullptr) == 0 && GetLastError() != ERROR_PIPE_LISTENING;
  };
  if (!poll_until(is_connected, timeout)) return std::nullopt;
  File connection = std::move(listening_);
  listen();
  DWORD mode = PIPE_READMODE_BYTE | PIPE_WAIT;
  SetNamedPipeHandleState(win32::handle_of(connection), &mode, nullptr, nullptr);
  return connection;
}

}  // namespace t2s
