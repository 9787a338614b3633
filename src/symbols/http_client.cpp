#include "http_client.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/child_process.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s {
namespace {

constexpr std::uint64_t largest_download = 4 * limits::gibibyte;

// These are curl's exit statuses, from its manual. It gives the second if a .curlrc says `fail`.
constexpr int curl_done = 0;
constexpr int curl_http_error = 22;
constexpr int curl_timeout = 28;
// A proxy or host cannot be found or reached (5, 6, 7, 97), or a certificate is refused or unreadable (the rest).
constexpr std::array curl_lasting_failures{5, 6, 7, 97, 35, 51, 60, 77};

// curl reads the user's .curlrc first, so these arguments win over it. They pin its standard output to the body of the
// answer followed by the three digits of the HTTP status. With no file of its own, curl can leave none behind.
std::vector<std::string> curl_command(int timeout_seconds) {
  const std::string timeout = std::to_string(timeout_seconds);
  const std::vector<std::pair<std::string, std::string>> settings{
      {"--output", "-"},
      {"--write-out", "%{http_code}"},
      {"--dump-header", null_device()},
      // A second try would append its body to that of the first.
      {"--retry", "0"},
      {"--proto", "=http,https"},
      {"--proto-redir", "=http,https"},
      {"--max-redirs", "5"},
      {"--connect-timeout", timeout},
      {"--speed-time", timeout},
      {"--speed-limit", "1000"},
      {"--max-time", "1800"},
      {"--max-filesize", std::to_string(largest_download)},
      {"--user-agent", "Microsoft-Symbol-Server/10.0.0.0"},
      // The URL may hold a password, and any user can list a program's arguments, so it comes on standard input.
      {"--config", "-"}};
  std::vector<std::string> command{"curl",         "--silent",  "--show-error", "--no-verbose",
                                   "--no-include", "--globoff", "--location"};
  for (const auto& [option, value] : settings) command.insert(command.end(), {option, value});
  return command;
}

std::string curl_config_for(std::string_view url) {
  const std::string escaped = replace_all(replace_all(url, "\\", "\\\\"), "\"", "\\\"");
  return formatted("url = \"{}\"\n", replace_all(replace_all(escaped, "\n", "\\n"), "\r", "\\r"));
}

// Returns the HTTP status that ends the output.
std::optional<int> store_body(File curl_output, const std::string& file_path) {
  constexpr std::size_t status_digits = 3;
  Input output(stream_source(std::move(curl_output), std::make_shared<Meter>()));
  File file = File::create(file_path);
  while (output.peek(status_digits + 1).size() > status_digits) {
    file.write(output.take(output.peek(0).size() - status_digits));
    if (output.offset() > largest_download)
      throw Error(formatted("its answer is larger than the limit of {} GiB", largest_download / limits::gibibyte));
  }
  file.close();
  return parse_integer<int>(output.peek(0));
}

}  // namespace

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool plain = is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_';
    encoded += plain ? std::string(1, c) : formatted("%{:02X}", static_cast<std::uint8_t>(c));
  }
  return encoded;
}

// The last @ counts, even after a slash: a password that should have been encoded must stay out of a message too.
std::string without_login(std::string_view url) {
  const std::size_t at = url.rfind('@');
  if (at == npos) return std::string(url);
  return std::string(url.substr(0, url.find("//") + 2)).append(url.substr(at + 1));
}

HttpClient::HttpClient(std::string base_url, int timeout_seconds)
    : base_url_(std::move(base_url)), timeout_seconds_(timeout_seconds) {}

int HttpClient::get(const std::string& url_path, const std::string& file_path) {
  if (given_up_) throw Error("it was given up");
  std::optional<ChildProcess> curl;
  try {
    curl.emplace(curl_command(timeout_seconds_), ChildProcess::Streams::captured, ChildProcess::Environment{},
                 curl_config_for(base_url_ + "/" + url_path));
  } catch (const Error&) {
    given_up_ = true;
    throw;
  }
  const std::optional<int> http_status = store_body(std::move(curl->output()), file_path);
  const int curl_status = curl->wait();
  note_outcome(curl_status);
  if (http_status && (curl_status == curl_done || curl_status == curl_http_error)) return *http_status;
  const std::string complaints = replace_all(curl->error_text(), base_url_, without_login(base_url_));
  if (complaints.empty()) throw Error(formatted("curl ended with status {} and gave no answer", curl_status));
  // Remarks on a .curlrc come before the line with the cause, and advice on certificates comes after it.
  const std::size_t cause = complaints.find(formatted("curl: ({})", curl_status));
  throw Error(std::string(split(std::string_view(complaints).substr(cause == npos ? 0 : cause), '\n').front()));
}

void HttpClient::note_outcome(int curl_status) {
  if (std::count(curl_lasting_failures.begin(), curl_lasting_failures.end(), curl_status) > 0) given_up_ = true;
  // One timeout may be the fault of one file.
  if (curl_status == curl_timeout && ++timeouts_in_a_row_ > 1) given_up_ = true;
  if (curl_status == curl_done) timeouts_in_a_row_ = 0;
}

}  // namespace t2s
