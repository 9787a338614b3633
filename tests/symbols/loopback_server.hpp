// An HTTP server for tests, on a free port of this machine.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/io/local_socket.hpp"

namespace t2s::test {

inline std::string http(int status, const std::string& body) {
  return formatted("HTTP/1.1 {} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}", status, body.size(), body);
}

class LoopbackServer {
 public:
  // From the whole request to the whole answer. With an empty answer the server stays silent.
  using Answer = std::function<std::string(const std::string& request)>;

  explicit LoopbackServer(const std::string& answer)
      : LoopbackServer([answer](const std::string&) { return answer; }) {}
  explicit LoopbackServer(Answer answer)
      : answer_(std::move(answer)), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "server") {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address_;
    auto* address = reinterpret_cast<sockaddr*>(&address_);
    REQUIRE((::bind(descriptor(), address, size) == 0 && ::listen(descriptor(), 8) == 0 &&
             ::getsockname(descriptor(), address, &size) == 0));
    thread_ = std::thread([this] { serve(); });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    stopping_ = true;
    thread_.join();
  }

  [[nodiscard]] std::string url() const { return formatted("http://127.0.0.1:{}/s", ntohs(address_.sin_port)); }
  // The method and path of each request so far.
  std::vector<std::string> requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  [[nodiscard]] int descriptor() const { return static_cast<int>(socket_.handle()); }

  void serve() {
    std::vector<File> unanswered;
    while (!stopping_) {
      if (!wait_readable(socket_, std::chrono::milliseconds(10))) continue;
      File client(::accept4(descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "client");
      std::string request(4096, '\0');
      request.resize(client.read(request));
      const std::lock_guard lock(mutex_);
      requests_.push_back(request.substr(0, request.find(" HTTP")));
      const std::string answer = answer_(request);
      client.write(answer);
      if (answer.empty()) unanswered.push_back(std::move(client));
    }
  }

  Answer answer_;
  File socket_;
  sockaddr_in address_{};
  std::mutex mutex_;
  std::vector<std::string> requests_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace t2s::test
