// Downloads from one server, by way of the user's curl, whose settings for proxies, certificates and logins apply.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace t2s {

// For one part of a URL's path.
std::string url_encoded(std::string_view text);
// The URL as a message may show it.
std::string without_login(std::string_view url);

// Several threads may use one client.
class HttpClient {
 public:
  // A server that connects or sends nothing for `timeout_seconds` fails the request.
  HttpClient(std::string base_url, int timeout_seconds);

  // Returns the HTTP status, and stores the body in a new file. Throws if no whole answer came. After a failure that
  // would only repeat itself, every later call throws at once.
  int get(const std::string& url_path, const std::string& file_path);

 private:
  void note_outcome(int curl_status);

  std::string base_url_;
  int timeout_seconds_;
  std::atomic<bool> given_up_ = false;
  std::atomic<int> timeouts_in_a_row_ = 0;
};

}  // namespace t2s
