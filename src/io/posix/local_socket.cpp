#include "trace2speedscope/io/local_socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "posix.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {
namespace {

using posix::descriptor;
using posix::failure;

File own(int opened, const std::string& name) {
  if (opened < 0) throw failure(name, "open a socket");
  ::fcntl(opened, F_SETFD, FD_CLOEXEC);
  return {opened, name};
}

template <class Call>
int call_with_address(Call call, const File& socket, const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof address.sun_path) throw failure(path, "use the socket", ENAMETOOLONG);
  path.copy(address.sun_path, path.size());
  return call(descriptor(socket), reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

}  // namespace

File connect_local(const std::string& address) {
  File socket = own(::socket(AF_UNIX, SOCK_STREAM, 0), address);
  // A process that is stopped accepts nothing, and once its queue is full a connection would wait for ever.
  const timeval timeout{10, 0};
  ::setsockopt(descriptor(socket), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  if (call_with_address(::connect, socket, address) != 0) throw failure(address, "connect");
  return socket;
}

bool wait_readable(const File& connection, std::chrono::milliseconds timeout) {
  pollfd request{descriptor(connection), POLLIN, 0};
  return ::poll(&request, 1, static_cast<int>(timeout.count())) > 0;
}

void wait_any_readable(const std::vector<const File*>& connections, std::chrono::milliseconds timeout) {
  std::vector<pollfd> requests;
  requests.reserve(connections.size());
  for (const File* connection : connections) requests.push_back({descriptor(*connection), POLLIN, 0});
  ::poll(requests.data(), static_cast<nfds_t>(requests.size()), static_cast<int>(timeout.count()));
}

LocalListener::LocalListener() {
  // A socket's path has room for only about a hundred bytes, and the runtime splits addresses at , and ;
  constexpr std::size_t longest_folder = 70;
  const std::string folder = absolute_path(temporary_folder());
  address_ =
      path_
          .emplace(folder.size() <= longest_folder && folder.find_first_of(",;") == std::string::npos ? folder : "/tmp")
          .path();
  listen();
}

LocalListener::LocalListener(std::string address) : address_(std::move(address)) { listen(); }

void LocalListener::listen() {
  listening_ = own(::socket(AF_UNIX, SOCK_STREAM, 0), address_);
  if (call_with_address(::bind, listening_, address_) != 0 || ::chmod(address_.c_str(), 0600) != 0 ||
      ::listen(descriptor(listening_), SOMAXCONN) != 0) {
    throw failure(address_, "listen");
  }
}

std::optional<File> LocalListener::accept(std::chrono::milliseconds timeout) {
  if (!wait_readable(listening_, timeout)) return std::nullopt;
  return own(::accept(descriptor(listening_), nullptr, nullptr), address_);
}

}  // namespace t2s
